"""A damaged statement costs itself and at most its neighbours, and gets one message that helps."""

import re

import pytest

import ptx_ts
from support import EXAMPLES, ROOT

TWO_KERNELS = (EXAMPLES / "gemm.ptx").read_text() + ".entry second()\n{\n\tret;\n}\n"
LINES = TWO_KERNELS.split("\n")
DAMAGE = {
    "no semicolon": lambda line: line.replace(";", ""),
    "no comma": lambda line: line.replace(",", "", 1),
    "no bracket": lambda line: line.replace("]", ""),
    "no brace": lambda line: line.replace("}", "", 1),
    "stray bracket": lambda line: line.replace(",", ", [", 1),
    "stray brace": lambda line: line.replace(",", ", {", 1),
    "stray block": lambda line: "\t{" + line,
    "stray quote": lambda line: line.replace(",", ', "', 1),
    "half typed": lambda line: line[: len(line) // 2],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_stays_local(damage):
    whole = list(ptx_ts.parse(TWO_KERNELS).instructions())
    tried = 0
    for index in (each.span.line - 1 for each in whole[:-3]):
        text = "\n".join([*LINES[:index], damage(LINES[index]), *LINES[index + 1 :]])
        if text == TWO_KERNELS:
            continue
        tried += 1
        module = ptx_ts.parse(text, tolerant=True)
        assert len(module.kernels) == 2, LINES[index]
        assert len(list(module.kernels[0].instructions())) >= len(whole) - 1 - 3, LINES[index]
        assert ptx_ts.unparse(module) == text
    assert tried


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("add.s32 %r1, %r2, %r3", 22, "missing `;`"),
        ("add.s32 %r1, %r2 %r3;", 17, "missing `,`"),
        ("ld.u32 %r1, [%rd1;", 18, "missing `]`"),
        ("ld.u32 %r1, [%rd1-4];", 18, "an offset can only be added to a name"),
        ("ld.v2.u32 {%r1, %r2, [%rd1];", 22, "expected a name or a constant, found `[`"),
        ("add.s32 %r1, %r2, 1,;", 20, "trailing `,`"),
        ("mov.u32 %r1, 1u;", 15, "the unsigned suffix is a capital `U`"),
        ("mov.f32 %f1, 1.0f;", 17, "PTX literals take no `f` suffix"),
        ("# comment", 1, "`#` does not start a comment in PTX"),
        ("\x1b[0m", 1, "this is a terminal's colour code"),
        (".loc 1 2 3;", 11, "this directive takes no `;`"),
        ('.pragma "nounroll;', 9, "this string is never closed"),
        ("mov.u32 %r1, “1”;", 14, "`“` is not ASCII"),
    ],
)
def test_one_mistake_gives_one_message(line, column, message):
    with pytest.raises(ptx_ts.PtxSyntaxError) as raised:
        ptx_ts.parse(f".entry k()\n{{\nexit;\n{line}\nmov.u32 %r1, 0;\nret;\n}}\n")
    assert [(each.line, each.column, each.message) for each in raised.value.errors] == [(4, column, message)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".entry k()\n.reg .b32 x;\nret;\n}", "missing `{`"),
        (".kernel k() { ret; }", "`.kernel` is not a directive that can start a statement"),
        ("entry k(.param .u32 a) { ret; }", "a directive starts with a dot"),
        ("extern .shared .b32 a[];", "a directive starts with a dot"),
        (".entry k(\n.param .u32 a\n.param .u32 b,\n.param .u32 c\n)\n{\nret;\n}", "missing `,`"),
        (
            ".param .u32 a,\n.param .u32 b,\n.param .u32 c\n)\n{\nret;\n}",
            "expected a name before the end of the line",
        ),
        (".func f(.param .b32 .v2 a);", "`.v2` must stand before the type"),
        ('.file 1 "a.cu\n', "this string is never closed"),
    ],
)
def test_one_mistake_outside_a_body_gives_one_message(text, message):
    with pytest.raises(ptx_ts.PtxSyntaxError) as raised:
        ptx_ts.parse(text)
    assert [each.message for each in raised.value.errors] == [message]


def test_a_file_may_end_anywhere():
    text = (ROOT / "test" / "corpus" / "directives.txt").read_text()
    for example in re.findall(r"=\n\n(.*?)\n\n---", text, re.DOTALL):
        for end in range(len(example)):
            assert ptx_ts.unparse(ptx_ts.parse(example[:end], tolerant=True)) == example[:end]


def test_every_error_is_reported_in_one_pass():
    with pytest.raises(ptx_ts.PtxSyntaxError) as raised:
        ptx_ts.parse("add.s32 a, b c;\nret;\nret;\n" * 300)
    assert [each.line for each in raised.value.errors] == list(range(1, 900, 3))
