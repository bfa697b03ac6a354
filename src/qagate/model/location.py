"""A place in a file."""

from qagate.model.deferred import dataclass


@dataclass(frozen=True, slots=True)
class Location:
    path: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def order(self) -> tuple[str, int]:
        return self.path, self.line or 0
