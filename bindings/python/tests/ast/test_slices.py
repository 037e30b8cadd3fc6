"""Cutting a text into pieces and slices changes nothing that is read from it."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

import ptx_ts
from ptx_ts.syntax import cuts
from ptx_ts.syntax.parser import parse_pieces

FILLER = "mov.u32 " + "a" * 300 + ", {b, c};\n"
BODY = [
    FILLER * 4,
    ".loc 1 2 3\n",
    "L:\n",
    "{\n" + FILLER * 4 + "}\n",
    "/*\n" + "x;\n" * 400 + "*/\n",
    "// {\n",
]
ROWS = [".b8 1\n" * 200, "s:\n", ".b32 s\n", "// row;\n" * 150]


def joined(template, parts):
    return st.lists(st.sampled_from(parts), max_size=6).map(lambda chosen: template.format("".join(chosen)))


TOP_LEVEL = st.one_of(
    joined(".entry k()\n{{\n{}}}\n", BODY),
    joined(".func f(.param .b8 p[%0]) {{\n{}}} .global .u32 g;\n", BODY),
    joined(".entry broken()\n{{\n{}}}\n", [*BODY, "add a b;\n"]),
    joined(".section .debug_info {{\n{}}}\n", ROWS),
    st.just(".metadata_section {\n" + "// ;\n" * 600 + "}\n"),
)


def all_about(text):
    module = ptx_ts.parse(text, tolerant=True)
    statements = [node for node in ptx_ts.walk(module) if isinstance(node, ptx_ts.Statement)]
    return module, [each.span for each in statements], [each.loc for each in module.instructions()]


@settings(max_examples=60)
@given(st.lists(TOP_LEVEL, min_size=1, max_size=3).map("".join))
def test_slices_give_the_same_nodes_spans_and_positions(text):
    with patch.multiple(cuts, SLICE_BYTES=len(text)):
        whole = all_about(text)
    for piece_bytes in (64, len(text)):  # with a thread that parses ahead, and without
        with patch.multiple(cuts, PIECE_BYTES=piece_bytes, SLICE_BYTES=64):
            assert all_about(text) == whole


def test_a_long_body_and_a_long_section_are_sliced():
    text = ".entry k() {\n" + FILLER * 2000 + "}\n.section .s {\n" + ROWS[0] * 400 + "}\n"
    pieces = list(parse_pieces(text.encode(), sliced=True))
    assert {piece.opener for piece in pieces} == {b"", b"{", b".section .s {"}
    assert max(len(piece.data) for piece in pieces) < 2 * cuts.PIECE_BYTES
