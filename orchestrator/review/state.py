"""What every route of one running page shares."""

from dataclasses import dataclass

from flask import current_app

from orchestrator.review.crops import Crops
from orchestrator.review.export_job import ExportJob
from orchestrator.review.proxies import Proxies
from orchestrator.review.reader import StatusReader
from orchestrator.review.served import ServedFiles


@dataclass(frozen=True)
class AppState:
    reader: StatusReader
    files: ServedFiles
    proxies: Proxies
    crops: Crops
    export: ExportJob


def app_state() -> AppState:
    found: AppState = current_app.extensions["state"]
    return found
