"""The page's short words for the plan's facts."""

from orchestrator.graph.plan import State, Step

_TONES = {
    State.APPROVED: "good",
    State.NEEDS_REVIEW: "error",
    State.UNCERTAIN: "error",
    State.STALE: "warning",
    State.WAITING: "busy",
}


def tone(step: Step) -> str:
    return _TONES.get(step.state, "info")


def state_words(step: Step) -> str:
    return step.state.replace("_", " ")


def shot_name(shot: str) -> str:
    """`ep01_scene03_shot02` is "Scene 03 · shot 02", and `ep01_scene03` is "Scene 03"."""
    scene, _, number = shot.rpartition("_scene")[2].partition("_shot")
    return f"Scene {scene}" + (f" · shot {number}" if number else "")


def shot_number(shot: str) -> str:
    """`ep01_scene03_shot02` is "03.02"."""
    return shot.rpartition("_scene")[2].replace("_shot", ".")


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"


FILTERS = {word.__name__: word for word in (tone, state_words, shot_name, shot_number, dollars)}
