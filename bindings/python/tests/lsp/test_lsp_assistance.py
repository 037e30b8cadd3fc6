"""Hover, completion and signature help, over stdio."""

import pytest
from session import HEADER, kernel

DEVICE = """__device__ void f(int x, float y) {{
  /* é😀 */ int add = x; {}
}}
"""


@pytest.mark.parametrize(
    ("body", "covered", "said"),
    [
        (
            "/* é😀 */ ld.glo¦bal.v2.f32 {%f1, %f2}, [%rd1];",
            "ld.global.v2.f32",
            "d  a vector of 2, each a 32-bit",
        ),
        ("@%p1 ¦tanh.approx.f32 %f1, %f2;", "tanh.approx.f32", "PTX ISA 7.0 and sm_75 or later"),
        ("¦cp.async.bulk.", "cp.async.bulk.", "cp.async.bulk.tensor"),
        ("mov.u32 %r¦1, 0;", "%r1", "```ptx\n.reg .b32 %r<4>\n```"),
        ("add.s32 %r¦1, ", "%r1", ".reg .b32 %r<4>"),
        ("ld.param.u64 %rd1, [da¦ta];", "data", ".param .u64 data"),
        ("mov.u32 %r1, %t¦id.x;", "%tid", ".sreg .v4 .u32 %tid"),
        ("mov.u32 %r1, %tid.¦x;", "%tid", ".sreg .v4 .u32 %tid"),
        ("mov.f32 %f1, 0f3DCC¦CCCD;", "0f3DCCCCCD", "= 0.1\n"),
        ("mov.f32 %f1, 0f7F7F¦FFFF;", "0f7F7FFFFF", "= 3.4028235e+38\n"),
        ("mov.f32 %f1, 0fFF80¦0000;", "0fFF800000", "= -inf\n"),
        ("mov.b64 %rd1, 0d¦4008000000000000;", "0d4008000000000000", "= 3.0\n"),
        ("mov.b32 %r1, 0x¦FF;", "0xFF", "= 255\n"),
        ("call _Z5sax¦pyifPf;", "_Z5saxpyifPf", "saxpy(int, float, float*)"),
    ],
)
async def test_hover(editor, body, covered, said):
    found = await editor.at(kernel(body), "hover")
    assert said in found.contents.value
    assert editor.covered(found.range) == covered


async def test_hover_on_a_function_has_no_body(editor):
    text = kernel("call _Z1¦fi, (%r1);", f"{HEADER}.func _Z1fi(.reg .b32 x) {{ trap; }}\n")
    shown = (await editor.at(text, "hover")).contents.value
    assert ".reg .b32 x" in shown and "f(int)" in shown and "trap" not in shown


async def test_a_users_text_stays_text(editor):
    text = kernel(".l¦oc 1 2 3") + '.file 1 "```[a](b)"\n'
    assert (await editor.at(text, "hover")).contents.value == "````text\n```[a](b):2:3\n````"


@pytest.mark.parametrize(
    "body", ["// a¦dd.s32", "mov.u32 %r1, /* %r¦2 */ 1;", "mov.u32 %r1,¦ 1;", "fl¦y.s32;"]
)
async def test_no_hover(editor, body):
    assert await editor.at(kernel(body), "hover") is None


async def offered(editor, text, name="a.ptx"):
    found = await editor.at(text, "completion", name)
    return {each.label for each in found.items} if found else set()


@pytest.mark.parametrize(
    ("body", "wanted", "unwanted"),
    [
        ("¦", "add ld mma", "wgmma tcgen05 %r1"),
        ("done: @!%p1 a¦", "add", "%p1"),
        ("mov.u32 %r1\na¦", "add", "%r1"),
        ("ld.¦", ".global .f32 .v4", ".shared::cluster .rn add"),
        ("ld.global.v4.¦", ".f32", ".shared .v2 .global"),
        ("ld.shared::¦", ".shared::cta", ".shared::cluster"),
        ("cp.¦", ".async", ".global"),
        ("@¦", "%p0 %p1", "%p2 %r1 add"),
        ("add.s32 ¦", "%r0 %r3", "%r4 %rd1 %f1 %p1 %tid.x data k"),
        ("add.f32 %f1,\n    %¦", "%f1 %r1", "%rd1"),
        ("mov.u32 %r1, %¦", "%r2 %tid.x %laneid", "%tid %clusterid.x %rd1"),
        ("ld.param.u64 %rd1, [¦", "data", "%p1 %f1"),
        ("ld.global.v2.f32 {%f1, ¦", "%f2", "%p1"),
        ("setp.lt.s32 %p0|¦", "%p1", "%r1"),
        ("before:\nbra ¦\n;\nafter:\n{ inner: }", "before after", "inner %r1"),
        ("{ .reg .b32 gone; }\n{ .reg .b32 t;\nmov.b32 ¦\n;\n.reg .b32 later; }", "t %r1", "gone later"),
        (".reg .b32 %x<2000000000>;\nmov.b32 %x1234¦", "%x1234 %x12345", "%x1"),
    ],
)
async def test_completion(editor, body, wanted, unwanted):
    labels = await offered(editor, kernel(body))
    assert set(wanted.split()) <= labels
    assert not set(unwanted.split()) & labels


async def test_completion_follows_the_header(editor):
    assert "wgmma" in await offered(editor, kernel("w¦", HEADER.replace("sm_80", "sm_90a")))
    targets = await offered(editor, ".version 7.0\n.target ¦")
    assert "sm_80" in targets and "sm_90" not in targets


@pytest.mark.parametrize(
    "text",
    [
        kernel("// ld.¦"),
        kernel("/*\nld.¦\n*/"),
        kernel('.pragma "a¦";'),
        kernel("mov.u32 %r1 ¦"),
        HEADER + "a¦",
    ],
)
async def test_no_completion(editor, text):
    assert await offered(editor, text) == set()


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("ld.gl¦o.f32 %f1, [%rd1];", ".global"),
        ("ld.global.f32 %¦, [%rd1];", "%f1"),
        ("l¦.global.f32 %f1, [%rd1];", "ld"),
    ],
)
async def test_a_completion_replaces_its_word(editor, typed, label):
    found = await editor.at(kernel(f"/* é😀 */ {typed}"), "completion")
    await editor.apply([each.text_edit for each in found.items if each.label == label])
    assert editor.text == kernel("/* é😀 */ ld.global.f32 %f1, [%rd1];")


@pytest.mark.parametrize(
    ("body", "label", "active"),
    [
        ("mad.lo.s32 ¦", "mad.lo.s32 d, a, b, c", "d"),
        ("@%p1 mad.lo.s32 %r1, %r2, ¦", "mad.lo.s32 d, a, b, c", "b"),
        ("ld.global.v2.f32 {%f1, ¦", "ld.global.v2.f32 {d}, [a]", "{d}"),
        ("tex.2d.v4.f32.f32 {a, b, c, d}, [t, {x, ¦", "tex.2d.v4.f32.f32 {d}, [a, c]", "[a, c]"),
    ],
)
async def test_signature_help(editor, body, label, active):
    found = await editor.at(kernel(body), "signatureHelp")
    signature = found.signatures[found.active_signature]
    assert signature.label == label
    assert label[slice(*signature.parameters[found.active_parameter].label)] == active


@pytest.mark.parametrize(
    ("statement", "wanted", "unwanted"),
    [
        ('asm("ld.¦");', ".global", "add"),
        ('asm("ld.¦', ".global", "add"),
        ('asm("a¦");', "add", ".global"),
        ('asm("{.reg .b32 t;\\n\\t"\n"mov.u32 %0, %¦;}" : "=r"(x) : "l"(p));', "%0 t %%tid.x", "%1 %tid.x"),
    ],
)
async def test_completion_in_asm(editor, statement, wanted, unwanted):
    labels = await offered(editor, DEVICE.format(statement), "a.cu")
    assert set(wanted.split()) <= labels
    assert not set(unwanted.split()) & labels


@pytest.mark.parametrize(
    ("text", "covered", "said"),
    [
        ("a¦dd.s32 %0, %0, 1;", "add.s32", "32-bit"),
        ("mov.u32 %¦0, 1;", "%0", '"+r"(x)'),
        ("mov.u32 %0, %%la¦neid;", "%%laneid", ".sreg"),
    ],
)
async def test_hover_in_asm(editor, text, covered, said):
    found = await editor.at(DEVICE.format(f'asm("\\n\\t{text}" : "+r"(x));'), "hover", "a.cu")
    assert said in found.contents.value
    assert editor.covered(found.range) == covered


@pytest.mark.parametrize(
    "text",
    [
        DEVICE.format('asm("add.s32 %0, %0, 1;" : "+r"(¦add));'),
        DEVICE.format('asm("trap;"); add.¦s32'),
        DEVICE.format('asm("trap;"); puts("ld.¦global");'),
        DEVICE.format('// asm("ld.¦global.f32 %0, [%1];");'),
        'void host() { asm("mov¦l %eax, %ebx"); }',
    ],
)
async def test_silence_outside_asm(editor, text):
    assert await editor.open(text, "a.cu", "cuda") == []
    for feature in (
        "hover",
        "completion",
        "signatureHelp",
        "definition",
        "documentHighlight",
        "prepareRename",
    ):
        assert await editor.ask(feature) is None
