"""The scene gate's verdict on each finished scene. It advises: what to buy again is then the filmmaker's call."""

from concurrent.futures import Executor
from pathlib import Path

from critic.settings import CriticSettings
from critic.verdict import VideoCriticVerdict
from orchestrator.graph.plan import Scene
from orchestrator.project import Project
from orchestrator.store.ledger import Ledger
from orchestrator.store.records import SceneReview


def scene_verdict(ledger: Ledger, scene: Scene) -> VideoCriticVerdict | None:
    """None unless the scene has been judged as it now stands."""
    signature = scene.signature
    review = ledger.scene_review(scene.id) if signature else None
    return review.verdict if review and review.signature == signature else None


def review_scene(project: Project, ledger: Ledger, scene: Scene, workshop: Executor) -> None:
    clips = [step.finished.clip for step in scene.steps if step.finished]
    continuous = [step.setup.continuous for step in scene.steps[1:]]
    verdict = workshop.submit(_judge, project.root, clips, continuous, scene.id, project.settings.critic).result()
    ledger.save_scene_review(scene.id, SceneReview(signature=scene.signature or "", verdict=verdict))


def _judge(
    root: Path, clips: list[str], continuous: list[bool], scene: str, settings: CriticSettings
) -> VideoCriticVerdict:
    from critic import evaluate_scene_gate

    return evaluate_scene_gate(
        [root / clip for clip in clips], continuous=continuous, scene_id=scene, settings=settings
    )
