"""Runs `orch render` in a process of its own, which is killed outright at a chosen point."""

import multiprocessing
import os
import pkgutil

import psutil

from orchestrator.cli import main

if "forkserver" in multiprocessing.get_all_start_methods():
    # The slow imports are then paid for once.
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload(
        ["google.genai._gaos.google_genai", "orchestrator.repair.gate", "orchestrator.production.run"]
    )
else:
    _context = multiprocessing.get_context("spawn")


def launch(root, trap=None):
    """`trap` is (when, function, words): die before or after the first call whose arguments mention the words."""
    return _context.Process(target=_render, args=(str(root), dict(os.environ), trap))


def _render(root, environment, trap):
    os.environ.clear()
    os.environ.update(environment)
    if trap:
        _set(*trap)
    main(["render", "ep01", "--project", root])


def _set(when, function, words):
    owner, _, name = function.rpartition(".")
    holder = pkgutil.resolve_name(owner)
    original = getattr(holder, name)

    def trapped(*arguments, **named):
        sprung = words in repr(arguments)
        if sprung and when == "before":
            psutil.Process().kill()
        result = original(*arguments, **named)
        if sprung:
            psutil.Process().kill()
        return result

    setattr(holder, name, trapped)
