"""`ptx-ts fmt`: the printer's style, with every comment kept."""

from .comments import COMMENT, carry_over
from .directives import Label
from .layout import Layout, Slot, lay_out, origin_for
from .node import Origin, Statement
from .printer import Container, indent_of, opening, print_node, statements_of, wants_blank_line
from .structure import Module
from .unparse import newline_of


def format_module(module: Module, *, comments: bool = True) -> str:
    """The module in one style, which does not depend on how it was spaced. Its line endings stay."""
    if comments:
        lines: list[str] = []
        _Formatter(lines).container(module, module.origin, "")
        text = "\n".join([*lines, ""]).replace("\r\n", "\n")
    else:
        text = print_node(module)
    return text.replace("\n", newline_of(module.origin.source.data)) if module.origin else text


class _Formatter:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def container(self, container: Container, origin: Origin | None, indent: str) -> None:
        if origin is None:
            layout = Layout(
                "", "", [Slot("", each, "", None) for each in statements_of(container)], "", 0, True
            )
        else:
            layout = lay_out(container, origin)
        if isinstance(container, Module):
            self._own_lines(layout.head_trailing, "")
            if self._lines:
                self._lines.append("")
        else:
            self._lines.append(indent + carry_over(layout.head, opening(container, indent), indent, False))
            self._finish_line(layout.head_trailing)

        inner = indent_of(None, container, indent)
        before: Statement | None = None
        waiting = ""  # comments of removed statements
        for leading, statement, trailing, read, _ in layout.slots:
            if statement is None:
                waiting += f"{leading}\n{trailing}\n"
                continue
            if before is not None and wants_blank_line(before, statement, container):
                self._lines.append("")
            own = indent if isinstance(statement, Label) else inner
            if waiting or not leading.isspace():
                self._own_lines(waiting + leading, own)
                waiting = ""
            self._statement(statement, read, own)
            if trailing:
                self._finish_line(trailing)
            before = statement
        self._own_lines(waiting + layout.tail, inner)
        if not isinstance(container, Module):
            self._lines.append(indent + "}")
        elif self._lines and not self._lines[-1]:
            self._lines.pop()

    def _statement(self, statement: Statement, read: Statement | None, indent: str) -> None:
        origin = statement.origin if statement is read else origin_for(statement, read)
        if isinstance(statement, Container):
            self.container(statement, origin, indent)
            return
        text = print_node(statement, indent)
        self._lines.append(indent + (carry_over(origin.text, text, indent, False) if origin else text))

    def _own_lines(self, gap: str, indent: str) -> None:
        self._lines += (indent + comment.rstrip() for comment in COMMENT.findall(gap))

    def _finish_line(self, gap: str) -> None:
        for comment in COMMENT.findall(gap):
            self._lines[-1] += " " + comment.rstrip()
