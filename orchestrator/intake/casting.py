"""Proposing a cast from the portraits' file names, settled by what the shot lists call people."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from pathlib import PurePosixPath

from orchestrator.show.cast import NOBODY, Cast, Character, fold
from orchestrator.show.paths import comparable
from orchestrator.show.shot import Shot, field_key

#: A name as folded words.
Name = tuple[str, ...]

_LONGEST_NAME = 5
#: Words that say something of the picture, not who is in it. Any with a digit (`18yo`, `720p`, `v2`) does too.
_DESCRIPTORS = frozenset(
    re.findall(
        r"\w+",
        """maiden young younger old older adult child teen elder elderly aged portrait ref reference sheet character
        front side back profile face headshot closeup close up full half body fullbody turnaround final copy alt new
        hd fhd uhd hires upscaled edit edited crop cropped img image photo picture pic default main""",
    )
)


def propose_cast(portraits: Sequence[str], shots: Sequence[Shot]) -> dict[str, Character]:
    """Everyone with a portrait, then those whom the lists name and who have none."""
    listed = Counter(name for shot in shots for name in (shot.character, *shot.characters) if name)
    listed = Counter({name: count for name, count in listed.items() if fold(name) not in ("", NOBODY)})
    runs = [run for shot in shots for run in _capitalised(shot.prompt)]
    spellings = Counter(part for run in runs for part in _parts(run))
    spellings.update({unicodedata.normalize("NFC", n): c for n, c in listed.items() if "_" not in n and n[0].isupper()})
    attested = {_name(name) for name in (*listed, *(part for part in spellings if " " in part))}
    attested |= {_name(run[0]) for run in runs if len(run) == 1}

    owned = _group(portraits, attested, {_name(name) for name in listed})
    aliases: dict[Name, list[str]] = {name: [] for name in owned}
    for typed in sorted(listed, key=lambda typed: -len(_name(typed))):
        if (name := _name(typed)) not in aliases:
            longer = [known for known in aliases if f"_{fold(typed)}_" in f"_{'_'.join(known)}_"]
            aliases.setdefault(longer[0] if len(longer) == 1 else name, []).extend([typed] if len(longer) == 1 else [])

    spelt = {_name(spelling): spelling for spelling, _ in reversed(spellings.most_common())}
    cast = {
        "_".join(name): Character(
            name=spelt.get(name, " ".join(name).title()), aliases=tuple(others), portraits=tuple(owned.get(name, ()))
        )
        for name, others in aliases.items()
    }
    return _favourites_first(cast, shots)


def _name(text: str) -> Name:
    return tuple(fold(text).split("_"))


def _capitalised(prompt: str) -> Iterator[list[str]]:
    for clause in re.split(r"[^\w ]|_", prompt):
        yield from (list(run) for upper, run in groupby(clause.split(), lambda word: word[0].isupper()) if upper)


def _parts(run: list[str]) -> Iterator[str]:
    """A sentence's first word may run into a name, so any stretch of a run could be one."""
    for start in range(len(run)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(run)) + 1):
            yield " ".join(run[start:end])


def _words(label: str) -> Name:
    """Less any number in front, as in `01_kim_trong`."""
    return _name(re.sub(r"^[\d\W_]+", "", field_key(label)))


def _plain(word: str) -> bool:
    return word not in _DESCRIPTORS and not any(map(str.isdigit, word))


def _bare(words: Name) -> Name:
    """The first stretch of words that could be a name."""
    start = next((index for index, word in enumerate(words) if word and _plain(word)), len(words))
    return tuple(takewhile(_plain, words[start:]))


def _group(portraits: Sequence[str], attested: set[Name], listed: set[Name]) -> dict[Name, list[str]]:
    words = {path: _words(PurePosixPath(path).stem) for path in portraits}
    bare = {_bare(found) for found in words.values()}
    known = attested | {name for name in bare if len(name) > 1}
    # `kim` must not swallow kim_lan when it is short for a Kim Trọng who has a portrait too.
    known -= {name[:1] for name in bare & attested if len(name) > 1}

    def owner(path: str) -> Name:
        stem, folder = _bare(words[path]), _words(PurePosixPath(path).parent.name)
        openings = [stem[:length] for length in range(len(stem), 0, -1)]
        choices = (
            *(
                words[path][:length]
                for length in range(len(words[path]), len(stem), -1)
                if words[path][:length] in listed
            ),
            *(name for name in openings if name in known and name in attested),
            *([folder] if folder in listed or not stem else []),
            *(name for name in reversed(openings) if name in known),
        )
        return next((name for name in (*choices, stem) if any(name) and name != (NOBODY,)), ("unnamed",))

    owned: dict[Name, list[str]] = {}
    for path in portraits:
        owned.setdefault(owner(path), []).append(path)
    return dict(sorted(owned.items()))


def _favourites_first(cast: dict[str, Character], shots: Sequence[Shot]) -> dict[str, Character]:
    """The default portrait is the one that the character's own shots pick most."""
    finder, picks = Cast(cast), Counter[tuple[str, str]]()
    for shot in shots:
        if shot.asset_ref:
            file = comparable(re.split(r"[\\/]", shot.asset_ref)[-1])
            picks.update((key, file) for key in finder.named_in(shot.character or shot.prompt)[:1])

    def ordered(key: str) -> tuple[str, ...]:
        return tuple(sorted(cast[key].portraits, key=lambda path: -picks[key, comparable(PurePosixPath(path).name)]))

    return {key: character.model_copy(update={"portraits": ordered(key)}) for key, character in cast.items()}
