"""One class for each instruction, and one enum for each modifier slot.

Each is built from the instruction table on first use. Type checkers and editors read `__init__.pyi` instead.
"""

from enum import StrEnum

from .. import isa
from ..ast.instruction import Instruction, OperandField, SlotField
from ..isa import fields
from ._values import ENUM_VALUES


def _find_entry(class_name: str) -> isa.Entry | None:
    opcodes = [opcode for opcode in isa.opcodes() if class_name.startswith(opcode.capitalize())]
    # Backwards, so that the longest comes first and the others need not be loaded.
    entries = (entry for opcode in reversed(opcodes) for entry in isa.entries(opcode))
    return next((entry for entry in entries if entry.class_name == class_name), None)


def _slot_field(slot: isa.Slot) -> SlotField:
    if slot.flag:
        return SlotField(slot.name)
    enum = fields.enum_name(slot.name)
    return SlotField(slot.name, lambda value: _get(enum)(value))


def _build_class(entry: isa.Entry) -> type:
    parent = isa.find_entry(entry.extends) if entry.extends else None
    named = {name: _slot_field(slot) for name, slot in fields.slot_fields(entry).items()}
    named |= {name: OperandField(name) for name in fields.operand_fields(entry)}
    namespace = {fields.field_name(name): field for name, field in named.items()}
    namespace |= {
        "__slots__": (),
        "__module__": __name__,
        "__doc__": entry.summary,
        "_table_name": entry.name,
    }
    return type(entry.class_name, (_get(parent.class_name) if parent else Instruction,), namespace)


def _get(name: str) -> type:
    return globals().get(name) or __getattr__(name)


def __getattr__(name: str) -> object:
    if name == "__all__":
        return __dir__()
    if name in ENUM_VALUES:
        members = {fields.member_name(value): value for value in ENUM_VALUES[name].split()}
        built = StrEnum(name, members, module=__name__)
    elif entry := _find_entry(name):
        built = _build_class(entry)
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # If two threads get here at once, both must end up with the same class.
    return globals().setdefault(name, built)


def __dir__() -> list[str]:
    return sorted([*ENUM_VALUES, *(entry.class_name for entry in isa.entries())])
