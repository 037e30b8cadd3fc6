"""Running the parser: on a whole text, or piece by piece on a large one."""

import os
import string
import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser, Tree

import tree_sitter_ptx

from .. import limits
from ..exceptions import LimitError
from . import cuts
from .cuts import Slice, piece_ranges, slices, sure_end

LANGUAGE = Language(tree_sitter_ptx.language())

# Damaged text parses ten times slower than PTX. Above this size the parser is watched.
_UNWATCHED_BYTES = 2**21
_GRACE_SECONDS = 2
_SLOWEST_BYTES_PER_SECOND = 2**23
# What nests. So long a chain of these, with only words between, would take gigabytes before it was refused.
_NESTING = b"{(+-*|&^~!<>?"
_HOPELESS_CHAIN = 2**16
# A query takes quadratic time in the tokens of one error node.
_MAX_LOOSE_TOKENS = 2**14
_HOPELESS = "too many syntax errors to go on; is this PTX?"

_SLICEABLE = ("kernel", "function", "block", "section")

_threads = True


class Piece(NamedTuple):
    """Whole top-level statements, parsed on their own. The offsets in `root` count from `start`."""

    start: int
    data: bytes
    root: Node
    opener: bytes = b""
    closer: bytes = b""
    """Of a `Slice`, what `data` has that the text does not."""


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
    words = (string.ascii_letters + string.digits + string.whitespace).encode()
    if b"(" * _HOPELESS_CHAIN in data.translate(bytes.maketrans(_NESTING, b"(" * len(_NESTING)), words):
        raise limits.too_deep()
    started = time.thread_time()
    view = memoryview(data)

    def hopeless(offset: int, in_error: bool) -> bool:
        return in_error and time.thread_time() - started > _GRACE_SECONDS + offset / _SLOWEST_BYTES_PER_SECOND

    try:
        return _run(lambda offset, _: view[offset:], old_tree, progress_callback=hopeless)
    except ValueError:
        raise LimitError(_HOPELESS) from None


def parse_pieces(data: bytes, sliced: bool = False) -> Iterator[Piece]:
    """The top-level statements of `data` as a series of trees, which takes less time and memory than one.

    With `sliced`, a long body or section is cut too. If a slice has an error, its piece follows again, whole.
    """
    if len(data) > limits.MAX_BYTES:
        raise limits.too_large()
    ranges, done = piece_ranges(data), 0
    ahead = _threads and len(data) > 2 * cuts.PIECE_BYTES and cores() > 1
    size = len(data) if not sliced else cuts.PIECE_BYTES if ahead else cuts.SLICE_BYTES
    plan = [(index, part) for index, each in enumerate(ranges) for part in slices(data, *each, size)]
    parts = [part for _, part in plan]
    pieces = (
        _parse_ahead(data, parts) if ahead and len(parts) > 1 else map(partial(_parse_piece, data), parts)
    )
    for (index, part), piece in zip(plan, pieces, strict=True):
        if part.start < done:
            continue
        start, end = ranges[index]
        if (part.opener or part.closer) and not _is_sound_slice(piece):
            piece, done = _parse_piece(data, Slice(start, end)), end
        if piece.root.has_error and (done := sure_end(data, ranges[index:])) != end:
            piece = _parse_piece(data, Slice(start, done))
        yield piece


def _is_sound_slice(piece: Piece) -> bool:
    root = piece.root
    return not root.has_error and (not piece.closer or root.children[-1].type in _SLICEABLE)


def _parse_piece(data: bytes, part: Slice) -> Piece:
    start, end, opener, closer = part
    text = opener + data[start:end] + closer
    return Piece(start - len(opener), text, parse_tree(text).root_node, opener, closer)


def _parse_ahead(data: bytes, parts: list[Slice]) -> Iterator[Piece]:
    """Parse the next pieces while the caller works on one: the parser does not hold the GIL."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as pool:
        jobs = (pool.submit(_parse_piece, data, part) for part in parts)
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
