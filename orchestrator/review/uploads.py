"""A file dropped on a shot: handed in as `orch add` does it, and gated by measurement alone, which is free."""

import re
import tempfile
import threading
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, request

from orchestrator.errors import InputError
from orchestrator.graph.plan import Step
from orchestrator.production.by_hand.hand_in import Doubted, hand_in
from orchestrator.production.run import RunOptions, produce
from orchestrator.project import Project
from orchestrator.review.reader import StatusReader
from orchestrator.review.state import app_state
from orchestrator.review.wording import outcome, shot_name
from orchestrator.store.lock import ShowBusy
from orchestrator.store.records import Take

uploads = Blueprint("uploads", __name__)

LARGEST_FILE = 4 * 2**30
#: Held from a file's check to its verdict, so that a second copy of it is known for a duplicate.
_inbox_lock = threading.RLock()


@uploads.post("/shots/<shot>/file")
def receive(shot: str) -> dict[str, Any]:
    request.max_content_length = LARGEST_FILE
    upload = request.files.get("file") or abort(400, "No file was sent.")
    name = re.sub(r"[^\w .()-]", "_", (upload.filename or "")[-50:]).strip(" .")
    reader = app_state().reader
    with tempfile.TemporaryDirectory() as folder, _inbox_lock:
        upload.save(copy := Path(folder, name or "clip"))
        snapshot = reader.read()
        step = snapshot.plan.step(shot)
        known = {take.uid for take in snapshot.ledger.takes if take.digest}
        try:
            force = request.form.get("force") == "true"
            hand_in(snapshot.project, snapshot.ledger, snapshot.plan, step, copy, force=force)
        except Doubted as doubt:
            return {"words": str(doubt), "tone": "error", "doubted": True}
        if obstacle := run_inbox(reader):
            return {"words": f"It is in the inbox. {obstacle}", "tone": "info"}
        step = reader.read().plan.step(shot)
    return _report(
        step, [take for take in (*step.history.takes, *step.history.stills) if take.digest and take.uid not in known]
    )


def run_inbox(reader: StatusReader) -> str | None:
    """Takes in what was handed in and puts out the cards that are due, buying nothing. Says why if it cannot."""
    try:
        with _inbox_lock:
            produce(
                Project(reader.root), RunOptions([reader.episode], renderer=reader.renderer, offline=True, buy=False)
            )
    except ShowBusy:
        return "The render that is running will take it."
    except InputError as error:
        return str(error)
    return None


def _report(step: Step, arrived: list[Take]) -> dict[str, Any]:
    if not arrived:
        return {"words": f"{shot_name(step.id)}: {step.reason}", "tone": "info"}
    take = arrived[-1]
    rejected = take.result is not None and not take.result.verdict.approved
    return {
        "words": f"{shot_name(step.id)}: {outcome(take)}",
        "tone": "error" if rejected else "good",
        "link": f"/shots/{step.id}" if take.kind == "video" else None,
    }
