"""Diagnostics and their quick fixes."""

from lsprotocol import types

from ..diagnostic import Diagnostic
from ..text import decode
from .documents import Document
from .requests import Client, answers

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def convert(document: Document, diagnostic: Diagnostic) -> types.Diagnostic:
    """Its help is the second line of the message."""
    span = diagnostic.span
    return types.Diagnostic(
        document.text.range(*span[:2] if span else (0, 0)),
        _valid(diagnostic.message + (f"\nhelp: {diagnostic.help}" if diagnostic.help else "")),
        _SEVERITIES[diagnostic.severity],
        diagnostic.code,
        source="ptx-ts",
    )


@answers(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def quick_fixes(document: Document, params: types.CodeActionParams, _: Client) -> list[types.CodeAction]:
    """Those on the lines of the request, since a missing `;` is too narrow to put a cursor on."""
    if params.context.only and not {"", types.CodeActionKind.QuickFix} & {*params.context.only}:
        return []
    first, last = params.range.start.line + 1, params.range.end.line + 1
    actions = []
    for diagnostic in document.diagnostics():
        span, fix = diagnostic.span, diagnostic.fix
        if span and fix is not None and span.line <= last and first <= span.end_line:
            shown = convert(document, diagnostic)
            fix = fix.replace("\n", "\r\n") if b"\r\n" in document.text.data[:4096] else fix
            actions.append(
                types.CodeAction(
                    _title(decode(document.text.data[span.start : span.end]), fix),
                    types.CodeActionKind.QuickFix,
                    [shown],
                    is_preferred=True,
                    edit=types.WorkspaceEdit({document.uri: [types.TextEdit(shown.range, fix)]}),
                )
            )
    return actions


def _title(old: str, new: str) -> str:
    old, new = (text if text.isprintable() else ascii(text)[1:-1] for text in (old, new))
    if not new:
        return f"Remove `{old}`"
    return f"Change `{old}` to `{new}`" if old else f"Insert `{new}`"


def _valid(message: str) -> str:
    """It may quote half a character, and a strict JSON reader would drop the whole notification."""
    return message.encode("utf-8", "replace").decode()
