"""The table is whole and keeps to its notation."""

import ast
import keyword
from collections import defaultdict
from pathlib import Path

import pytest
from instances import forms
from probes import Probe, ptxas_verdicts

from ptx_ts import isa
from ptx_ts.isa.explanation import explain
from ptx_ts.isa.expressions import _FUNCTIONS, _OPERAND_FUNCTIONS, expression
from ptx_ts.isa.operands import declarations, parse_declaration
from ptx_ts.isa.text import lines, sources
from support import ROOT, ptxas

MANUAL_INDEX = Path(__file__).with_name("manual_index.txt").read_text().split()
SYNTAX = (
    ast.Expression, ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Call, ast.Name,
    ast.Constant, ast.Tuple, ast.Dict, ast.Subscript, ast.Load, ast.boolop, ast.operator, ast.unaryop,
    ast.cmpop,
)  # fmt: skip

BUILT_IN = {*_FUNCTIONS, *_OPERAND_FUNCTIONS, "name", "texmode_independent", "M", "N", "K"}


def test_no_instruction_of_the_manual_is_missing():
    assert len(MANUAL_INDEX) > 190
    for name in MANUAL_INDEX:
        assert explain(name), name


def test_every_instruction_has_a_summary_a_link_and_a_documented_category():
    notation = (ROOT / "docs" / "instruction-table.md").read_text()
    categories = next(line for line in notation.splitlines() if line.startswith("| `category"))
    for entry in isa.entries():
        assert entry.summary.endswith("."), entry.name
        assert not entry.extends or isa.find_entry(entry.extends)
    for form in forms():
        assert "#" in form.link, form
        assert f"`{form.category}`" in categories, form


def test_synonyms_name_an_instruction_and_are_none_themselves():
    for name, _, others in (line.partition(": ") for line in lines(sources()["synonyms"])):
        assert isa.forms_with(name.split(".")[0], isa.lookup_text(name).modifiers), name
        assert not {*others.split()} & {*isa.opcodes()}


def expressions_of(form):
    declared = [each for part in form.parts for each in declarations(form.scope, part.name)]
    declared += [parse_declaration(part.type) for part in form.parts if part.type]
    texts = [text for each in declared for text in (each.type, each.length, each.present, each.when) if text]
    texts += [rule.broken.expression.text for rule in form.scope.rules]
    texts += [gate.condition.expression.text for gate in form.scope.gates if gate.condition]
    return texts + [
        t for scope in form.scope.chain for key, t in scope.definitions.items() if key.startswith("let ")
    ]


def test_expressions_keep_to_the_subset_and_name_what_exists():
    known = defaultdict(set)
    for form in forms():
        known[form.family] |= {slot.name for slot in form.slots} | {part.name for part in form.parts}
    for family, text, scope in {(f.family, text, f.scope) for f in forms() for text in expressions_of(f)}:
        compiled = expression(text)
        assert all(isinstance(node, SYNTAX) for node in ast.walk(ast.parse(compiled.python, mode="eval"))), (
            text
        )
        strangers = (
            {name for name in compiled.names if not scope.find(f"let {name}")} - known[family] - BUILT_IN
        )
        assert not strangers, f"{family}.isa: `{text}`"


def test_one_name_is_one_kind_of_thing():
    kinds = defaultdict(dict)
    for form in forms():
        names = [slot.name for slot in form.slots] + [part.name for part in form.parts]
        assert len(names) == len(set(names)), form
        for slot in form.slots:
            kinds[slot.name]["flag" if slot.flag else "slot"] = form
        for name in names:
            assert name.islower() and (name.isidentifier() or keyword.iskeyword(name)), (name, form)
    assert {name: found for name, found in kinds.items() if len(found) > 1} == {}


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ({".cta", ".gpu", ".sys"}, {"scope"}),
        ({".relaxed", ".acquire", ".release", ".acq_rel"}, {"sem"}),
        ({".rn", ".rz", ".rni"}, {"rnd"}),
        ({".v2", ".v4", ".v8"}, {"vec"}),
        ({".global", ".shared", ".shared::cta", ".local"}, {"space", "dst_space", "src_space"}),
        ({".L2::cache_hint"}, {"cache_hint"}),
        ({".m16n8k16", ".m64n8k16", ".m8n8"}, {"shape"}),
    ],
)
def test_one_concept_has_one_name(values, names):
    others = {(slot.name, form) for form in forms() for slot in form.slots if values & {*slot.documented}}
    assert {(name, form) for name, form in others if name not in names} == set()


def test_the_versions_are_those_of_ptxas():
    assert ptxas("", "--list-version").stdout.split() == [isa.version_text(each) for each in isa.versions()]


def test_each_target_starts_at_the_version_that_the_table_gives():
    def accepted(version, target):
        return ptxas_verdicts([Probe("ret", (), version, target)]) != {}

    for name, target in isa.targets().items():
        earlier = [version for version in isa.versions() if version < target.since]
        assert accepted(target.since, name), name
        assert not earlier or not accepted(earlier[-1], name), name


def test_special_registers_have_the_type_and_requirements_that_ptxas_wants():
    probes = [
        Probe(f"mov{type_}", (isa.Arg("register", type_), source), version, target)
        for name, register in isa.special_registers().items()
        if not name.startswith("%percta")  # these need a directive on the kernel too
        for source in [isa.Arg("special", name=name, suffix=".x" if register.length else None)]
        for type_ in (".pred", ".u16", ".u32", ".u64", ".f32")
        for version, target in [((1, 2), "sm_10"), ((3, 0), "sm_20"), ((7, 5), "sm_80"), ((9, 5), "sm_100")]
    ]
    assert [
        str(p) for p, verdict in ptxas_verdicts(probes).items() if bool(verdict) != bool(p.problems())
    ] == []
