"""What is wrong with a cast's portraits, found before anything is bought."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from critic.identity.cast import DRAWN, Person, how_drawn
from critic.identity.judge import is_photoreal
from critic.identity.limits import TWINS


def lookalikes(cast: Sequence[Person]) -> Iterator[str]:
    """Pairs whom the face model cannot tell apart. It finds all drawings alike, so those are left out."""
    for one, other in combinations(filter(is_photoreal, cast), 2):
        if (likeness := one.likeness_to(other)) >= TWINS:
            yield (
                f"The face model cannot tell {one.name} from {other.name} (likeness {likeness:.2f}), so a take that "
                "shows one in place of the other will not be rejected. Give one of them a more distinct portrait."
            )


def unusable_portraits(person: Person) -> Iterator[str]:
    """Nothing for a character whose portraits are plainly drawings, or who has one good portrait."""
    if not person.portraits or (person.faces and how_drawn(person.faces) >= DRAWN):
        return
    if any(face.clear for face in person.faces):
        return
    cure = "Add a portrait that shows the whole face, large and from the front."
    if person.faces:
        yield f"{person.name}'s face is small, hidden or turned away, so a stranger will only be doubted. {cure}"
    else:
        yield (
            f"No usable face is found in {person.name}'s portraits. That leaves the whole figure, which needs the "
            f"extra `vision` and only raises doubts. {cure.rstrip('.')}, unless they are drawn or an animal."
        )
