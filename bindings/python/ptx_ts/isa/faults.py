"""What can be wrong with an operand, in words."""

from msgspec import Struct

from .args import Arg
from .datatypes import describe_type, type_bits, type_family
from .operands import NAME_KINDS

_NOUNS = NAME_KINDS | {
    "kernel": "a kernel",
    "integer": "an integer literal",
    "float": "a float literal",
    "sink": "the sink",
    "vector": "a vector",
    "address": "an address",
    "element": "an array element",
    "pair": "a pair",
    "list": "a list",
    "special": "a special register",
}


class Fault(Struct, frozen=True):
    """What is wrong with one operand."""

    code: str
    text: str
    """The message after "operand a of add.s32"."""
    help: str = ""
    element: int | None = None
    given: str | None = None
    """The type of the register, if that is the fault."""


def describe_arg(arg: Arg) -> str:
    """What an operand is, in a word or two."""
    if arg.kind == "register":
        return f".v{arg.length} {arg.type}" if arg.length else f"{arg.type}"
    return f"a {arg.space} variable" if arg.kind == "variable" else _NOUNS.get(arg.kind, arg.kind)


def mismatch(code: str, wanted: str, arg: Arg, hint: str = "") -> Fault:
    """The fault "must be this, but is that"."""
    given = arg.type if code == "operand-type" and arg.kind == "register" else None
    actual = f"a {describe_arg(arg)} register" if arg.kind == "register" and not given else describe_arg(arg)
    return Fault(code, f"must be {wanted}, but {{operand}} is {actual}", hint, given=given)


def conversion_hint(wanted: str, given: str, read: bool) -> str:
    """How to get from a register of one type to another."""
    if not read:
        return f"write to a {wanted if wanted == '.pred' else f'.b{type_bits(wanted)}'} register"
    if wanted == ".pred":
        return "make a predicate with setp"
    if given == ".pred":
        return "turn it into a value with selp"
    if type_family(wanted) == "packed" or type_bits(wanted) == type_bits(given):
        return f"declare it .b{type_bits(wanted)}" + (
            f", or convert it to {describe_type(wanted)} with cvt" if type_family(wanted) != "packed" else ""
        )
    verb = "narrow" if type_bits(given) > type_bits(wanted) else "widen"
    if "float" in (type_family(wanted), type_family(given)) or max(type_bits(wanted), type_bits(given)) > 64:
        return f"{verb} it with cvt"
    letter = "s" if wanted[1] == "s" and verb == "widen" else "u"
    return f"{verb} it with cvt.{letter}{type_bits(wanted)}.{letter}{type_bits(given)}"
