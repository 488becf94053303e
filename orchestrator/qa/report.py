"""The results as one self-contained page."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from orchestrator.errors import InputError
from orchestrator.files import write_bytes
from orchestrator.qa.drawing import STYLES, TEMPLATE_GLOBALS, TEMPLATES
from orchestrator.qa.results import Results


def write_report(results: Results, target: Path) -> None:
    templates = Environment(
        loader=FileSystemLoader([TEMPLATES, STYLES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(TEMPLATE_GLOBALS, path=Path)
    page = templates.get_template("report.html").render(results=results)
    try:
        write_bytes(target, page.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"--report {target}: cannot write it ({error.strerror}). Choose another place.") from error
