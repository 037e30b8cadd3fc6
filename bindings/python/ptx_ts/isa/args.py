"""What the judge is given, and what it answers."""

from typing import Literal, NamedTuple

from msgspec import Struct

ArgKind = Literal[
    "unknown",
    "register",
    "special",
    "variable",
    "function",
    "kernel",
    "label",
    "targets",
    "prototype",
    "integer",
    "float",
    "sink",
    "vector",
    "address",
    "element",
    "pair",
    "list",
]


class Arg(NamedTuple):
    """An operand with its names resolved and forgotten, so that verdicts can be cached.

    | Operand | Arg |
    |---|---|
    | `%r1`, `%v.x`, `!%p`, `%r1+4` | register with `type`, `length` if `.v4`, `suffix`, `sign`, `offset` |
    | `%tid.x` | special with `name` and `suffix` |
    | `g`, `g+4` | variable with `space` and `type`; `length` if declared `.v4`; `array`; `offset` |
    | other names | function, kernel, label, targets (`.branchtargets`), prototype (also `.calltargets`) |
    | `4` | integer with `value`, which is None for a constant that is not known |
    | `0f3F800000`, `1.0` | float with `type` .f32 for the `0f` spelling, otherwise .f64; `value` |
    | `{a, b}`, `a|b`, `(a, b)` | vector, pair and list with `items` |
    | `[a+4]`, `[a, b, {c}]` | address with `items`: the base alone, or the parts; `suffix` for `.unified` |
    | `g[1]` | element with `items`: the array and the index |
    """

    kind: ArgKind
    type: str | None = None
    length: int | None = None
    space: str | None = None
    value: float | None = None
    name: str | None = None
    items: tuple["Arg", ...] = ()
    suffix: str | None = None
    sign: str | None = None
    """"!" or "-" before a name."""
    offset: bool = False
    array: bool = False


UNKNOWN = Arg("unknown")
"""Fits anything: an undeclared name, or text that a macro hides."""


def shape_of(arg: Arg) -> str:
    """What can be seen of an operand without knowing any name. See `Mnemonic.select`."""
    if arg.kind == "address" and len(arg.items) > 1:
        return f"[{len(arg.items)}"
    return {"vector": "{", "address": "[", "element": "[", "pair": "|", "list": "(", "unknown": "?"}.get(
        arg.kind, ""
    )


class Problem(Struct, frozen=True):
    """One mistake in an instruction. Without `modifier` or `operand`, it points at the whole mnemonic."""

    code: str
    message: str
    """Here and in `help`, `{operand}` stands for the text pointed at. Fill it with `str.replace`."""
    help: str = ""
    modifier: int | None = None
    operand: int | None = None
    element: int | None = None
    """The position in that operand's `items`."""
    replacement: str | None = None
    """Text to put in place of what is pointed at."""
    unknown: bool = False
    """A later ISA version than the table's might allow it."""
