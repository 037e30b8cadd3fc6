"""Running the parser: on a whole text, or piece by piece on a large one."""

import os
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser, Tree

import tree_sitter_ptx

from .. import limits
from ..exceptions import LimitError
from .cuts import piece_ranges, sure_end

LANGUAGE = Language(tree_sitter_ptx.language())

# Damaged text parses ten times slower than PTX. Above this size the parser is watched.
_UNWATCHED_BYTES = 2**21
_GRACE_SECONDS = 4
_SLOWEST_BYTES_PER_SECOND = 2**21
# A query takes quadratic time in the tokens of one error node.
_MAX_LOOSE_TOKENS = 2**14
_HOPELESS = "too many syntax errors to go on; is this PTX?"

_threads = True


class Piece(NamedTuple):
    """Whole top-level statements, parsed on their own. The offsets in `root` count from `start`."""

    start: int
    data: bytes
    root: Node


def use_threads(allowed: bool) -> None:
    """Whether a second thread may parse ahead. That is no gain where other processes fill the cores."""
    global _threads
    _threads = allowed


def parse_tree(data: bytes, old_tree: Tree | None = None) -> Tree:
    """The syntax tree of `data`. `old_tree`, already edited, makes the parse incremental."""
    if len(data) > limits.MAX_BYTES:
        raise limits.too_large()
    # At each comment that is never closed, the lexer runs to the end of the text.
    if len(data) > _UNWATCHED_BYTES or (b"*" in data and data.count(b"/*", data.rfind(b"*/") + 1) > 100):
        old_tree = _parse_watched(data, old_tree)
    # A watched tree would call back for each node's text. Parsing it again only copies its root.
    return _run(data, old_tree)


def _run(text: Any, old_tree: Tree | None, **options: Any) -> Tree:
    parser = Parser(LANGUAGE)  # one for each call, since a parser serves one thread
    return parser.parse(text, old_tree, **options) if old_tree else parser.parse(text, **options)


def _parse_watched(data: bytes, old_tree: Tree | None) -> Tree:
    started = time.thread_time()
    view = memoryview(data)

    def hopeless(offset: int, in_error: bool) -> bool:
        return in_error and time.thread_time() - started > _GRACE_SECONDS + offset / _SLOWEST_BYTES_PER_SECOND

    try:
        return _run(lambda offset, _: view[offset:], old_tree, progress_callback=hopeless)
    except ValueError:
        raise LimitError(_HOPELESS) from None


def parse_pieces(data: bytes) -> Iterator[Piece]:
    """The top-level statements of `data` as a series of trees, which takes less time and memory than one."""
    if len(data) > limits.MAX_BYTES:
        raise limits.too_large()
    ranges, done = piece_ranges(data), 0
    for index, piece in enumerate(_parse_ahead(data, ranges)):
        if piece.start >= done:
            done = end = ranges[index][1]
            if piece.root.has_error:
                done = sure_end(data, ranges[index:])
            yield piece if done == end else _parse_piece(data, piece.start, done)


def _parse_piece(data: bytes, start: int, end: int) -> Piece:
    text = data[start:end]
    return Piece(start, text, parse_tree(text).root_node)


def _parse_ahead(data: bytes, ranges: list[tuple[int, int]]) -> Iterator[Piece]:
    """Parse the next pieces while the caller works on one: the parser does not hold the GIL."""
    if len(ranges) < 3 or not _threads or os.cpu_count() == 1:
        yield from (_parse_piece(data, start, end) for start, end in ranges)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as pool:
        jobs = (pool.submit(_parse_piece, data, start, end) for start, end in ranges)
        pending = deque(islice(jobs, 6))
        while pending:
            pending.extend(islice(jobs, 1))
            yield pending.popleft().result()


def require_shallow(root: Node) -> None:
    """Raise `LimitError` if the tree is deeper than the limit, or has more wreckage than a query can pass."""
    damaged = [root] if root.has_error else []
    for node in damaged:
        if node.is_error and node.child_count - node.named_child_count > _MAX_LOOSE_TOKENS:
            raise LimitError(_HOPELESS)
        damaged += (child for child in node.named_children if child.has_error)
    level = [root]
    for room in range(limits.MAX_DEPTH, -1, -1):
        # A node with few descendants below its children cannot hold a long chain of them.
        level = [
            child
            for node in level
            if node.descendant_count - node.child_count > room
            for child in node.named_children
            if child.descendant_count > room
        ]
        if not level:
            return
    raise limits.too_deep()
