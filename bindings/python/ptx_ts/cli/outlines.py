"""Trees as indented text, for people."""

from collections.abc import Iterator
from typing import Any

from ..ast.instruction import Instruction, named_operands, slot_values
from ..ast.node import Node, Statement
from ..ast.printer import Container, opening, print_node, statements_of
from ..ast.structure import Module
from ..ast.values import Float, InitializerList, Integer, Name
from ..diagnostic import PtxSyntaxError, syntax_diagnostics
from ..sources.source import Source
from ..syntax.parser import Piece, parse_tree, require_shallow
from .style import printable

_LEAVES = (Name, Integer, Float)
_LONGEST = 120
_LINE_BREAK = "\n"


def tree_outline(module: Module) -> str:
    """Every node with its fields. An instruction has those of its class in `ptx_ts.ops`."""
    return "\n".join([*_Tree().lines(module, ""), ""])


def compact_outline(module: Module) -> str:
    """A line for each statement: its line number, its class and its text."""
    lines = [_short(repr(module)[1:-1])]

    def visit(container: Container, indent: str) -> None:
        for statement in statements_of(container):
            if isinstance(statement, Container):
                text = _short(f"{type(statement).__name__} {opening(statement, '')[:-1]}")
            elif isinstance(statement, Instruction):
                text = f"{type(statement).__name__} {print_node(statement)}"
            else:
                text = _short(f"{type(statement).__name__} {print_node(statement)}")
            lines.append(f"{_line(statement):>6}{indent}{text}")
            if isinstance(statement, Container):
                visit(statement, indent + "  ")

    visit(module, "  ")
    return "\n".join([*lines, ""])


def cst_outline(source: Source) -> str:
    """The syntax tree in the notation of queries, with the text of each leaf."""
    root = parse_tree(source.data).root_node
    require_shallow(root)
    if errors := syntax_diagnostics(source, Piece(0, source.data, root)):
        raise PtxSyntaxError(errors, source.file)
    parts: list[str] = []
    cursor = root.walk()
    depth = 0
    while True:
        node, field = cursor.node, cursor.field_name
        assert node is not None
        if node.is_named or field:
            label = f"{_LINE_BREAK * bool(parts)}{'  ' * depth}{field + ': ' if field else ''}"
            if node.is_named and cursor.goto_first_child():
                parts.append(f"{label}({node.type}")
                depth += 1
                continue
            text = _short(source.text(*node.byte_range))
            parts.append(f"{label}({node.type} `{text}`)" if node.is_named else f'{label}"{text}"')
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return "".join(parts) + "\n"
            parts.append(")")
            depth -= 1


class _Tree:
    """The lines of equal instructions are made once."""

    def __init__(self) -> None:
        self._bodies: dict[tuple[Instruction, str], str] = {}

    def lines(self, node: Node, indent: str, label: str = "") -> Iterator[str]:
        line = _line(node) if isinstance(node, Statement) and not isinstance(node, Module) else ""
        title = f"{indent}{label}{type(node).__name__}"
        if isinstance(node, _LEAVES) or _is_data(node):
            yield f"{title} {node}"
            return
        yield f"{title} (line {line})" if line else title
        if not isinstance(node, Instruction):
            yield from self._fields(dict(zip(node.fields, node.field_values(), strict=True)), indent + "  ")
            return
        key = node, indent
        if key not in self._bodies:
            operands = named_operands(node) if node.signature else {"operands": node.operands}
            fields = {"mnemonic": node.mnemonic.text, "guard": node.guard, **slot_values(node), **operands}
            self._bodies[key] = "\n".join(self._fields(fields, indent + "  "))
        yield self._bodies[key]

    def _fields(self, fields: dict[str, Any], indent: str) -> Iterator[str]:
        for name, value in fields.items():
            if isinstance(value, Node):
                yield from self.lines(value, indent, f"{name}: ")
            elif isinstance(value, tuple) and any(
                isinstance(item, Node) and type(item) is not Integer for item in value
            ):
                yield f"{indent}{name}:"
                for item in value:
                    yield from (
                        self.lines(item, indent + "  ")
                        if isinstance(item, Node)
                        else [printable(f"{indent}  {item}")]
                    )
            elif isinstance(value, tuple) and value:
                yield printable(f"{indent}{name}: {', '.join(map(str, value))}")
            elif value is not None and value is not False and value != ():
                yield printable(f"{indent}{name}: {value}")


def _is_data(node: Node) -> bool:
    return isinstance(node, InitializerList) and all(isinstance(each, _LEAVES) for each in node.elements)


def _line(statement: Statement) -> int | str:
    origin = statement.origin
    return origin.source.line(origin.start) if origin else ""


def _short(text: str) -> str:
    text = " ".join(text[: 8 * _LONGEST].split())
    return printable(text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…")
