"""Checking one unit of a module, given what the units before it established."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from ...ast import directives as d
from ...ast.declarations import VariableDeclaration
from ...ast.instruction import Instruction
from ...ast.node import Statement
from ...ast.structure import Block, Error, FunctionPrototype
from .context import Context, Header
from .findings import Finding, Place
from .header import check_order
from .names import UNKNOWN
from .undeclared import report_undeclared, words_in
from .walk import check_block, check_statement

Unit = tuple[Statement, ...]
"""One top-level statement; or broken text and statements of a body that stand outside one, together."""

_BODY_ONLY = (
    Instruction, Block, d.Label, d.Loc, d.LocIntermediate, d.BranchTargets, d.CallTargets, d.CallPrototype,
)  # fmt: skip


class Result(Struct, frozen=True, eq=False):
    """What checking a unit gave. It holds no statements, and its places count from the unit's start."""

    reads: dict[Hashable, Any]
    """The facts that it depends on: the header, and the meanings of the module's names that it looked up."""
    writes: dict[Hashable, Any]
    """The facts that it establishes for the units after it."""
    findings: list[Finding]
    offers: set[Hashable]
    """What cancels findings of any unit. See `Finding.unless`."""
    positions: set[tuple[int, int, int]]
    """Those of its `.loc` directives."""
    declared: dict[str, Place]
    broken: list[tuple[Place | None, str]]
    """The place and text of each syntax error's remains."""

    def holds(self, facts: dict[Hashable, Any]) -> bool:
        """Whether checking the same unit after these facts would give the same."""
        return list(map(facts.get, self.reads)) == list(self.reads.values())


def _continues_a_body(statement: Statement) -> bool:
    if isinstance(statement, VariableDeclaration):
        return all(each.space in (".reg", ".param", ".local") for each in statement.variables)
    return isinstance(statement, (Error, d.Pragma, *_BODY_ONLY))


def units(statements: Iterable[Statement]) -> Iterator[Unit]:
    """Group the top-level statements of a module. Without mistakes, each is a unit of its own."""
    run: list[Statement] = []
    for statement in statements:
        if len(run) == 1 and isinstance(run[0], FunctionPrototype):
            # A prototype needs no `;`, so the start of a broken header reads as one.
            joins = isinstance(statement, Error) and not (run[0].origin and run[0].origin.text.endswith(";"))
        else:
            joins = _continues_a_body(statement)
        if run and not joins:
            yield tuple(run)
            run = []
        if run or isinstance(statement, (Error, FunctionPrototype, *_BODY_ONLY)):
            run.append(statement)
        else:
            yield (statement,)
    if run:
        yield tuple(run)


def check_unit(unit: Unit, facts: dict[Hashable, Any], forced: Header) -> tuple[Result, Context]:
    """Check a unit after `facts`, which stay as they are."""
    first = unit[0]
    context = Context(first, facts, forced)
    check_order(first, context)
    if len(unit) == 1 and not isinstance(first, _BODY_ONLY):
        check_statement(first, context)
    else:
        _check_loose(unit, context)
    if context.undeclared:
        report_undeclared(unit, context)
    for _, text in context.broken if isinstance(first, Error | FunctionPrototype) else ():
        words = words_in(text)
        context.offers.update(("word", word.rstrip("0123456789")) for word in words)
        context.offers.update(("defined", word) for word in words)
    declared = {
        key: place
        for key, (statement, _) in context.module.declarations.items()
        if (place := context.locator.place(statement))
    }
    found = context.facts
    result = Result(
        found.reads,
        found.writes,
        context.findings,
        context.offers,
        context.positions,
        declared,
        context.broken,
    )
    return result, context


def _check_loose(unit: Unit, context: Context) -> None:
    """Check as a body what stands outside any function."""
    first = unit[0]
    if isinstance(first, FunctionPrototype):
        context.module.declare(first.name, UNKNOWN, first, ("name",))
        context.offers.add(("defined", first.name))
        context.broken.append((None, str(first)))
        unit = unit[1:]
    errors = [each.text for each in unit if isinstance(each, Error)]
    if not errors:
        what = "a block" if isinstance(first, Block) else "this statement"
        advice = "put it in the body of an .entry or a .func"
        at = ("={",) if isinstance(first, Block) else ()
        context.report("misplaced", f"{what} cannot stand outside a function", first, at, advice)
    check_block(unit, context)
    if not isinstance(first, FunctionPrototype) and not any(
        ".entry" in each or ".func" in each for each in errors
    ):
        context.undeclared.clear()  # their declarations may be in the function that ended too early
