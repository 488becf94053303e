"""The example in the manual, installed as another package would be."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

from orchestrator.renderers.registry import installed
from tests.money.paid_show import shot
from tests.standins.footage import film

MANUAL = Path(__file__).parents[2] / "docs/services.md"


def test_another_package_adds_a_paid_renderer_by_entry_point(show, tmp_path, monkeypatch, request):
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "orch_acme.py").write_text(example, encoding="utf-8")
    about = tmp_path / "orch_acme-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: orch-acme\nVersion: 1\n", encoding="utf-8")
    (about / "entry_points.txt").write_text("[orch.renderers]\nacme = orch_acme:Acme\n", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    installed.cache_clear()
    request.addfinalizer(installed.cache_clear)
    job = SimpleNamespace(id="1", done=True)
    acme = SimpleNamespace(create=lambda *_, **__: job, get=lambda _: job, download=lambda _: film(None, 5, 1))
    monkeypatch.setitem(sys.modules, "acme", acme)

    show.configure(renderer="acme", renderers={"acme": {"price_per_second": 0.1}})
    show.write(shot(1), shot(2))
    assert (show.render(), "Set ACME_KEY." in show.said) == (2, True)
    monkeypatch.setenv("ACME_KEY", "x")
    assert (show.render("--scene", 1), show.spent) == (0, 0.5)
