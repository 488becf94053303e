"""The results for a terminal: one row a clip, with what is wrong and when."""

import os
from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from critic.verdict import VideoCriticVerdict
from detectors.finding import Finding
from orchestrator.qa.drawing import ruling
from orchestrator.qa.inspection import Inspection
from orchestrator.qa.results import Results
from orchestrator.qa.timecode import span

MOST_FINDINGS = 6
_STYLES = {"error": "red", "warning": "yellow"}


def describe(results: Results) -> Iterator[RenderableType]:
    names = [name for name, _ in results.clips]
    shared = os.path.commonprefix(names)
    folder = shared[: max(shared.rfind("/"), shared.rfind(os.sep)) + 1]
    table = Table(
        Column(Text(f"Clips in {folder}" if folder else "Clip"), overflow="fold"),
        Column("Verdict", no_wrap=True),
        Column("Score", justify="right", no_wrap=True),
        Column("Findings", overflow="fold"),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for name, clip in results.clips:
        verdict = clip.verdict
        table.add_row(Text(name[len(folder) :]), _ruling(verdict), f"{verdict.overall_score:.2f}", _findings(clip))
    yield table
    yield Text()
    if results.scene:
        yield Text.assemble("Joins: ", _ruling(results.scene), f", score {results.scene.overall_score:.2f}")
        yield from (Text(f"  {note}") for note in results.scene.notes)
    yield Text(f"{results.summary}.", style="bold")
    yield from (Text(caveat, style="dim") for caveat in results.caveats)


def _ruling(verdict: VideoCriticVerdict) -> Text:
    return Text(ruling(verdict), style="green" if verdict.approved else "bold red")


def _findings(clip: Inspection) -> Text:
    """Errors first. Findings of severity `info` are left to the JSON and the report."""
    shown = sorted((f for f in clip.findings if f.severity != "info"), key=lambda f: f.severity != "error")
    lines = [_finding(finding, clip) for finding in shown[:MOST_FINDINGS]]
    if len(shown) > MOST_FINDINGS:
        lines.append(Text(f"and {len(shown) - MOST_FINDINGS} more", style="dim"))
    if clip.verdict.tier != "heuristic":
        lines += [Text(note, style="dim") for note in clip.verdict.notes]
    return Text("\n").join(lines)


def _finding(finding: Finding, clip: Inspection) -> Text:
    whole_clip = finding.start_frame == 0 and finding.end_frame >= clip.frames - 1
    detail = finding.message if whole_clip else span(finding, clip.fps)
    words = f' "{" ".join(finding.text.split())}"' if finding.text else ""
    return Text.assemble((finding.kind, _STYLES[finding.severity]), f" {detail}{words}")
