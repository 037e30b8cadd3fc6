"""Visiting every node, and rewriting every node."""

from __future__ import annotations

from collections.abc import Iterator
from operator import is_
from typing import TYPE_CHECKING, Any, TypeVar

from .instruction import Instruction
from .node import Node
from .structure import Function
from .values import Float, Integer, Name

if TYPE_CHECKING:
    from .node import Rewriter

N = TypeVar("N", bound=Node)


def walk(node: Node) -> Iterator[Node]:
    """`node` and every node in it, parents first, in the order of the text."""
    stack = [iter((node,))]
    while stack:
        for each in stack[-1]:
            yield each
            if type(each) not in _LEAVES:
                stack.append(each.children())
                break
        else:
            stack.pop()


def transform(node: N, function: Rewriter) -> N:
    """See `Node.transform`."""
    from .validation import checked_node

    match _visit(node, function):
        case [only]:
            return checked_node(only)  # type: ignore[return-value]
    raise ValueError(f"the outermost node, {node!r}, must be replaced by exactly one node")


def _visit(node: Node, function: Rewriter) -> tuple[Node, ...]:
    if type(node) not in _LEAVES:
        changes: dict[str, Any] = {}
        for name in _ORDER.get(type(node)) or (
            _INSTRUCTION if isinstance(node, Instruction) else node.fields
        ):
            old = getattr(node, name)
            if isinstance(old, Node):
                new = _visit(old, function)
                if len(new) > 1:
                    raise ValueError(f"{name} of {node!r} is one node, so a list cannot replace it")
                if not new or new[0] is not old:
                    changes[name] = new[0] if new else None
            elif isinstance(old, tuple):
                items: list[Any] = []
                for item in old:
                    items += _visit(item, function) if isinstance(item, Node) else (item,)
                if len(items) != len(old) or not all(map(is_, items, old)):
                    changes[name] = tuple(items)
        if changes:
            node = node.replace(**changes)
    result = function(node)
    if isinstance(result, Node):
        return (result,)
    if isinstance(result, list | tuple) and all(isinstance(each, Node) for each in result):
        return tuple(result)
    raise TypeError(
        f"the function gave {result!r} for {node!r}; return the node to keep it, or [] to remove it"
    )


_INSTRUCTION = ("guard", "operands")
_ORDER: dict[type, tuple[str, ...]] = {
    Function: ("attributes", "results", "parameters", "directives", "body")
}
_LEAVES = frozenset({Name, Integer, Float})
