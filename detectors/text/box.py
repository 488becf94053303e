"""A rectangle of pixels."""

from typing import NamedTuple

from detectors.text.router import Grey


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def grown(self, across: int, down: int) -> "Box":
        """Stops at the top and left of the picture; `of` takes care of the other two sides."""
        x, y = max(0, self.x - across), max(0, self.y - down)
        return Box(x, y, self.right + across - x, self.bottom + down - y)

    def scaled(self, factor: float) -> "Box":
        x, y = int(self.x * factor), int(self.y * factor)
        return Box(x, y, int(self.right * factor) - x, int(self.bottom * factor) - y)

    def union(self, other: "Box") -> "Box":
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def within(self, other: "Box") -> "Box":
        """This box, measured from the other's corner."""
        return self._replace(x=self.x - other.x, y=self.y - other.y)

    def share_in(self, other: "Box") -> float:
        """How much of this box lies inside the other, from 0 to 1."""
        across = min(self.right, other.right) - max(self.x, other.x)
        down = min(self.bottom, other.bottom) - max(self.y, other.y)
        return max(0, across) * max(0, down) / (self.width * self.height)

    def of(self, picture: Grey) -> Grey:
        return picture[self.y : self.bottom, self.x : self.right]
