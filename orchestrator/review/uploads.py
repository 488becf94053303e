"""A file dropped on a shot: handed in as `orch add` does it, and gated by measurement alone, which is free."""

import re
import tempfile
from pathlib import Path

from flask import Blueprint, abort, request

from orchestrator.errors import InputError
from orchestrator.graph.plan import State
from orchestrator.production.by_hand.hand_in import Doubted, hand_in
from orchestrator.production.run import RunOptions, produce
from orchestrator.project import Project
from orchestrator.review.state import app_state
from orchestrator.review.wording import shot_name

uploads = Blueprint("uploads", __name__)

LARGEST_FILE = 4 * 2**30


@uploads.post("/shots/<shot>/file")
def receive(shot: str) -> dict[str, str | bool]:
    request.max_content_length = LARGEST_FILE
    upload = request.files.get("file") or abort(400, "No file was sent.")
    name = re.sub(r"[^\w .()-]", "_", (upload.filename or "")[-50:]).strip(" .")
    reader = app_state().reader
    snapshot = reader.read()
    step = snapshot.plan.step(shot)
    with tempfile.TemporaryDirectory() as folder:
        upload.save(copy := Path(folder, name or "clip"))
        try:
            hand_in(
                snapshot.project, snapshot.ledger, snapshot.plan, step, copy, force=request.form.get("force") == "true"
            )
        except Doubted as doubt:
            return {"words": str(doubt), "tone": "error", "doubted": True}
    try:
        produce(Project(reader.root), RunOptions([reader.episode], renderer=reader.renderer, offline=True, buy=False))
    except InputError as error:  # most often, a render holds the show
        reason = "The render that is running will take it." if snapshot.rendering else str(error)
        return {"words": f"It is in the inbox. {reason}", "tone": "busy"}
    step = reader.read().plan.step(shot)
    return {"words": f"{shot_name(step.id)}: {step.reason}", "tone": "good" if step.state is State.APPROVED else "info"}
