"""What a placeholder becomes in the PTX that nvcc writes."""

import re
from functools import cache

from ...isa import UNKNOWN, Arg
from ...sources.asm.dialect import REGISTER_TYPES
from ...sources.asm.source import AsmSource

UNTYPED_FROM = 100
"""From this architecture on, nvcc declares the registers of "f" and "d" as .b32 and .b64."""

_PLACEHOLDER = re.compile(r"%(?:([0-9]{1,9})|[0-9]+|\[\w+\])")
_LITERAL = re.compile(r"\s*(-?(?:0|[1-9][0-9]{0,18}|0[xX][0-9a-fA-F]{1,16}))[uUlL]*\s*")


def describe_placeholder(name: str, source: AsmSource, untyped: bool) -> Arg | None:
    """None if `name` is no placeholder. One without an operand fits anything, since `percent` reports it."""
    found = _PLACEHOLDER.fullmatch(name)
    if not found:
        return None
    if not found[1] or int(found[1]) >= len(source.operands):
        return UNKNOWN
    operand = source.operands[int(found[1])]
    if operand.letters == "n":
        literal = _LITERAL.fullmatch(operand.expression)
        return Arg("integer", value=int(literal[1], 0) if literal else None)
    return _register(operand.letters, untyped)


@cache
def _register(letters: str, untyped: bool) -> Arg:
    declared = REGISTER_TYPES.get(letters)
    return Arg("register", declared.replace(".f", ".b") if untyped else declared) if declared else UNKNOWN
