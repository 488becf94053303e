"""The story: seven approved shots at a dollar each, to edit and to have accidents with."""

from tests.shows import Show, sid

AN, BINH = "thuy_kieu", "kim_trong"
ENTERS, NODS, CUTAWAY, LEAVES = ("Enters", AN), ("Nods", AN), ("Watches", BINH), ("Leaves", AN)
SITS, STANDS = ("Sits", AN), ("Stands", AN)
SCENE_1, SCENE_2 = [ENTERS, NODS, CUTAWAY, LEAVES], [SITS, NODS, STANDS]


def rows(*scenes, first=1):
    """Each shot is a prompt, a character and perhaps more fields."""
    return [
        {"id": sid(scene, number), "prompt": prompt, "character": who, "duration": 1} | dict(*fields)
        for scene, shots in enumerate(scenes, first)
        for number, (prompt, who, *fields) in enumerate(shots, 1)
    ]


def priced_show(root, shots, budget=100, render="", extra=""):
    table = f"[renderers.studio]\nprice_per_second = 1\n{extra}"
    return Show(root, shots, render=f"budget = {budget}\n{render}", extra=table)


def clips(show):
    return [row["clip"] for row in show.status()["shots"]]


def problems(show, kind):
    return {problem["shot"]: problem["message"] for problem in show.status()["problems"] if problem["kind"] == kind}
