"""docs/commands.md is written from the code. `python -m tests.cli.test_reference` writes it again."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from orchestrator.cli.app import app
from tests.shows import orch

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/commands.md"
MARK = "<!-- What follows is written by `python -m tests.cli.test_reference`. -->\n"
SHARED = ("--project", "--json")


def commands(group=None, words=()):
    for name, command in (group or get_command(app)).commands.items():
        yield from commands(command, (*words, name)) if hasattr(command, "commands") else [((*words, name), command)]


def reference():
    lines = []
    for words, command in commands():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        options = [p for p in command.params if p.param_type_name == "option"]
        usage = [
            *words,
            *(p.metavar or p.name.upper() for p in arguments),
            *(["[--json]"] * any("--json" in p.opts for p in options)),
        ]
        lines += ["", f"### `orch {' '.join(usage)}`", "", " ".join(command.help.split())]
        if own := [p for p in options if p.opts[0] not in SHARED]:
            lines += ["", "| Option | Meaning |", "|---|---|"]
            for option in own:
                value = "" if option.is_flag else f" {option.metavar or option.name.upper()}".replace("|", "\\|")
                lines.append(f"| `{', '.join(option.opts)}{value}` | {option.help} |")
    return "\n".join(lines) + "\n"


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8").split(MARK)[1] == reference()


@pytest.mark.parametrize("words", [words for words, _ in commands()], ids=" ".join)
def test_every_command_has_help(words):
    result = orch(*words, "--help")
    assert (result.code, f"orch {' '.join(words)}" in result.out) == (0, True)


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_between_pages_hold(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text(encoding="utf-8").split(MARK)[0] + MARK + reference(), encoding="utf-8")
