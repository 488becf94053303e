"""A small show that renders with a paid service."""

import json

from tests.media import HEIGHT, WIDTH, picture, write_picture
from tests.shows import orch, sid

#: The default price of the three-second shots used here.
TAKE = 0.21
STILL = 0.05


def shot(scene, number=1, **fields):
    name = sid(scene, number)
    return {"id": name, "prompt": f"Kiều walks in {name}.", "character": "kieu", "duration": 3} | fields


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items() if item is not None) + "}"
    return json.dumps(value)


class PaidShow:
    def __init__(self, root):
        self.root = root
        self.portrait = write_picture(root / "kieu.png", picture(7))
        #: What the last command printed, and what they all did.
        self.said = self.transcript = ""
        self.configure()

    def configure(self, critic=None, renderers=None, **render):
        quick = {"poll_seconds": 0.01}
        tables = {
            "show": {"size": f"{WIDTH}x{HEIGHT}"},
            "film": {"preset": "ultrafast"},
            "render": {"renderer": "gemini", "budget": 10} | render,
            "critic": critic or {"tiers": ["heuristic"]},
            "renderers": {"gemini": quick, "veo": quick, "fal": quick} | (renderers or {}),
            "characters": {"kieu": {"name": "Kiều", "portraits": ["kieu.png"]}},
        }
        text = "".join(f"{name} = {_toml(table)}\n" for name, table in tables.items())
        (self.root / "orch.toml").write_text(text, encoding="utf-8")

    def write(self, *shots, name="muse_prompts.json"):
        file = self.root / "episodes/ep01/prompts" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"shots": shots}), encoding="utf-8")

    def write_keyframe(self, scene=1):
        self.write({"id": shot(scene)["id"], "prompt": "Kiều at the gate."}, name="gemini_banana_prompts.json")

    def orch(self, *arguments):
        """The exit code."""
        result = orch("--project", self.root, *arguments)
        self.said = " ".join(result.text.split())
        self.transcript += self.said
        return result.code

    def render(self, *arguments):
        return self.orch("render", "ep01", *arguments)

    def status(self, command="status"):
        result = orch("--project", self.root, command, "ep01", "--json")
        self.transcript += result.text
        return json.loads(result.out)

    @property
    def states(self):
        return [shot["state"] for shot in self.status()["shots"]]

    @property
    def reasons(self):
        return [shot["reason"] for shot in self.status()["shots"]]

    @property
    def spent(self):
        return self.status()["spent"]
