"""The fields that an instruction's class has, and what they are called in Python."""

import re
from keyword import iskeyword

from .forms import Entry, Slot


def field_name(name: str) -> str:
    """The attribute for a slot or an operand."""
    return f"{name}_" if iskeyword(name) else name


def enum_name(slot: str) -> str:
    """The enum for a slot's values. All types share one, and so do all state spaces and all layouts."""
    shared = re.fullmatch(r"[a-z](type|layout)|\w+_(space)", slot)
    return (shared[1] or shared[2] if shared else slot).title().replace("_", "")


def member_name(value: str) -> str:
    """The enum member for a value: SHARED_CTA for .shared::cta, and _2D for .2d."""
    name = re.sub(r"\W+", "_", value[1:]).upper().rstrip("_")
    return f"_{name}" if name[0].isdigit() else name


def slot_fields(entry: Entry) -> dict[str, Slot]:
    """The slots that are fields, each as its first form has it. One that only ptxas knows is not a field."""
    found: dict[str, Slot] = {}
    for form in entry.forms:
        for slot in form.slots:
            if slot.name not in found and (not slot.optional or any(slot.values.values())):
                found[slot.name] = slot
    return found


def operand_fields(entry: Entry) -> list[str]:
    """The names of its operands, in all forms."""
    return list(dict.fromkeys(part.name for form in entry.forms for part in form.parts))
