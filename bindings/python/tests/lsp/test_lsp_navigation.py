"""Definition, references, highlights, rename and symbols, over stdio."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from session import HEADER, kernel

from support import ptxas

MODULE = (
    HEADER
    + """.global .u32 total;
.global .u64 where = generic(total);
.func (.reg .b32 out) twice(.reg .b32 x);
.entry first(.param .u32 n)
{
  .reg .b32 %r<12>, sum; // é😀 sum
  .reg .pred p;
  .local .u32 depot;
  /* é😀 */ ld.param.u32 %r1, [n];
  add.s32 sum, %r1, %r11;
  { .reg .b32 sum, inner; mov.u32 sum, %r01; }
  { .reg .b32 apart; }
  setp.eq.u32 p, sum, 0;
  @p bra done;
  call (%r1), twice, (sum);
  st.global.u32 [total], %r1;
done:
  ret;
}
.func (.reg .b32 out) twice(.reg .b32 x) { .reg .b32 %r<2>; add.s32 %r1, x, x; mov.b32 out, %r1; }
.section .debug_info { .b64 done
.b64 total
.b64 depot }
"""
)


def on(marked, text=MODULE):
    """The text with the cursor where `marked` has it."""
    assert marked.replace("¦", "") in text
    return text.replace(marked.replace("¦", ""), marked, 1)


@pytest.mark.parametrize(
    ("cursor", "declared"),
    [
        ("add.s32 ¦sum", ".reg .b32 %r<12>, «sum»; // é😀 sum"),
        ("mov.u32 sum¦,", "{ .reg .b32 «sum», inner; mov.u32 sum, %r01; }"),
        ("%r1¦1", ".reg .b32 «%r»<12>, sum; // é😀 sum"),
        ("[¦n]", ".entry first(.param .u32 «n»)"),
        ("bra ¦done", "«done»:"),
        (".b64 ¦done", "«done»:"),
        ("generic(¦total)", ".global .u32 «total»;"),
        ("¦twice, (sum)", ".func (.reg .b32 out) «twice»(.reg .b32 x) {"),
    ],
)
async def test_definition(editor, cursor, declared):
    found = await editor.at(on(cursor).replace("\n", "\r\n"), "definition")
    assert found.uri == editor.uri
    assert editor.marked(found.range)[0].startswith(declared)


@pytest.mark.parametrize(
    "path", ["{folder}/src/my kernel.cu", "src/my kernel.cu", "C:\\build\\src\\my kernel.cu"]
)
@pytest.mark.parametrize(("cursor", "place"), [("¦.loc 2 7", (6, 2)), ("inlined_at 2 ¦4", (3, 0))])
async def test_definition_on_a_loc(editor, path, cursor, place):
    source = editor.folder / "src/my kernel.cu"
    source.parent.mkdir()
    source.touch()
    text = kernel(".loc 2 4 0\n.loc 2 7 3, function_name f, inlined_at 2 4 0")
    text += f'.file 1 "other.cu"\n.file 2 "{path.format(folder=editor.folder)}"\n'
    found = await editor.at(on(cursor, text), "definition")
    assert (found.uri, found.range.start) == (source.as_uri(), types.Position(*place))


async def test_a_missing_source_is_named(editor):
    assert await editor.at(kernel("¦.loc 1 2 3") + '.file 1 "gone.py"', "definition") is None
    assert [each.message for each in editor.client.messages] == ["cannot find gone.py"]


async def test_references_follow_scope(editor):
    found = await editor.at(on("add.s32 ¦sum"), "references", context=types.ReferenceContext(False))
    assert editor.marked(*(each.range for each in found)) == [
        "add.s32 «sum», %r1, %r11;",
        "setp.eq.u32 p, «sum», 0;",
        "call (%r1), twice, («sum»);",
    ]


async def test_highlights_tell_reads_from_writes(editor):
    found = await editor.at(on("sum, ¦%r1,"), "documentHighlight")
    assert [(editor.covered(each.range), types.DocumentHighlightKind(each.kind).name) for each in found] == [
        ("%r", "Text"), ("%r1", "Write"), ("%r1", "Read"), ("%r01", "Read"),
        ("%r1", "Write"), ("%r1", "Read"),
    ]  # fmt: skip


async def test_an_address_is_read_and_both_halves_of_a_pair_are_written(editor):
    body = "setp.eq.u64 %p0|¦%p1, %rd1, 0;\n@%p1 st.global.u64 [%rd1], %rd1;"
    assert [each.kind for each in await editor.at(kernel(body), "documentHighlight")] == [1, 3, 2]
    editor.cursor = editor.text.index("%rd1")
    assert [each.kind for each in await editor.ask("documentHighlight")] == [1, 2, 2, 2]


@pytest.mark.parametrize(
    ("cursor", "new", "count"),
    [
        ("add.s32 ¦sum", "%acc", 4),
        ("add.s32 ¦sum", "apart", 4),
        ("add.s32 ¦sum", "%r12", 4),
        ("add.s32 ¦sum", "where", 4),
        ("mov.u32 ¦sum", "t", 2),
        ("¦%r<12>", "%word", 7),
        ("bra ¦done", "$L_end", 3),
        ("[¦total]", "all", 4),
        (".u32 ¦depot", "stack", 2),
        ("¦twice, (sum)", "double", 3),
        ("[¦n]", "length", 2),
    ],
)
async def test_a_renamed_module_still_assembles(editor, cursor, new, count):
    edits = (await editor.at(on(cursor), "rename", new_name=new)).changes[editor.uri]
    assert len(edits) == count
    assert await editor.apply(edits) == []
    assert ptxas(editor.text.replace("é😀", ""), "-arch=compute_80").stderr == ""


@pytest.mark.parametrize(
    ("text", "new", "reason"),
    [
        (on("sum, ¦%r1,"), "x", "%r1 is one register of %r<12>"),
        (on("add.s32 ¦sum"), "p", "p is already declared on line 10"),
        (on("add.s32 ¦sum"), "n", "n is already declared on line 7"),
        (on("add.s32 ¦sum"), "%r3", "%r<12> is already declared on line 9"),
        (on("add.s32 ¦sum"), "total", "would hide the total of line 4, which line 19 uses"),
        (on("[¦total]"), "sum", "sum is already declared on line 9"),
        (on("[¦total]"), "first", "first is already declared on line 7"),
        (on("sum, ¦inner"), "%r01", "would hide the %r01 of line 9"),
        (on("add.s32 ¦sum"), "%tid", "%tid is a special register"),
        (on("add.s32 ¦sum"), "a b", "'a b' is not a name"),
        (on("add.s32 ¦sum"), "%0", "'%0' is not a name"),
        (on("add.s32 ¦sum"), "inlined_at", "reserved word"),
        (on("¦%r<12>"), "%r2", "cannot end in a digit"),
        (on("¦%r<4>", kernel("")), "%f", "%f<3> is already declared"),
        (on("¦%r<4>", kernel(".reg .b32 v3;")), "v", "v3 is already declared"),
        (kernel("mov.u32 %r1, %¦laneid;"), "x", "%laneid is a special register"),
        (kernel("bra ¦gone;"), "x", "gone is not declared"),
        (kernel("¦case1: t: .branchtargets case<2>;"), "x", "case<2> on line 10 includes case1"),
        (kernel(".reg .b32 ¦t;\nadd.s32 t, t 1;"), "x", "line 11 has a syntax error"),
        (kernel(".reg .b32 ¦t; }\nadd.s32 t, t, 1;"), "x", "line 13 has a syntax error"),
    ],
    ids=lambda value: "text" if "\n" in value else value,
)
async def test_a_rename_is_refused_with_the_reason(editor, text, new, reason):
    with pytest.raises(JsonRpcException) as refusal:
        await editor.at(text, "rename", new_name=new)
    assert reason in refusal.value.message


async def test_a_rename_is_refused_before_the_name_is_typed(editor):
    assert editor.covered(await editor.at(on("bra do¦ne"), "prepareRename")) == "done"
    with pytest.raises(JsonRpcException, match="rename them all at the declaration on line 9"):
        await editor.at(on("sum, ¦%r1,"), "prepareRename")


async def test_symbols(editor):
    await editor.open(MODULE + ".entry _Z1fi(.param .u32 a) { ret; }")
    found = await editor.client.text_document_document_symbol_async(
        types.DocumentSymbolParams(editor.document)
    )
    assert [
        (editor.covered(s.selection_range), s.detail, [c.name for c in s.children or ()]) for s in found
    ] == [
        ("total", ".global .u32", []),
        ("where", ".global .u64", []),
        ("twice", "prototype", []),
        ("first", "kernel", ["depot", "done"]),
        ("twice", "function", []),
        (".debug_info", None, []),
        ("_Z1fi", "f(int)", []),
    ]
