"""The top-level statements of a source, one after the other."""

from collections.abc import Iterator

from ..diagnostic import Diagnostic, syntax_diagnostics
from ..sources.source import Source
from ..syntax.parser import parse_pieces
from .lift import Lifter, ending_at, statements_in
from .node import Statement


def read_statements(source: Source, errors: list[Diagnostic] | None) -> Iterator[Statement]:
    """Broken text gives `Error` nodes, and adds to `errors` if that is a list."""
    lifter = Lifter(source)
    slices: list[list[Statement]] = []
    for piece in parse_pieces(source.data, sliced=True):
        if slices and not piece.opener:  # one of them had an error, so this is their text again, whole
            lifter.forget_from(piece.start)
            slices = []
        if errors is not None:
            errors += syntax_diagnostics(source, piece)
        slices.append(lifter.lift(piece))
        if not piece.closer:
            yield from _joined(slices)
            slices = []


def _joined(slices: list[list[Statement]]) -> list[Statement]:
    """The first statement of each slice holds the rest of the last statement before it."""
    statements = slices[0]
    inside: list[Statement] = []
    for index, (rest, *following) in enumerate(slices[1:], 2):
        inside += statements_in(rest)
        if following or index == len(slices):
            assert rest.origin
            statements[-1] = ending_at(
                statements[-1], (*statements_in(statements[-1]), *inside), rest.origin.end
            )
            statements += following
            inside = []
    return statements
