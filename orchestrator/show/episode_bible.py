"""The part of the bible that a shot list carries at its top, for that episode alone."""

from pydantic import Field

from orchestrator.show.shot import Text
from orchestrator.show.table import Table

BIBLE_KEY = "episode_bible"


class EpisodeBible(Table):
    style: Text = ""
    """It takes the place of the show's."""
    avoid: Text = ""
    """It is added to the show's."""
    characters: dict[str, Text] = Field(default_factory=dict)
    """Descriptions, by name, for members of the cast who have none."""
    locations: dict[str, Text] = Field(default_factory=dict)
    """Descriptions, by name, of locations that orch.toml does not have."""
    props: dict[str, Text] = Field(default_factory=dict)
    """Likewise."""
