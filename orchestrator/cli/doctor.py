"""`orch doctor`"""

from dataclasses import asdict

import typer

from orchestrator.cli.options import Json, ProjectDir
from orchestrator.cli.terminal import counted, print_json, say

_STYLES = {"ok": None, "absent": "dim", "fault": "red"}


def doctor(as_json: Json = False, project: ProjectDir = None) -> None:
    """Examine this machine: ffmpeg, OpenCV, keys, renderers and each optional part. Sends nothing."""
    from orchestrator.intake.doctor import examine

    symptoms = examine(project)
    faults = sum(symptom.state == "fault" for symptom in symptoms)
    if as_json:
        print_json({"ok": not faults, "parts": [asdict(symptom) for symptom in symptoms]})
    else:
        width = max(len(symptom.part) for symptom in symptoms)
        for symptom in symptoms:
            say(f"{symptom.state:<7} {symptom.part:<{width}}  {symptom.message}", _STYLES[symptom.state])
        say(f"{counted(faults, 'fault')} to mend." if faults else "No faults. What is absent is optional.", "bold")
    raise typer.Exit(1 if faults else 0)
