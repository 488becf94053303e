"""Which picture a shot starts from, and the safeguard: never another character's."""

from orchestrator.graph.anchor import Ownership, Remark
from orchestrator.show.cast import NOBODY
from orchestrator.show.episode import Episode
from orchestrator.show.paths import comparable
from orchestrator.show.pictures import Picture


class Safeguard:
    """Vets the pictures offered to one shot, and keeps a remark for each that it turns down."""

    def __init__(self, shot_id: str, anchor: str, episode: Episode, ownership: Ownership) -> None:
        self._shot_id = shot_id
        self._anchor = anchor
        self._episode = episode
        self._ownership = ownership
        self._own = ownership.portraits.get(anchor, [])
        self.remarks: list[Remark] = []

    def portrait(self, *references: str | None) -> Picture | None:
        """The first reference that is the character's own, else their default. Scenery has none."""
        chosen = []
        for picture in self._vetted("asset_ref", references):
            if self._anchor == NOBODY:
                continue
            if self._own and self._anchor not in self._ownership.owners(picture):
                name = self._episode.cast.name(self._anchor)
                message = f"asset_ref {picture.path} is not among {name}'s portraits in orch.toml, so it is not used."
                self.remarks.append(Remark(self._shot_id, "unused", message))
            else:
                chosen.append(picture)
        return next(iter(chosen or self._own), None)

    def prepared(self, *start_frames: str | None) -> Picture | None:
        return next(iter(self._vetted("start_frame", start_frames)), None)

    def place(self, *references: str | None) -> Picture | None:
        """For scenery, a reference that shows nobody serves as the start frame."""
        pictures = (self._episode.pictures.get(typed or "") for typed in references)
        return next((p for p in pictures if p and self._anchor == NOBODY and self._fault(p) is None), None)

    def _vetted(self, field: str, paths: tuple[str | None, ...]) -> list[Picture]:
        sound = []
        for picture in dict.fromkeys(filter(None, (self._episode.pictures.get(typed or "") for typed in paths))):
            if fault := self._fault(picture):
                self.remarks.append(Remark(self._shot_id, "safeguard", f"{field} {picture.path} {fault}"))
            else:
                sound.append(picture)
        return sound

    def _fault(self, picture: Picture) -> str | None:
        cast, owners = self._episode.cast, self._ownership.owners(picture)
        whose = " and ".join(map(cast.name, owners))
        if self._anchor == NOBODY:
            among_portraits = comparable(picture.path).startswith(comparable(self._episode.portrait_folder) + "/")
            if owners or among_portraits:
                return (
                    f"is a portrait of {whose or 'someone outside the cast'}, but this is scenery. No portrait is sent."
                )
        elif owners and self._anchor not in owners:
            name = cast.name(self._anchor)
            instead = f"{name}'s own portrait is used." if self._own else "It is not used."
            return f"belongs to {whose}, but the shot is {name}'s. {instead}"
        return None
