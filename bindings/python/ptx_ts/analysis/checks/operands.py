"""What each operand means in a scope."""

from typing import Any

from ... import isa
from ...ast.arguments import to_arg
from ...ast.instruction import Instruction
from ...ast.symbols import names_in
from ...ast.values import Guard, Name
from .constants import constant_fault, has_names, terms
from .context import Context
from .findings import Path
from .names import Meaning, Role, meaning

FAULTY = Meaning(isa.UNKNOWN, "")
"""Of an operand with an undeclared name or a constant that has no value."""


class Meanings(dict[Any, Meaning]):
    """The meanings of operands and guards in the scope at hand, worked out on first use."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __missing__(self, operand: Any) -> Meaning:
        names: list[Any] = []

        def describe(name: str) -> isa.Arg:
            symbol = self._context.resolve(name)
            names.append(symbol)
            if symbol and symbol.arg.space == ".shared":
                self._context.shared[name] = symbol
            return symbol.arg if symbol else isa.UNKNOWN

        if operand is None:
            found = meaning(isa.UNKNOWN, "")
        elif type(operand) is not Name and any(self._fault(*each) for each in terms(operand)):
            found = FAULTY
        else:
            arg = to_arg(operand.predicate if type(operand) is Guard else operand, describe)
            role: Role = names[0].role if names and names[0] else ""
            found = FAULTY if None in names else meaning(arg, role)
        self[operand] = found
        return found

    def _fault(self, term: Any, integer: bool) -> str | None:
        if self._context.outside is None and has_names(term):
            return "a placeholder such as %0 stands for a constant in inline asm only"
        return constant_fault(term, integer)

    def report_faults(self, instruction: Instruction) -> None:
        """Say why its operands are `FAULTY`."""
        context = self._context
        parts: list[tuple[Any, Path]] = [(instruction.guard, ("guard",))]
        parts += [(operand, ("operand", index)) for index, operand in enumerate(instruction.operands)]
        for operand, at in parts:
            if self[operand] is not FAULTY:
                continue
            if fault := next(filter(None, (self._fault(*each) for each in terms(operand))), None):
                context.report("invalid-constant", fault, instruction, at)
                continue
            for name in names_of(operand):
                if name not in context.undeclared and context.resolve(name) is None:
                    context.undeclared[name] = instruction, (*at, f"={name}"), context.scope


def names_of(operand: Any) -> list[str]:
    """The names in an operand or guard, in order."""
    return [operand.name] if type(operand) is Name else list(names_in(operand))
