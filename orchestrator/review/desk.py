"""What every route of one running page shares."""

from dataclasses import dataclass

from flask import current_app

from orchestrator.review.library import Library
from orchestrator.review.lookout import Lookout


@dataclass(frozen=True)
class Desk:
    lookout: Lookout
    library: Library


def desk() -> Desk:
    found: Desk = current_app.extensions["desk"]
    return found
