"""Keeping the master registry in step with the episodes."""

import json
from collections.abc import Sequence
from contextlib import nullcontext

from filelock import FileLock

from orchestrator.errors import InputError
from orchestrator.files import write_text
from orchestrator.project import Project
from orchestrator.show.document import read_json
from orchestrator.show.master import Drift, merge
from orchestrator.show.paths import locate


def sync_to_master(project: Project, episodes: Sequence[str], *, check: bool = False) -> list[Drift]:
    """All the episodes go in with one write, or none does. With `check`, nothing is written."""
    lists = {episode: project.shot_list(episode) for episode in episodes}
    if problems := [problem for listed in lists.values() for problem in listed.problems]:
        raise InputError(*problems)
    label = locate(project.root, project.settings.paths.master)
    path = project.root / label
    with nullcontext() if check else FileLock(project.root / project.layout.master_lock):
        registry = read_json(path, label) if path.exists() and path.stat().st_size else {"shots": []}
        drifts = []
        for episode, listed in lists.items():
            registry, drift = merge(registry, label, episode, listed, project.spelling)
            drifts.append(drift)
        if any(drifts) and not check:
            write_text(path, json.dumps(registry, ensure_ascii=False, indent=2) + "\n")
    return drifts
