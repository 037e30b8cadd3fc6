"""Making and changing instructions in code, by the names that the table gives their parts."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from typing import Any

from .. import isa
from .arguments import to_arg
from .instruction import (
    Instruction,
    OperandField,
    Parts,
    SlotField,
    assemble,
    named_operands,
    shape_of,
    slot_values,
)
from .spellings import Identifier, Modifier
from .validation import checked
from .values import Address, Arguments, Guard, Operand, Pair

_WORDS = tuple[str, ...]
_OPERANDS = tuple[Operand, ...]


def build(
    cls: type[Instruction],
    /,
    opcode: str | None = None,
    modifiers: Iterable[str] = (),
    operands: Iterable[Any] = (),
    guard: Any = None,
    **named: Any,
) -> Instruction:
    """`Instruction("add", …)` takes any instruction. `ops.Add(type=…, d=…)` takes those that have a form."""
    guard = guard if guard is None else checked(guard, Guard, "guard")
    if cls._table_name is None:
        if opcode is None or named:
            raise TypeError("Instruction() takes an opcode, modifiers, operands and a guard")
        return assemble(_printable((_mnemonic(opcode, modifiers), _operands(operands), guard)))
    if opcode is not None or modifiers or operands:
        raise TypeError(f"{cls.__name__}() takes its modifiers and operands by name")
    slots, by_name = _sort_fields(cls, named)
    mnemonic = isa.spell(cls._table_name, slots)
    parts = mnemonic, _lay_out(mnemonic, by_name), guard
    _require_sense(parts)
    return assemble(parts)


def changed_parts(instruction: Instruction, changes: dict[str, Any]) -> Parts:
    """The parts of `instruction.replace(**changes)`."""
    mnemonic, operands, guard = old = instruction._parts
    slots, by_name = _sort_fields(
        type(instruction), {k: v for k, v in changes.items() if k not in Instruction.fields}
    )
    if "guard" in changes:
        guard = checked(changes["guard"], Guard | None, "guard")
    if "opcode" in changes or "modifiers" in changes:
        if slots:
            raise TypeError("give either `modifiers` and `opcode`, or modifiers by name")
        mnemonic = _mnemonic(
            changes.get("opcode", mnemonic.opcode), changes.get("modifiers", mnemonic.modifiers)
        )
    elif mnemonic.entry and any(
        (slot_values(instruction).get(k) or None) != (v or None) for k, v in slots.items()
    ):
        mnemonic = isa.spell(mnemonic.entry.name, slot_values(instruction) | slots)
    if "operands" in changes:
        if by_name:
            raise TypeError("give either `operands`, or operands by name")
        operands = _operands(changes["operands"])
    elif by_name:
        operands = _lay_out(mnemonic, named_operands(instruction) | by_name)
    parts = mnemonic, operands, guard
    # What was wrong or unknown before may stay so.
    if _nonsense(parts) and not _nonsense(old):
        _require_sense(parts)
    return _printable(parts)


def _printable(parts: Parts) -> Parts:
    """Outside a call, parentheses would read back as those of an expression."""
    mnemonic, operands, _ = parts
    if Arguments in map(type, operands) and mnemonic.opcode != "call" and mnemonic.opcode in isa.opcodes():
        raise ValueError(f"only a call takes a list of arguments, not {mnemonic.text}")
    return parts


def _mnemonic(opcode: str, modifiers: Iterable[str]) -> isa.Mnemonic:
    return _checked_mnemonic(opcode, checked(modifiers, _WORDS, "modifiers"))


@lru_cache(maxsize=2**12)
def _checked_mnemonic(opcode: str, modifiers: Iterable[str]) -> isa.Mnemonic:
    if isinstance(opcode, str) and "." in opcode:  # "ld.global.f32"
        opcode, *words = opcode.split(".")
        modifiers = [*(f".{word}" for word in words), *modifiers]
    return isa.lookup(
        checked(opcode, Identifier, "opcode"), checked(modifiers, tuple[Modifier, ...], "modifiers")
    )


def _operands(operands: Iterable[Any]) -> tuple[Operand, ...]:
    found: tuple[Operand, ...] = checked(operands, _OPERANDS, "operands")
    return found


def _sort_fields(cls: type[Instruction], named: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Keyword arguments as slots and operands, by the table's names."""
    slots, operands = {}, {}
    for keyword, value in named.items():
        field = getattr(cls, keyword, None)
        if isinstance(field, SlotField):
            slots[field.name] = value
        elif isinstance(field, OperandField):
            operands[field.name] = checked(value, Operand | None, keyword)
        else:
            known = [name for name in dir(cls) if isinstance(getattr(cls, name), SlotField | OperandField)]
            listed = ", ".join([*known, *Instruction.fields])
            raise TypeError(f"{cls.__name__} has no field {keyword}; it has {listed}")
    return slots, operands


def _lay_out(mnemonic: isa.Mnemonic, named: Mapping[str, Any]) -> tuple[Operand, ...]:
    given = {name: operand for name, operand in named.items() if operand is not None}
    signature = isa.signature_with(
        mnemonic, set(given), {name: shape_of(each) for name, each in given.items()}
    )
    operands: list[Operand] = []
    for index, places in groupby(signature.operands, lambda place: place.index):
        first, *others = (given[place.name] for place in places)
        if not others:
            operands.append(first)
        elif signature.shapes[index] == "|":
            operands.append(Pair(first, *others))
        else:
            operands.append(Address(first, indices=tuple(others)))
    return _operands(operands)


def _require_sense(parts: Parts) -> None:
    if message := _nonsense(parts):
        raise ValueError(f"`{assemble(parts)}` makes no sense: {message}")


def _nonsense(parts: Parts) -> str | None:
    """What is wrong with an instruction, whatever its names turn out to be."""
    mnemonic, operands, _ = parts
    args = tuple(to_arg(operand, lambda name: isa.UNKNOWN) for operand in operands)
    return _verdict(mnemonic, args, tuple(map(shape_of, operands)))


@lru_cache(maxsize=4096)
def _verdict(mnemonic: isa.Mnemonic, args: tuple[isa.Arg, ...], shapes: tuple[str, ...]) -> str | None:
    for problem in isa.judge(mnemonic, args):
        return "; ".join(filter(None, (problem.message, problem.help))).replace("{operand}", "the operand")
    # To the judge an unknown name fits anywhere, but no name is an address.
    if signature := mnemonic.select(shapes):
        for place in signature.operands:
            if signature.shapes[place.index].startswith("[") and not shapes[place.index].startswith("["):
                return f"operand {place.name} must be an address in brackets"
    return None
