"""A finding about a place in a file."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from .exceptions import PtxError
from .sources.source import File, Source, Span
from .syntax.parser import Piece

Severity = Literal["error", "warning"]


class Diagnostic(NamedTuple):
    """`code` is stable, `message` says what is wrong and `help` how to mend it.

    If `fix` is given, putting it in place of `span` mends the mistake. `span` is `None` where the node at
    fault was built in code.
    """

    severity: Severity
    code: str
    message: str
    path: str
    span: Span | None
    help: str | None = None
    fix: str | None = None

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def column(self) -> int | None:
        return self.span.column if self.span else None

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}:{self.column}" if self.span else self.path
        return f"{place}: {self.severity}[{self.code}]: {self.message}"


class PtxSyntaxError(PtxError, ValueError):
    """Text that is not PTX. `errors` has every syntax error in it."""

    def __init__(self, errors: Iterable[Diagnostic], file: File) -> None:
        self.errors = tuple(errors)
        self.file = file
        super().__init__(self.errors, file)

    def __str__(self) -> str:
        rest = [f"… and {len(self.errors) - 10} more"] if len(self.errors) > 10 else []
        return "\n".join([*map(str, self.errors[:10]), *rest])


def syntax_diagnostics(source: Source, piece: Piece) -> list[Diagnostic]:
    """The syntax errors in one piece of `source`."""
    if not piece.root.has_error:
        return []
    from .syntax.errors import syntax_errors

    is_last = piece.start + len(piece.data) == len(source.data)
    return [
        Diagnostic(
            "error",
            "syntax",
            message,
            source.path,
            source.span(piece.start + start, piece.start + end),
            advice,
            fix,
        )
        for start, end, message, advice, fix in syntax_errors(piece.root, piece.data, is_last)
    ]
