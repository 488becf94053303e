"""Takes a list of clips through the gates: measurement in the workers, model tiers and the cache in this process."""

from collections.abc import Generator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from critic import evaluate_scene_gate
from critic.verdict import VideoCriticVerdict
from orchestrator.qa.cache import Cache, Entry, cache_key, content_digest
from orchestrator.qa.inspection import Inspection, inspect_clip
from orchestrator.qa.standards import Standards

MODEL_CALLS_AT_ONCE = 4


@dataclass(frozen=True)
class Batch:
    standards: Standards
    workers: Executor
    cache: Cache
    #: Draw each clip's strip as well, which decodes it a second time.
    illustrated: bool = False

    def inspect(self, clips: Sequence[Path]) -> Generator[Inspection, None, None]:
        """In the order given, each as soon as those before it are done."""
        ordered: list[Future[Inspection]] = []
        answers: list[Future[Inspection]] = []
        desk = ThreadPoolExecutor(MODEL_CALLS_AT_ONCE, thread_name_prefix="qa")
        try:
            for clip in clips:
                digest = content_digest(clip)
                measurement, key = self._measure(clip, digest)
                ordered.append(measurement)
                answers.append(desk.submit(self._conclude, clip, digest, measurement, key))
            for answer in answers:
                yield answer.result()
        finally:
            desk.shutdown(wait=False, cancel_futures=True)
            for measurement in ordered:
                measurement.cancel()

    def judge_scene(self, clips: Sequence[Path]) -> Future[VideoCriticVerdict]:
        """It is one long task, so start it before the clips."""
        brief, settings = self.standards.brief, self.standards.settings
        # The notes name the clips, so the names are part of the answer.
        key = cache_key("scene", brief, settings, ascii([clip.name for clip in clips]), *map(content_digest, clips))
        if known := self.cache.recall(key, VideoCriticVerdict):
            return _settled(known)

        def keep(done: Future[VideoCriticVerdict]) -> None:
            if not done.cancelled() and done.exception() is None:
                self.cache.keep(key, done.result())

        paths = [clip.absolute() for clip in clips]
        verdict = self.workers.submit(evaluate_scene_gate, paths, settings=settings, allow=[brief.allow] * len(paths))
        verdict.add_done_callback(keep)
        return verdict

    def _measure(self, clip: Path, digest: str | None) -> tuple[Future[Inspection], str | None]:
        """The measurement, and the key to keep it under if it is new."""
        brief, settings = self.standards.brief, self.standards.settings
        key = cache_key("measurement", digest, brief, settings)
        known = self.cache.recall(key, Inspection)
        if known is None or (self.illustrated and known.strip is None):
            return self.workers.submit(inspect_clip, clip.absolute(), brief, settings, self.illustrated), key
        return _settled(known), None

    def _conclude(self, clip: Path, digest: str | None, measurement: Future[Inspection], key: str | None) -> Inspection:
        inspection = measurement.result()
        if self._lasting(inspection):
            self.cache.keep(key, inspection)
        return inspection.model_copy(update={"verdict": self._second_opinion(clip, digest, inspection.verdict)})

    def _lasting(self, inspection: Inspection) -> bool:
        """A file may be unreadable only for now, and text unread only until Tesseract is installed."""
        unread = any(finding.kind == "burned_text" and finding.text is None for finding in inspection.findings)
        return inspection.frames > 0 and not (self.standards.settings.read_text and unread)

    def _second_opinion(self, clip: Path, digest: str | None, measured: VideoCriticVerdict) -> VideoCriticVerdict:
        """A model's verdict is kept too, so that it is paid for once."""
        standards = self.standards
        key = None
        if measured.approved and not standards.offline:
            key = cache_key("opinion", digest, standards.brief, standards.settings, standards.rubric)
        verdict = self.cache.recall(key, VideoCriticVerdict)
        if verdict is None:
            verdict = standards.panel.review(clip, standards.brief, measured)
            if verdict.tier != "heuristic":
                self.cache.keep(key, verdict)
        return verdict


def _settled(known: Entry) -> Future[Entry]:
    future: Future[Entry] = Future()
    future.set_result(known)
    return future
