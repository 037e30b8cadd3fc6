"""The classes of `ptx_ts.ops`, and the generated files."""

import pickle
import random
import runpy
import subprocess
import sys

import pytest
from instances import forms, instance
from probes import source

import ptx_ts
from ptx_ts import isa, ops
from ptx_ts.isa import fields
from support import ROOT, case_files, corpus_files, needs_corpus

USAGE = """
from typing import assert_type
import ptx_ts
from ptx_ts import ops

def look(inst: ptx_ts.Instruction) -> bool:
    match inst:
        case ops.Ld(space=".global", vec=".v4", a=ptx_ts.Address() as address):
            assert_type(address, ptx_ts.Address)
        case ops.Tld4():
            assert_type(inst.geom, ops.Geom)
            return inst.comp == ".r" and inst.p is None
        case ops.Rsqrt():
            assert_type(inst.ftz, bool)
            assert_type(inst.replace(ftz=True), ops.Rsqrt)
            inst.ftz = True  # type: ignore[misc]
    return False

ops.Add(type=".s32", d="%r1", a=ptx_ts.Name("%r2"), b=1, guard="%p")
ops.Add(type=ops.Type.S32, d="%r1", a="%r2", b=1, wide=True)  # type: ignore[call-arg]
"""


def test_generated_files_are_current():
    generated = runpy.run_path(str(ROOT / "scripts" / "generate.py"))["generated_files"]()
    stale = [path.name for path, text in generated.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run `python scripts/generate.py`"


def test_names_do_not_clash():
    names = dir(ops)
    assert len(names) == len(set(names))
    for entry in isa.entries():
        family = [entry, *([isa.find_entry(entry.extends)] if entry.extends else [])]
        slots = {name for each in family for name in fields.slot_fields(each)}
        operands = {name for each in family for name in fields.operand_fields(each)}
        assert not slots & operands, entry.name
        assert not {*map(fields.field_name, slots | operands)} & {*dir(ptx_ts.Instruction)}, entry.name
    for name, values in ops.ENUM_VALUES.items():
        assert sorted(getattr(ops, name)) == values.split()


def test_every_form_lifts_to_its_class_and_is_rebuilt_from_its_fields():
    rng = random.Random(0)
    for form in forms():
        entry = form.instruction
        parsed = ptx_ts.parse_instruction(source(instance(form, rng, tries=3000))[1])
        assert type(parsed) is getattr(ops, entry.class_name)
        slots = fields.slot_fields(entry)
        named = {
            name: getattr(parsed, name)
            for name in map(fields.field_name, [*slots, *fields.operand_fields(entry)])
        }
        if any(problem.code == "removed-feature" for problem in isa.judge(parsed.mnemonic, None)):
            with pytest.raises(ValueError, match="is refused from"):  # old files have it; new code may not
                type(parsed)(**named)
            continue
        rebuilt = type(parsed)(**named)
        assert rebuilt.operands == parsed.operands
        assert {name: getattr(rebuilt, name) for name in named} == named


def without_a_form(rows):
    untyped = {}
    for row in rows:
        for each in ptx_ts.parse_file(row["file"]).instructions():
            if each.form is None or type(each) is ptx_ts.Instruction:
                untyped[each.mnemonic.text] = row["path"]
    return untyped


def test_every_instruction_of_the_valid_cases_has_a_class_and_a_form():
    assert without_a_form(case_files("valid")) == {}


@needs_corpus
def test_every_instruction_that_ptxas_accepts_in_the_corpus_has_a_class_and_a_form():
    assert without_a_form(corpus_files("ok")) == {}


@pytest.mark.parametrize(
    ("text", "cls", "expected"),
    [
        ("bfind.shiftamt.u32 a, b;", "Bfind", {"shiftamt": True, "type": ".u32"}),
        ("rsqrt.approx.f32 a, b;", "Rsqrt", {"ftz": False}),
        (
            "tld4.r.2d.v4.f32.f32 {a, b, c, d}, [t, {x, y}];",
            "Tld4",
            {"comp": ".r", "geom": ".2d", "p": None, "e": None, "f": None},
        ),
        ("max.f32 a, b, c;", "Max", {"c": None}),
        ("max.f32 a, b, c, d;", "Max", {"c": ptx_ts.Name("d")}),
        ("ld.global.nc.v2.f32 {a, b}, [p];", "Ld", {"space": ".global", "vec": ".v2", "nc": True}),
        ("add.cc.u32 a, b, c;", "Add", {"cc": True, "rnd": None}),
        ("fence.proxy.async;", "Fence", {}),
        ("tcgen05.wait::ld.sync.aligned;", "Tcgen05WaitLd", {}),
    ],
)
def test_fields(text, cls, expected):
    parsed = ptx_ts.parse_instruction(text)
    assert isinstance(parsed, getattr(ops, cls))
    assert {name: getattr(parsed, name) for name in expected} == expected


def test_slots_are_string_enums_and_everything_pickles_by_name():
    space = ptx_ts.parse_instruction("ld.shared::cta.f32 a, [b];").space
    assert space is ops.Space.SHARED_CTA
    assert f"ld{space}" == "ld.shared::cta"
    code = "import pickle, sys; print(*pickle.load(sys.stdin.buffer))"
    output = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps([ops.Mma, space]))
    assert output.strip() == b"<class 'ptx_ts.ops.Mma'> .shared::cta"


def test_classes_are_built_on_first_use():
    code = "from ptx_ts import ops; ops.Ldu; print(*(n for n in ('Ld', 'Ldu', 'Type') if n in vars(ops)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "Ldu\n"
    with pytest.raises(AttributeError):
        _ = ops.Ldd


def test_mypy_sees_every_field(tmp_path):
    (tmp_path / "usage.py").write_text(USAGE)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", tmp_path / "usage.py"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
