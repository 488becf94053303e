"""The `orch` command: it parses and prints, and decides nothing."""

from orchestrator.cli.app import main

__all__ = ["main"]
