"""What each operand means in a scope."""

from collections.abc import Hashable
from typing import Any

from ... import isa
from ...ast.arguments import to_arg
from ...ast.instruction import Instruction
from ...ast.symbols import names_in
from ...ast.values import Address, Arguments, Constant, Guard, Name, Operand, Pair, Vector
from .constants import fault_in, terms
from .context import Context
from .findings import Path
from .names import Meaning, meaning, range_key

FAULTY = Meaning(isa.UNKNOWN, "")
"""Of an operand with an undeclared name or a constant that has no value."""


_NO_RANGE = 0, FAULTY
_MAX_PATTERNS = 2**16
_PATTERNS: dict[Hashable, Meaning] = {}
"""The meanings of compound operands, by `Meanings._pattern`."""


class Meanings(dict[Any, Meaning]):
    """The meanings of operands and guards in the scope at hand, worked out on first use."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._in_fragment = context.outside is not None
        self._ranges = context.scope.ranges

    def __missing__(self, operand: Any) -> Meaning:
        kind = type(operand)
        if kind is Name:
            key, number = range_key(operand.name)
            count, found = self._ranges.get(key, _NO_RANGE)
            if number >= count:
                found = self._of_name(operand.name)
        elif kind is Guard:
            found = self[operand.predicate]
        elif (pattern := self._pattern(operand)) is None:
            found = self._compound(operand)
        elif pattern in _PATTERNS:
            found = _PATTERNS[pattern]
        else:
            if len(_PATTERNS) > _MAX_PATTERNS:
                _PATTERNS.clear()
            _PATTERNS[pattern] = found = self._compound(operand)
        self[operand] = found
        return found

    def _of_name(self, name: str) -> Meaning:
        symbol = self._context.resolve(name)
        if symbol is None:
            return FAULTY
        if symbol.arg.space == ".shared":
            self._context.shared[name] = symbol
        return meaning(symbol.arg, symbol.role)

    def _pattern(self, operand: Any) -> Hashable:
        """A common kind of operand with meanings in place of its names, so that it recurs in any scope."""
        kind: type = type(operand)
        if kind is Address and operand.base and not operand.indices:
            return kind, self[operand.base], operand.offset, operand.unified, self._in_fragment
        if kind is Vector or kind is Arguments:
            return kind, *map(self.__getitem__, operand.elements)
        if kind is Pair:
            return kind, self[operand.first], self[operand.second]
        return (operand, self._in_fragment) if isinstance(operand, Constant) else None

    def _compound(self, operand: Operand) -> Meaning:
        parts: list[Meaning] = []

        def describe(name: str) -> isa.Arg:
            parts.append(self[Name(name)])
            return parts[-1].arg

        if self._fault(operand):
            return FAULTY
        arg = to_arg(operand, describe)
        return FAULTY if FAULTY in parts else meaning(arg, parts[0].role if parts else "")

    def _fault(self, operand: Operand) -> str | None:
        return next(filter(None, (fault_in(*each, self._in_fragment) for each in terms(operand))), None)

    def report_faults(self, instruction: Instruction) -> None:
        """Say why its operands are `FAULTY`."""
        context = self._context
        parts: list[tuple[Any, Path]] = [(instruction.guard, ("guard",))]
        parts += [(operand, ("operand", index)) for index, operand in enumerate(instruction.operands)]
        for operand, at in parts:
            if operand is None or self[operand] is not FAULTY:
                continue
            if fault := self._fault(operand):
                context.report("invalid-constant", fault, instruction, at)
                continue
            for name in names_of(operand):
                if name not in context.undeclared and context.resolve(name) is None:
                    context.undeclared[name] = instruction, (*at, f"={name}"), context.scope


def names_of(operand: Any) -> list[str]:
    """The names in an operand or guard, in order."""
    return [operand.name] if type(operand) is Name else list(names_in(operand))
