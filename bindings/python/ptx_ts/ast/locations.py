"""From an instruction to the source line that `.loc` gives for it."""

from bisect import bisect_left
from functools import cached_property
from typing import Any, NamedTuple

from ..sources.source import Source


class Location(NamedTuple):
    """A position in the program that was compiled to PTX. `file` is `None` if no `.file` names it."""

    file: str | None
    line: int
    column: int
    inlined_at: "Location | None" = None
    """The call that this code was inlined into, which may be inlined in turn."""

    def __str__(self) -> str:
        return f"{self.file or '?'}:{self.line}:{self.column}"


class LineTable:
    """The `.file` and `.loc` directives of a module, as the lifter meets them."""

    def __init__(self) -> None:
        self.files: dict[int, str] = {}
        self.offsets: list[int] = []
        self.entries: list[tuple[Any, ...] | None] = []
        """For each offset, the fields of a `Loc`, or `None` where a function starts."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_locations"}

    @cached_property
    def _locations(self) -> list[Location | None]:
        # `inlined_at` names a position. The latest `.loc` with that position continues the chain.
        latest: dict[tuple[int, int, int], Location] = {}
        locations: list[Location | None] = []
        for entry in self.entries:
            if entry is None:
                latest.clear()
                locations.append(None)
                continue
            file, line, column, call = entry
            caller = call and (
                latest.get((call.file, call.line, call.column))
                or Location(self.files.get(call.file), call.line, call.column)
            )
            latest[file, line, column] = location = Location(self.files.get(file), line, column, caller)
            locations.append(location)
        return locations

    def at(self, offset: int) -> Location | None:
        index = bisect_left(self.offsets, offset)
        return self._locations[index - 1] if index else None


class Provenance(NamedTuple):
    """What the instructions of one piece of text share. Their ranges count from `base`."""

    source: Source
    base: int
    lines: LineTable
    read_values: tuple[Any, ...] | None = None
    """Only a changed instruction has this: the values of its fields that its text spells."""
