"""Text that changes, and its syntax trees, kept current by incremental parsing."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator

from tree_sitter import Tree

from .. import limits
from .cuts import piece_ranges, sure_end
from .parser import parse_tree

# A tree takes 13 times the memory of its text. A larger text keeps only those of the parts last edited.
_ALL_TREES_BYTES = 2**24


class Part:
    """The text of one piece. It is the same object for as long as edits leave that text alone."""

    def __init__(self, data: bytes, before: "Part | None") -> None:
        self.data = data
        self._tree = before.edited_into(data) if before else None
        self.has_error = self.tree.root_node.has_error

    @property
    def tree(self) -> Tree:
        """The tree that a fresh parse gives."""
        self._tree = self._tree or parse_tree(self.data)
        return self._tree

    def drop_tree(self) -> None:
        self._tree = None

    def edited_into(self, data: bytes) -> Tree | None:
        """The tree of a similar text, if it can be had from this one's."""
        if self._tree is None:
            return None
        start, old_end, new_end = difference(self.data, data)
        old, first = self._tree.copy(), _advance((0, 0), data, 0, start)
        ends = _advance(first, self.data, start, old_end), _advance(first, data, start, new_end)
        old.edit(start, old_end, new_end, first, *ends)
        tree = parse_tree(data, old)
        # How the parser gets past an error depends on which nodes it could reuse.
        return None if tree.root_node.has_error else tree


class Document:
    """The pieces that `parse_pieces` would give, for one version of a text after another."""

    def __init__(self) -> None:
        self._parts: dict[int, list[Part]] = {}
        """By where they start. One that has an error may be followed by a longer one, which replaces it."""

    def update(self, data: bytes) -> Iterator[tuple[int, Part]]:
        """The parts of a new version, each after its offset."""
        if len(data) > limits.MAX_BYTES:
            raise limits.too_large()
        by_length = defaultdict(list)
        known = {each for parts in self._parts.values() for each in parts}
        for part in known:
            by_length[len(part.data)].append(part)
        current: dict[int, list[Part]] = defaultdict(list)

        def part_of(start: int, end: int) -> Part:
            same = by_length[end - start]
            part = next((each for each in same if data.startswith(each.data, start)), None)
            if part:
                same.remove(part)
            else:
                before = self._parts.get(start, [])[len(current[start]) :]
                part = Part(data[start:end], before[0] if before else None)
            current[start].append(part)
            return part

        ranges, done = piece_ranges(data), 0
        for index, (start, end) in enumerate(ranges):
            if start < done:
                continue
            part, done = part_of(start, end), end
            if part.has_error and end < len(data):
                done = sure_end(data, start, [each for _, each in ranges[index:]])
                part = part_of(start, done) if done > end else part
            yield start, part
            if len(data) > _ALL_TREES_BYTES and (not known or part in known):
                part.drop_tree()
        self._parts = dict(current)


def difference(old: bytes, new: bytes) -> tuple[int, int, int]:
    """Where two texts start to differ, and where in each they stop."""
    view, shorter = memoryview(new), min(len(old), len(new))
    start = _longest(lambda n: old.startswith(view[:n]), shorter)
    tail = _longest(lambda n: old.endswith(view[len(new) - n :]), shorter - start)
    return start, len(old) - tail, len(new) - tail


def _longest(holds: Callable[[int], bool], most: int) -> int:
    return bisect_left(range(1, most + 1), True, key=lambda length: not holds(length))


def _advance(point: tuple[int, int], data: bytes, start: int, end: int) -> tuple[int, int]:
    """The row and column that follow `data[start:end]`, if that starts at `point`."""
    row, column = point
    if rows := data.count(b"\n", start, end):
        return row + rows, end - data.rfind(b"\n", start, end) - 1
    return row, column + end - start
