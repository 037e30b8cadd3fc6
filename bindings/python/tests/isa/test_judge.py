"""The engine's answers, as its users see them."""

import random
import subprocess
import sys

import pytest
from instances import forms, instance
from mutations import MUTATIONS

from ptx_ts import isa
from ptx_ts.isa import UNKNOWN, Arg

R, RD, F, P = (Arg("register", type_) for type_ in (".b32", ".b64", ".f32", ".pred"))
AT = Arg("address", items=(RD,))


def integer(value):
    return Arg("integer", value=value)


def vector(*items):
    return Arg("vector", items=items)


def problems(text, args=None, version=None, target=None):
    return isa.judge(isa.lookup_text(text), args, version, target)


def test_a_wrong_register_is_named_with_two_ways_out():
    (problem,) = problems("add.s32", (R, R, RD))
    assert problem.message == "operand b of add.s32 must be a 32-bit integer, but {operand} is .b64"
    assert problem.help == "narrow it with cvt.u32.u64, or use add.s64"
    assert (problem.code, problem.operand) == ("operand-type", 2)


@pytest.mark.parametrize(
    ("text", "code", "fixed"),
    [
        ("addd.s32", "unknown-opcode", "add.s32"),
        ("mod.u32", "unknown-opcode", "rem.u32"),
        ("cp.asnyc.wait_all", "unknown-opcode", "cp.async.wait_all"),
        ("ld.gloabl.f32", "unknown-modifier", "ld.global.f32"),
        ("and.u32", "unknown-modifier", "and.b32"),
        ("mul.s32", "missing-modifier", "mul.lo.s32"),
        ("fma.f32", "missing-modifier", "fma.rn.f32"),
        ("cvt.f32.s32", "missing-modifier", "cvt.rn.f32.s32"),
        ("cvt.f16.f32", "missing-modifier", "cvt.rn.f16.f32"),
        ("cvt.rn.s32.f32", "conflicting-modifiers", "cvt.rni.s32.f32"),
        ("mul.s32.lo", "modifier-order", "mul.lo.s32"),
        ("add.rn.rz.f32", "conflicting-modifiers", "add.rn.f32"),
        ("add.ftz.f64", "conflicting-modifiers", "add.f64"),
        ("add.ftz.ftz.f32", "duplicate-modifier", "add.ftz.f32"),
    ],
)
def test_a_wrong_mnemonic_has_one_problem_and_a_fix(text, code, fixed):
    mnemonic = isa.lookup_text(text)
    (problem,) = problems(text)
    modifiers = list(mnemonic.modifiers)
    if problem.modifier is not None:
        modifiers[problem.modifier] = problem.replacement
    assert problem.code == code
    assert fixed == (
        problem.replacement if problem.modifier is None else mnemonic.opcode + "".join(modifiers)
    )


@pytest.mark.parametrize(
    ("text", "args", "code", "place"),
    [
        ("add.s32", (R, R), "operand-count", (None, None)),
        ("add.s32", (R, R, R, R), "operand-count", (3, None)),
        ("add.s32", (RD, RD, RD), "operand-type", (0, None)),
        ("add.f32", (F, F, integer(1)), "operand-type", (2, None)),
        ("add.s32", (integer(1), R, R), "operand-kind", (0, None)),
        ("ld.v4.f32", (vector(F, F), AT), "vector-length", (0, None)),
        ("ld.v2.f32", (vector(F, Arg("register", ".u16")), AT), "operand-type", (0, 1)),
        (
            "ld.global.f32",
            (F, Arg("address", items=(Arg("variable", ".f32", space=".shared"),))),
            "state-space",
            (1, None),
        ),
        ("bar.sync", (integer(16),), "immediate-range", (0, None)),
        ("setp.eq.s32", (Arg("pair", items=(P, R)), R, R), "operand-type", (0, 1)),
    ],
)
def test_a_wrong_operand_has_one_problem_at_its_place(text, args, code, place):
    (problem,) = problems(text, args)
    assert (problem.code, (problem.operand, problem.element)) == (code, place)


def blurred(arg, rng):
    """An operand with some of it unknown, as in inline asm."""
    if rng.random() < 0.3:
        return arg._replace(value=None) if arg.kind == "integer" and rng.random() < 0.5 else UNKNOWN
    return arg._replace(items=tuple(blurred(item, rng) for item in arg.items))


def test_what_is_unknown_never_makes_a_valid_instruction_wrong():
    rng = random.Random(0)
    for form in forms() * 3:
        probe = instance(form, rng, tries=3000)
        vague = probe._replace(args=tuple(blurred(arg, rng) for arg in probe.args))
        assert isa.judge(isa.lookup_text(vague.mnemonic), vague.args, vague.version, vague.target) == (), (
            probe
        )


def test_any_instruction_gets_a_verdict_that_points_into_it():
    rng = random.Random(0)
    for form in forms() * 6:
        probe = instance(form, rng, tries=3000)
        for mutate in rng.choices(list(MUTATIONS.values()), k=2):
            probe = mutate(probe, rng)
        mnemonic = isa.lookup_text(probe.mnemonic)
        args = tuple(blurred(arg, rng) if rng.random() < 0.2 else arg for arg in probe.args)
        for problem in isa.judge(mnemonic, args, probe.version, probe.target):
            assert "None" not in problem.message + problem.help
            assert problem.modifier is None or problem.modifier < len(mnemonic.modifiers)
            assert problem.operand is None or problem.operand < len(args)
            assert problem.element is None or problem.element < len(args[problem.operand].items)


def test_header_problems_say_what_the_file_has_and_what_it_needs():
    (problem,) = problems("wgmma.fence.sync.aligned", (), (8, 7), "sm_100a")
    assert problem.message == "wgmma.fence.sync.aligned needs sm_90a, but the target is sm_100a"
    (problem,) = problems("elect.sync", None, (7, 8), "sm_90")
    assert problem.message == "elect.sync needs PTX ISA 8.0, but the file has .version 7.8"
    (problem,) = problems("shfl.up.b32", (R, R, R, R), (8, 0), "sm_80")
    assert (problem.code, problem.help[:13]) == ("removed-feature", "use shfl.sync")
    assert problems("shfl.up.b32", (R, R, R, R), (8, 0), "sm_60") == ()


def test_fused_modifiers_are_counted():
    texts = ("mul.lo.s32", "cp.async.wait_all", "add.s32", "frob.x")
    assert [isa.lookup_text(text).fused for text in texts] == [1, 2, 0, 0]


@pytest.mark.parametrize(
    ("text", "args", "meant"),
    [
        ("ld.global.f32", (vector(F, F), AT), "ld.global.v2.f32"),
        ("ld.global.v4.f32", (F, AT), "ld.global.f32"),
        ("ld.global.f32", (F, AT, RD), "ld.global.L2::cache_hint.f32"),
        (
            "ld.global.f32",
            (F, Arg("address", items=(Arg("variable", ".f32", space=".shared"),))),
            "ld.shared.f32",
        ),
        ("add", (RD, RD, RD), "add.u64"),
    ],
)
def test_the_help_names_the_mnemonic_that_takes_these_operands(text, args, meant):
    assert problems(text, args)[0].help.endswith(meant)


def test_requirements_include_those_of_special_registers():
    needed = isa.requirements(isa.lookup_text("mov.u32"), (R, Arg("special", name="%cluster_ctarank")))
    assert isa.lowest_version(needed) == (7, 8)
    assert isa.targets_meeting(needed)[0] == "sm_90"


@pytest.mark.parametrize(
    ("text", "shapes", "names"),
    [
        ("call.uni", ("(", "", "("), "results func args"),
        ("call.uni", ("", "(", ""), "func args prototype"),
        ("setp.lt.and.s32", ("|", "", "", ""), "p q a b c"),
        ("tex.2d.v4.f32.f32", ("{", "[3", ""), "d a b c f"),
        ("tex.2d.v4.f32.f32", ("|", "[2", "{"), "d p a c e"),
    ],
)
def test_shapes_choose_the_operands_names(text, shapes, names):
    assert [operand.name for operand in isa.lookup_text(text).select(shapes).operands] == names.split()


def test_spell_orders_modifiers_and_fills_in_the_inevitable():
    assert (
        isa.spell("cvt", {"atype": ".f32", "dtype": ".f16", "rnd": ".rn", "ftz": False}).text
        == "cvt.rn.f16.f32"
    )
    assert isa.spell("elect", {}).text == "elect.sync"
    assert isa.spell("add", {"type": ".u32"}).text == "add.u32"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"type": ".s32", "ftz": True}, r"\.ftz does not go with"),
        ({"type": ".f33"}, "cannot be '.f33'"),
        ({"typ": ".f32"}, "did you mean type"),
        ({}, "needs"),
    ],
)
def test_spell_refuses_what_no_form_has(values, words):
    with pytest.raises(ValueError, match=words):
        isa.spell("add", values)


def test_completion_offers_only_what_can_be_valid():
    assert list(isa.next_modifiers("cp", ())) == [".async", ".reduce"]
    after = isa.next_modifiers("add", (".ftz",), (8, 0), "sm_80")
    assert {".rn", ".f32", ".f16"} <= after.keys()
    assert not {".ftz", ".f64", ".s32", ".f32x2"} & after.keys()
    assert ".lo" not in isa.next_modifiers("mul", (".s32",))
    names = {entry.name for entry in isa.available_entries((8, 7), "sm_90a")}
    assert "wgmma.mma_async" in names
    assert not {"tcgen05.mma", "clmad"} & names


def test_completion_leads_to_every_documented_form():
    rng = random.Random(0)
    for form in rng.sample([form for form in forms() if form.documented], 150):
        probe = instance(form, rng, tries=3000)
        opcode, modifiers = form.instruction.opcode, isa.lookup_text(probe.mnemonic).modifiers
        if modifiers and form in isa.forms_with(opcode, modifiers):
            at = rng.randrange(len(modifiers))
            assert modifiers[at] in isa.next_modifiers(opcode, modifiers[:at], probe.version, probe.target), (
                probe
            )


def test_a_lookup_reads_only_its_own_instruction():
    code = """
from ptx_ts import isa
isa.lookup("mbarrier", (".init", ".b64"))
for names in isa.blocks.blocks().values():
    print(*(name for name, blocks in names.items() if any("contents" in vars(block) for block in blocks)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["mbarrier.init"]
