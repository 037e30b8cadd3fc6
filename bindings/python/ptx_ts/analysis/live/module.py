"""A module that is read and checked again after each edit, as far as the edit reaches."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node as Syntax

from ...ast.lift import Lifter
from ...ast.locations import LineTable, Provenance
from ...ast.node import Statement
from ...diagnostic import Diagnostic, syntax_diagnostics
from ...sources.source import Source
from ...syntax.edits import Document, Part
from ...syntax.kinds import STATEMENTS
from ...syntax.parser import Piece
from ..checks import ModuleCheck, Result, Unit, units

_LARGE = frozenset({"kernel", "function", "section"})


class _Segment(NamedTuple):
    """A function, a section, or what stands between two. It has a `source` of its own.

    When an edit elsewhere moves it, only the `start` and `file` of that source change. So its statements,
    and the results of checking them, stay valid.
    """

    source: Source
    statements: list[Statement]
    is_whole: bool


class _Reading(NamedTuple):
    """What was made of a part. Each segment follows its offset in the part."""

    segments: list[tuple[int, _Segment]]
    errors: list[tuple[int, int, Diagnostic]]
    is_last: bool


class _SegmentLifter(Lifter):
    """Keeps its caches from one source to the next."""

    def lift_as(self, source: Source, piece: Piece, nodes: list[Syntax]) -> list[Statement]:
        self._source, self._provenance = source, Provenance(source, 0, LineTable())
        self._values.depth = 0  # a `LimitError` may have left it raised
        return self.lift(piece._replace(start=-nodes[0].start_byte), nodes)


class LiveModule:
    """After `update`, `statements` and `diagnostics()` are those of a fresh read and `check`."""

    def __init__(self) -> None:
        self.source = Source.of(b"")
        self.statements: list[Statement] = []
        self._errors: list[Diagnostic] = []
        self._document = Document()
        self._lifter = _SegmentLifter(self.source)
        self._readings: dict[Part, _Reading] = {}
        self._results: dict[tuple[int, ...], tuple[Unit, Result]] = {}
        """By the identities of a unit's statements, which the unit keeps alive."""

    def update(self, source: Source) -> None:
        """Go on to a new version. What was got from an earlier one must not be used any more."""
        readings: dict[Part, _Reading] = {}
        statements: list[Statement] = []
        errors: list[Diagnostic] = []
        spare: dict[int, list[_Segment]] = defaultdict(list)
        for reading in self._readings.values():
            for _, segment in reading.segments:
                if segment.is_whole:
                    spare[len(segment.source.data)].append(segment)
        placed: set[Source] = set()
        for start, part in self._document.update(source.data):
            is_last = start + len(part.data) == len(source.data)
            known = self._readings.get(part)
            if not known or known.is_last != is_last or any(s.source in placed for _, s in known.segments):
                piece = Piece(start, part.data, part.tree.root_node)
                segments = list(self._segments(source, piece, spare, placed))
                known = _Reading(segments, list(_errors_in(source, piece)), is_last)
            readings[part] = known
            for offset, segment in known.segments:
                segment.source.file, segment.source.start = source.file, source.start + start + offset
                placed.add(segment.source)
                statements += segment.statements
            errors += (each._replace(span=source.span(start + a, start + b)) for a, b, each in known.errors)
        self.source, self.statements, self._errors, self._readings = source, statements, errors, readings

    def diagnostics(self) -> list[Diagnostic]:
        checker, results = ModuleCheck(self.source), {}
        for unit in units(self.statements):
            key = tuple(map(id, unit))
            _, kept = self._results.get(key, (None, None))
            results[key] = unit, checker.add(unit, kept)
        self._results = results
        return checker.diagnostics(self._errors)

    def _segments(
        self, source: Source, piece: Piece, spare: dict[int, list[_Segment]], placed: set[Source]
    ) -> Iterator[tuple[int, _Segment]]:
        """Those of a piece. One of `spare` with the same text is reused, unless it is `placed`."""
        for nodes in _runs(piece.root):
            start, end = nodes[0].start_byte, nodes[-1].end_byte
            is_whole = not any(each.has_error or each.is_error for each in nodes)
            same = spare[end - start] if is_whole else []
            free = (each for each in same if each.source not in placed)
            segment = next((each for each in free if piece.data.startswith(each.source.data, start)), None)
            if segment is None:
                own = Source(source.file, piece.data[start:end], source.kind, label=source.label)
                segment = _Segment(own, self._lifter.lift_as(own, piece, nodes), is_whole)
            placed.add(segment.source)
            yield start, segment


def _runs(root: Syntax) -> Iterator[list[Syntax]]:
    """Each large statement that has no error by itself, and the nodes between them together."""

    def group(node: Syntax) -> int:
        is_large = node.type in _LARGE or (
            node.end_byte - node.start_byte > 2**12 and node.type in STATEMENTS
        )
        return node.id if is_large and not node.has_error else 0

    return (list(run) for _, run in groupby(root.children, group))


def _errors_in(source: Source, piece: Piece) -> Iterator[tuple[int, int, Diagnostic]]:
    """The syntax errors of a piece, each after its range in the piece."""
    base = source.start + piece.start
    for error in syntax_diagnostics(source, piece):
        assert error.span
        yield error.span.start - base, error.span.end - base, error
