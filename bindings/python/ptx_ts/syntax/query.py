"""Searching PTX with tree-sitter queries."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from ..exceptions import QueryError
from ..text import decode, encode
from .parser import LANGUAGE
from .query_errors import located, nearest
from .query_text import Part, outline

PREDICATES = (
    "eq?", "not-eq?", "any-eq?", "any-not-eq?", "match?", "not-match?", "any-match?", "any-not-match?",
    "any-of?", "not-any-of?", "set!",
)  # fmt: skip
_OUTERMOST = "_ptx_ts.outermost"
_MAX_NESTING = 64
# What the lexer certainly reads as one name, perhaps with a dot after it.
_NAME_BEFORE = re.compile(rb"[\s,;{}()[\]][a-zA-Z_$][\w$]*\.?\Z")


class Match(NamedTuple):
    """`node` is what to report: the first captured node, or the pattern's outermost if it captures none."""

    node: Node
    captures: dict[str, list[Node]]


class Query:
    """A compiled query. Raises `QueryError`, with the place of the mistake."""

    def __init__(self, text: str) -> None:
        _compile(text)
        patterns = outline(text)
        if not patterns:
            raise QueryError("the query is empty")
        for pattern in patterns:
            _check_predicates(pattern)
        self._query = _compile(" ".join(_with_capture(text, pattern) for pattern in patterns))
        self._words = [_needed_words(pattern) for pattern in patterns]
        #: Whether every match lies within one top-level statement, so that a file may be searched in pieces.
        self.is_local = "source_file" not in text and all(
            self._query.is_pattern_rooted(index) and _names_its_root(pattern[0])
            for index, pattern in enumerate(patterns)
        )

    def may_match(self, data: bytes) -> bool:
        """False if `data` lacks a word that every match needs. Then it need not be parsed."""
        return any(
            all(any(has_word(data, word) for word in choices) for choices in needs) for needs in self._words
        )

    def matches(self, root: Node) -> list[Match]:
        """The distinct matches, in the order of the text."""
        found: dict[object, Match] = {}
        for _, captures in tree_sitter.QueryCursor(self._query).matches(root):
            outermost = captures.pop(_OUTERMOST, [])
            shown = {name: nodes for name, nodes in captures.items() if not name.startswith("_")}
            if nodes := [node for nodes in shown.values() for node in nodes] or outermost:
                key = tuple(node.id for node in nodes), tuple(shown)
                found.setdefault(key, Match(min(nodes, key=_order), shown))
        return sorted(found.values(), key=lambda match: _order(match.node))


def searchable(data: bytes) -> bytes:
    """`data` with a `?` for each byte that is not UTF-8, because `#match?` fails on those."""
    return data if data.isascii() else decode(data).encode("utf-8", "replace")


def has_word(data: bytes, word: bytes) -> bool:
    """Whether `word` may be a token of `data`, and is not just part of a name or a modifier."""
    return any(
        not _NAME_BEFORE.search(data, max(0, found.start() - 64), found.start())
        for found in re.finditer(re.escape(word) + rb"(?![\w$])", data)
    )


def _order(node: Node) -> tuple[int, int]:
    return node.start_byte, -node.end_byte


def _with_capture(text: str, pattern: list[Part]) -> str:
    end = max(part.end for part in pattern if not part.is_predicate)
    return f"({text[pattern[0].start : end]} @{_OUTERMOST} {text[end : pattern[-1].end]})"


def _names_its_root(part: Part) -> bool:
    """False if the outermost node is a wildcard, which also matches the root, or if it repeats."""
    if set(part.suffixes) & set("*+?"):
        return False
    if part.head == "[":
        return all(map(_names_its_root, part.children))
    if part.head == "(" and part.children:
        return _names_its_root(part.children[0])
    return part.head not in ("_", "ERROR")


def _needed_words(parts: Iterable[Part]) -> list[set[bytes]]:
    """Sets of words, such that a match of all `parts` holds a word of each set."""
    needs: list[set[bytes]] = []
    for part in parts:
        if part.is_optional or part.is_predicate or (part.children and part.children[0].head == "MISSING"):
            continue
        if part.head == "(":
            needs += _needed_words(part.children)
        elif part.head == "[":
            branches = [_needed_words([child]) for child in part.children if not child.head.endswith(":")]
            if branches and all(branches):
                needs.append({word for branch in branches for word in branch[0]})
        elif re.fullmatch(r'"[a-z]\w*"', part.head):
            needs.append({encode(part.head[1:-1])})
    return needs


def _check_predicates(pattern: list[Part]) -> None:
    """The library takes an unknown predicate for true, and so would find too much."""
    if pattern[0].is_predicate:
        raise QueryError("a predicate needs a pattern before it", pattern[0].start, pattern[0].end)
    parts = [part for top in pattern for part in top.walk()]
    captures = {suffix for part in parts for suffix in part.suffixes}
    for name, *arguments in (part.children for part in parts if part.is_predicate):
        if name.head[1:] not in PREDICATES:
            advice = nearest(name.head, ["#" + known for known in PREDICATES])
            raise QueryError(f"unknown predicate `{name.head}`{advice}", name.start, name.end)
        for argument in arguments:
            if argument.head.startswith("@") and argument.head not in captures:
                raise QueryError(f"this pattern captures no `{argument.head}`", argument.start, argument.end)


def _compile(text: str) -> tree_sitter.Query:
    depth = 0
    for bracket in re.finditer(r'"(?:\\.|[^"\\])*"|;.*|([([])|([])])', text):
        depth += bool(bracket[1]) - bool(bracket[2])
        if depth > _MAX_NESTING:  # the library's parser recurses
            raise QueryError(f"nested deeper than {_MAX_NESTING} levels", *bracket.span())
    try:
        return tree_sitter.Query(LANGUAGE, decode(searchable(encode(text))))
    except tree_sitter.QueryError as error:
        raise located(text, str(error)) from None
