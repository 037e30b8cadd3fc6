"""The instruction node, and the descriptors that give the classes of `ptx_ts.ops` their fields."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self

from .. import isa
from ..isa import Form, Mnemonic, Signature
from ..sources.source import Span
from .node import Node, Origin, Statement
from .values import Address, Arguments, Element, Guard, Operand, Pair, Vector

if TYPE_CHECKING:
    from .locations import Location, Provenance

Parts = tuple[Mnemonic, tuple[Operand, ...], Guard | None]
OperandLike = Operand | str | int | float
"""An operand, its text, or a number."""

_SHAPES: dict[type, str] = {Vector: "{", Address: "[", Element: "[", Pair: "|", Arguments: "("}


class Instruction(Statement):
    """`guard? opcode modifiers operands;`

    One that the table knows is an instance of a class in `ptx_ts.ops`, which names its modifiers and
    operands.

    >>> Instruction("add", [".s32"], ["%r1", "%r2", 1])
    <Add add.s32 %r1, %r2, 1;>
    """

    # Few slots, because filling them is much of the time that lifting takes.
    # `_read_parts` is what the text from `_start` to `_end` spells.
    __slots__ = ("_end", "_parts", "_provenance", "_read_parts", "_start")
    _parts: Parts
    _provenance: Provenance | None
    _start: int
    _end: int
    _read_parts: Parts | None

    fields = ("opcode", "modifiers", "operands", "guard")
    __match_args__ = ("opcode", "modifiers", "operands")
    _table_name: ClassVar[str | None] = None
    """In a class of `ptx_ts.ops`, the instruction's name in the table, such as "cp.async.bulk"."""

    def __new__(
        cls,
        opcode: str | None = None,
        modifiers: Iterable[str] = (),
        operands: Iterable[OperandLike] = (),
        guard: Guard | str | None = None,
        **named: Any,
    ) -> Self:
        from .building import build

        return build(cls, opcode, modifiers, operands, guard, named)  # type: ignore[return-value]

    @property
    def mnemonic(self) -> Mnemonic:
        """The opcode and modifiers together, with what the table says of them. `.text` is "ld.global.f32"."""
        return self._parts[0]

    @property
    def opcode(self) -> str:
        """The text before the first dot."""
        return self._parts[0].opcode

    @property
    def modifiers(self) -> tuple[str, ...]:
        return self._parts[0].modifiers

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self._parts[1]

    @property
    def guard(self) -> Guard | None:
        return self._parts[2]

    @property
    def signature(self) -> Signature | None:
        """Its operands' names, roles and types. `None` if no form has these modifiers and operands."""
        mnemonic, operands, _ = self._parts
        return mnemonic.select(tuple(map(shape_of, operands)))

    @property
    def form(self) -> Form | None:
        """The syntax line of the table that it matches."""
        signature = self.signature
        return signature.form if signature else None

    @property
    def origin(self) -> Origin | None:
        if self._provenance is None or self._read_parts is None:
            return None
        source, base, _ = self._provenance
        return Origin(source, base + self._start, base + self._end, _field_values(self._read_parts))

    @property
    def is_untouched(self) -> bool:
        return self._parts is self._read_parts

    @property
    def loc(self) -> Location | None:
        """The source position that the `.loc` before it gave when it was read."""
        provenance = self._provenance
        return provenance.lines.at(provenance.base + self._start) if provenance else None

    @property
    def operand_spans(self) -> tuple[Span, ...] | None:
        """Where each operand stands in the file."""
        from .places import field_spans

        return field_spans(self, "operand") if self.is_untouched else None

    def field_values(self) -> tuple[Any, ...]:
        return _field_values(self._parts)

    def children(self) -> Iterator[Node]:
        _, operands, guard = self._parts
        return iter((guard, *operands) if guard else operands)

    def replace(self, **changes: Any) -> Self:
        """A copy with other modifiers, operands or guard: `inst.replace(ftz=True, d="%f9")`.

        Raises `TypeError` for a field that it lacks, and `ValueError` if no form of it would match.
        """
        from .building import changed_parts

        parts = changed_parts(self, changes)
        if _field_values(parts) == self.field_values():
            return self
        return assemble(parts, self._provenance, self._start, self._end, self._read_parts)  # type: ignore[return-value]

    __replace__ = replace

    def _with(self, changes: dict[str, Any]) -> Self:
        return self.replace(**changes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Instruction):
            return NotImplemented
        mine, theirs = self._parts, other._parts
        return mine is theirs or (mine[0].text == theirs[0].text and mine[1:] == theirs[1:])

    def __hash__(self) -> int:
        mnemonic, operands, guard = self._parts
        return hash((mnemonic.text, operands, guard))

    def __reduce__(self) -> tuple[object, ...]:
        return assemble, (self._parts, self._provenance, self._start, self._end, self._read_parts)


def _field_values(parts: Parts) -> tuple[Any, ...]:
    mnemonic, operands, guard = parts
    return mnemonic.opcode, mnemonic.modifiers, operands, guard


def class_of(mnemonic: Mnemonic) -> type[Instruction]:
    if mnemonic.class_name is None:
        return Instruction
    from .. import ops

    found: type[Instruction] = getattr(ops, mnemonic.class_name)
    return found


def assemble(
    parts: Parts,
    provenance: Provenance | None = None,
    start: int = 0,
    end: int = 0,
    read_parts: Parts | None = None,
) -> Instruction:
    """An instruction of the class that its mnemonic calls for, from parts that need no checking."""
    instruction = object.__new__(class_of(parts[0]))
    instruction._parts = parts
    instruction._provenance = provenance
    instruction._start = start
    instruction._end = end
    instruction._read_parts = read_parts
    return instruction


def shape_of(operand: Operand) -> str:
    """What `Mnemonic.select` needs to know of an operand."""
    if isinstance(operand, Address) and operand.indices:
        return f"[{len(operand.indices) + 1}"
    return _SHAPES.get(type(operand), "")


def components(operand: Operand) -> tuple[Operand, ...]:
    """The parts of a pair or of a compound address, each of which the table names."""
    if isinstance(operand, Pair):
        return operand.first, operand.second
    return (operand.base, *operand.indices) if isinstance(operand, Address) and operand.base else (operand,)


def named_operands(instruction: Instruction) -> dict[str, Operand]:
    """The operands that are there, by the table's names."""
    signature = instruction.signature
    if signature is None:
        raise ValueError(f"the operands of `{instruction}` fit no form, so they have no names")
    return {place.name: _operand_at(instruction, place) for place in signature.operands}


def _operand_at(instruction: Instruction, place: isa.Operand) -> Operand:
    operand = instruction.operands[place.index]
    return operand if place.element is None else components(operand)[place.element]


def slot_values(instruction: Instruction) -> dict[str, str | bool]:
    """The modifiers by slot. They are known even if the operands fit no form."""
    matches = instruction.mnemonic.matches
    signature = instruction.signature if len(matches) > 1 else None
    return signature.values if signature else matches[0].values if matches else {}


class _Field:
    def __init__(self, name: str) -> None:
        self.name = name

    def __set__(self, instance: Instruction, value: object) -> None:
        raise AttributeError(f"instructions are immutable; use replace({self.name}=…)")


class SlotField(_Field):
    """A modifier slot. `convert` makes its enum member; without one, it is a flag."""

    def __init__(self, name: str, convert: Callable[[str], str] | None = None) -> None:
        super().__init__(name)
        self.convert = convert

    def __get__(self, instance: Instruction | None, owner: object = None) -> Any:
        if instance is None:
            return self
        value = slot_values(instance).get(self.name)
        if self.convert is None:
            return bool(value)
        return self.convert(value) if isinstance(value, str) else None


class OperandField(_Field):
    """A named operand. It is `None` where it is left out."""

    def __get__(self, instance: Instruction | None, owner: object = None) -> Any:
        if instance is None:
            return self
        signature = instance.signature
        place = signature.operand(self.name) if signature else None
        return place and _operand_at(instance, place)
