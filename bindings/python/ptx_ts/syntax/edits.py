"""Text that changes, and its syntax tree, kept current by incremental parsing."""

from .parser import parse_tree


class Document:
    """`tree` is always the tree of `data`."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.tree = parse_tree(data)

    def edit(self, start: int, end: int, replacement: bytes) -> None:
        """Put `replacement` in place of the bytes from `start` to `end`."""
        data = b"".join((self.data[:start], replacement, self.data[end:]))
        first = _advance((0, 0), self.data, 0, start)
        old_tree = self.tree.copy()
        old_tree.edit(
            start,
            end,
            start + len(replacement),
            first,
            _advance(first, self.data, start, end),
            _advance(first, replacement, 0, len(replacement)),
        )
        self.tree = parse_tree(data, old_tree)
        self.data = data


def _advance(point: tuple[int, int], data: bytes, start: int, end: int) -> tuple[int, int]:
    """The row and column that follow `data[start:end]`, if that starts at `point`."""
    row, column = point
    if rows := data.count(b"\n", start, end):
        return row + rows, end - data.rfind(b"\n", start, end) - 1
    return row, column + end - start
