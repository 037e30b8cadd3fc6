"""Describing operands to the instruction table, which knows no nodes."""

from collections.abc import Callable

from ..exceptions import ConstantError
from ..isa import UNKNOWN, Arg
from .instruction import components
from .values import (
    Address,
    Arguments,
    Constant,
    Element,
    Float,
    Name,
    Negation,
    Offset,
    Operand,
    Pair,
    Selection,
    Sink,
    Vector,
)

_SINK = Arg("sink")


def to_arg(operand: Operand, describe: Callable[[str], Arg]) -> Arg:
    """The table's view of an operand. `describe` gives that of a name."""
    match operand:
        case Name(name):
            return describe(name)
        case Constant():
            return _constant(operand)
        case Address(base=None, offset=Constant() | Name() as offset):
            return Arg(
                "address", items=(to_arg(offset, describe),), suffix=".unified" if operand.unified else None
            )
        case Address():
            items = tuple(to_arg(each, describe) for each in components(operand))
            suffix = ".unified" if operand.unified else None
            return Arg("address", items=items, suffix=suffix, offset=operand.offset is not None)
        case Vector(elements):
            return Arg("vector", items=tuple(to_arg(each, describe) for each in elements))
        case Arguments(elements):
            return Arg("list", items=tuple(to_arg(each, describe) for each in elements))
        case Pair(first, second):
            return Arg("pair", items=(to_arg(first, describe), to_arg(second, describe)))
        case Element(array, index, unified):
            items = (to_arg(array, describe), to_arg(index, describe))
            return Arg("element", items=items, suffix=".unified" if unified else None)
        case Selection(base, selector):
            return describe(base.name)._replace(suffix=selector)
        case Negation(sign, inner):
            return to_arg(inner, describe)._replace(sign=sign)
        case Offset(base=Name(name)):
            return describe(name)._replace(offset=True)
        case Sink():
            return _SINK
    return UNKNOWN


def _constant(constant: Constant) -> Arg:
    try:
        value = constant.value
    except ConstantError:
        return UNKNOWN
    if isinstance(value, int):
        return Arg("integer", value=value)
    return Arg("float", ".f32" if isinstance(constant, Float) and constant.is_single else ".f64", value=value)
