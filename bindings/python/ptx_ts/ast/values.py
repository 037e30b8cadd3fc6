"""Operands, constant expressions and initializers.

Parentheses are not nodes: the printer writes those that the structure needs.
"""

from __future__ import annotations

import struct
from typing import Literal

from .node import Value
from .spellings import FloatText, Identifier, IntegerText, Type, Word


class Name(Value, frozen=True):
    """A register, variable, label or function, or a placeholder of inline asm. `Symbols` tells which."""

    name: Identifier


class Sink(Value, frozen=True):
    """`_`, a result that is thrown away."""


class Constant(Value, frozen=True):
    """A literal, or an expression of literals."""

    @property
    def value(self) -> int | float:
        """Its value, by the 64-bit rules of ptxas. Raises `ConstantError` if it has none, as for `1/0`."""
        from .constants import evaluate

        return evaluate(self)


class Integer(Constant, frozen=True):
    """An integer literal as it was spelt. A negative number is a `Unary`."""

    text: IntegerText

    @property
    def value(self) -> int:
        if len(self.text) < 19 and self.text.isdigit() and (self.text[0] != "0" or self.text == "0"):
            return int(self.text)
        from .constants import integer_value

        return integer_value(self.text)


class Float(Constant, frozen=True):
    """A floating-point literal as it was spelt: `1.5`, `0f3FC00000` or `0d3FF8000000000000`."""

    text: FloatText

    @property
    def is_single(self) -> bool:
        """Whether it is a 0f literal. All others are doubles."""
        return self.text.startswith(("0f", "0F"))

    @property
    def value(self) -> float:
        if self.text.startswith(("0f", "0F", "0d", "0D")):
            return float(struct.unpack(">f" if self.is_single else ">d", bytes.fromhex(self.text[2:]))[0])
        return float(self.text)


class Unary(Constant, frozen=True):
    operator: Literal["+", "-", "!", "~"]
    operand: Term


class Binary(Constant, frozen=True):
    left: Term
    operator: Literal[
        "||", "&&", "|", "^", "&", "==", "!=", "<", ">", "<=", ">=", "<<", ">>", "+", "-", "*", "/", "%"
    ]
    right: Term


class Conditional(Constant, frozen=True):
    """`condition ? consequence : alternative`"""

    condition: Term
    consequence: Term
    alternative: Term


class Cast(Constant, frozen=True):
    """`(.u64)operand`"""

    type: Type
    operand: Term


class Selection(Value, frozen=True):
    """`%tid.x`, or a video selector such as `%r1.b0`."""

    base: Name
    selector: Word


class Negation(Value, frozen=True):
    """`!%p1` or `-%r1`"""

    operator: Literal["!", "-"]
    operand: Name | Selection


class Vector(Value, frozen=True):
    """`{%f1, %f2}`"""

    elements: tuple[Name | Constant | Selection | Sink, ...]


class Arguments(Value, frozen=True):
    """`(a, b)`: the results or the arguments of a call."""

    elements: tuple[Name | Constant | Sink, ...] = ()


class Pair(Value, frozen=True):
    """`%r1|%p1`: two results."""

    first: Name | Vector | Sink
    second: Name | Sink


class Generic(Value, frozen=True):
    """`generic(name)` in an initializer."""

    name: Name


class SectionName(Value, frozen=True):
    """`.debug_str` as an address in debug information."""

    name: Word


class Offset(Value, frozen=True):
    """`base+offset` outside brackets."""

    base: Name | Generic | SectionName
    offset: Term


class Address(Value, frozen=True):
    """`[base+offset]`, `[offset]`, or with `indices` a texture or tensor address such as `[base, {x, y}]`."""

    base: Name | None = None
    offset: Term | None = None
    indices: tuple[Name | Vector, ...] = ()
    unified: bool = False


class Element(Value, frozen=True):
    """`array[index]`"""

    array: Name
    index: Name | Offset | Constant
    unified: bool = False


class Guard(Value, frozen=True):
    """`@%p1` or `@!%p1`"""

    predicate: Name
    negated: bool = False


class Mask(Value, frozen=True):
    """`0xFF00(operand)` in an initializer: one byte of an address."""

    mask: Integer
    operand: Scalar


class FieldInitializer(Value, frozen=True):
    """`width = 64` in the initializer of a texture, sampler or surface."""

    name: Identifier
    value: Scalar


class InitializerList(Value, frozen=True):
    """`{1, 2, 3}`"""

    elements: tuple[Scalar | InitializerList | FieldInitializer, ...] = ()


class LabelDifference(Value, frozen=True):
    """`end-start` in a section."""

    left: Name
    right: Name


Term = Constant | Name
"""A part of a constant expression. A `Name` here is a placeholder of inline asm."""
Scalar = Constant | Name | Generic | Offset | Mask
Operand = (
    Name | Constant | Address | Vector | Selection | Pair | Sink | Offset | Element | Negation | Arguments
)
