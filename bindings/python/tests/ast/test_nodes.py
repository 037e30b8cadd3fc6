"""What a parsed module shows."""

import pickle

import pytest
from spellings import PRELUDE

import ptx_ts
from ptx_ts import ops
from support import EXAMPLES, ptxas

GEMM = ptx_ts.parse_file(EXAMPLES / "gemm.ptx")


def test_the_module():
    module = ptx_ts.parse(PRELUDE.replace("sm_90", "sm_90a, debug") + ".func proto();\n.entry k() {}")
    assert (module.version, module.target, module.target_options) == ((9, 0), "sm_90a", ("debug",))
    assert module.version >= (8, 10)
    assert (module.kernels.names, module.functions.names, module.variables.names) == (
        ["k"],
        ["f", "h"],
        ["g"],
    )
    assert module.functions["h"] is module.functions[1]
    assert module.variables["g"].size == 32


def test_a_fragment_has_no_header():
    fragment = ptx_ts.parse("ret;")
    assert (fragment.version, fragment.target) == (None, None)


def test_instructions_match_by_class_and_field():
    loads = []
    for each in GEMM.instructions():
        match each:
            case ops.Ld(space=".global", vec=".v4", a=ptx_ts.Address(base=base)):
                loads.append(base.name)
    assert loads == ["%rd4"]
    assert ops.Ld.__match_args__ == ("opcode", "modifiers", "operands", "guard")


def test_an_unknown_instruction_is_plain_and_still_rewrites():
    unknown = ptx_ts.parse_instruction("future.x a, [b]")
    assert (type(unknown), unknown.form) == (ptx_ts.Instruction, None)
    assert str(unknown.replace(operands=["c", 1])) == "future.x c, 1;"


def test_nodes_are_immutable_and_equal_by_structure():
    respaced = ptx_ts.parse(ptx_ts.unparse(GEMM, canonical=True))
    assert respaced == GEMM and hash(respaced) == hash(GEMM)
    assert ptx_ts.parse("add.s32 a, b, c;") != ptx_ts.parse("add.s32 a, c, b;")
    for node in set(ptx_ts.walk(GEMM)):
        assert len(repr(node)) < 110
        with pytest.raises(AttributeError):
            setattr(node, node.fields[0], None)


def test_a_pickle_keeps_the_text_and_the_places():
    copy = pickle.loads(pickle.dumps(GEMM))
    assert copy == GEMM and ptx_ts.unparse(copy) == ptx_ts.unparse(GEMM)
    assert [(i.span, i.loc) for i in copy.instructions()] == [(i.span, i.loc) for i in GEMM.instructions()]


def test_spans_count_bytes_and_characters():
    (load,) = ptx_ts.parse("\ufeff\r\n/* é */ ld.u32 a,\r\n [p];").instructions()
    assert load.span == (14, 30, 2, 9, 3, 6)
    assert [span[2:] for span in load.operand_spans] == [(2, 16, 2, 17), (3, 2, 3, 5)]
    assert load.replace(d="b").span is None


def test_loc_follows_the_chain_of_inlining():
    module = ptx_ts.parse("""
        .entry k() {
          .loc 1 10 1
          .loc 2 20 2, function_name f, inlined_at 1 10 1
          .loc 2 30 3, function_name g, inlined_at 2 20 2
          ret;
        }
        .entry next() { ret; }
        .file 1 "a.cu"
        .file 2 "b.h"
    """)
    first, second = (each.loc for each in module.instructions())
    chain = first, first.inlined_at, first.inlined_at.inlined_at
    assert ([*map(str, chain)], second) == (["b.h:30:3", "b.h:20:2", "a.cu:10:1"], None)


@pytest.mark.parametrize(
    ("text", "value"),
    [("0f3F800000", 1.0), ("0dC000000000000000", -2.0), ("017", 15), ("0b11U", 3), (".5", 0.5)],
)
def test_a_literal_keeps_its_spelling_and_gives_its_value(text, value):
    literal = ptx_ts.parse_operand(text)
    assert (str(literal), literal.value) == (text, value)


EXPRESSIONS = [
    "1 + 2 * 3 << 4", "-7 / 2", "-7 % 2", "7 % -2", "(-8 % 3) - 9 < 0", "-1 >> 1", "-1U >> 1", "~0 >> 1",
    "(.s64)~0 >> 1", "-1 < 1U", "!5 - 1 < 0", "1 << 65", "(1 ? -1 : 1U) >> 1", "0xFFFFFFFFFFFFFFFF / 2",
    "1 | 2 ^ 3 & 4", "1.5 > 1.0", "WARP_SZ - 33", "(-1 & -1) >> 1", "(2 && 3) - 2 < 0",
]  # fmt: skip


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_an_expression_has_the_value_that_ptxas_gives_it(text):
    marker = 0x1122334455667788
    module = f".version 8.0\n.target sm_80\n.visible .global .u64 v[] = {{{marker}, {text}}};"
    cubin = ptxas(module, "-arch=sm_80").cubin
    stored = cubin.partition(marker.to_bytes(8, "little"))[2][:8]
    assert (ptx_ts.parse_operand(text).value % 2**64).to_bytes(8, "little") == stored


def test_tokens():
    found = list(ptx_ts.tokens("@p ld.global.u32 a, [b+4]; // c"))
    assert " ".join(each.kind for each in found if each.kind != "punctuation") == (
        "identifier opcode state_space type identifier identifier integer comment"
    )
    assert found[2].span.column == 4
    for node in set(ptx_ts.walk(GEMM)):
        assert "error" not in {each.kind for each in ptx_ts.tokens(node)}
        assert "".join(each.text for each in ptx_ts.tokens(node)).split() != []


@pytest.mark.parametrize(
    ("function", "text"), [(ptx_ts.parse_instruction, "ret; ret;"), (ptx_ts.parse_operand, "a, b")]
)
def test_the_entry_points_take_one_thing(function, text):
    with pytest.raises(ValueError):
        function(text)


def test_parse_file_refuses_a_listing_and_names_the_way(tmp_path):
    (tmp_path / "dump").write_text("\nFatbin ptx code:\n================\narch = sm_90\n\n" + PRELUDE)
    with pytest.raises(ptx_ts.InputError, match="modules"):
        ptx_ts.parse_file(tmp_path / "dump")
    assert [each.label for each in ptx_ts.modules(tmp_path / "dump")] == ["sm_90"]


def test_every_public_name_loads():
    assert all(getattr(ptx_ts, name) is not None for name in ptx_ts.__all__)
