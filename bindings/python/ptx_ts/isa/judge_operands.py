"""Whether an operand is what its form wants, by the rules that ptxas shows."""

from itertools import pairwise

from msgspec import Struct, structs

from .args import Arg
from .datatypes import describe_type, literal_fits, register_fits, same_kind, type_bits, type_family
from .operands import NAME_KINDS, Operand
from .registers import special_registers
from .wording import either, plural

_COMPONENTS = frozenset([".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a"])
_GENERIC = (".global", ".shared", ".local")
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


def _mismatch(code: str, wanted: str, arg: Arg, hint: str = "") -> Fault:
    given = arg.type if code == "operand-type" and arg.kind == "register" else None
    return Fault(code, f"must be {wanted}, but {{operand}} is {describe_arg(arg)}", hint, given=given)


def _plain(arg: Arg) -> Arg:
    """The operand with a special register's type filled in, and a vector's component picked."""
    if arg.kind == "special" and (special := special_registers().get(arg.name or "")):
        arg = arg._replace(type=special.type, length=special.length)
    if arg.length and arg.suffix in _COMPONENTS:
        return arg._replace(length=None, suffix=None)
    return arg


def _fits(operand: Operand, given: str | None, name: str | None = None) -> bool:
    """Whether a register of a type will do. `name` is that of a special register."""
    options = operand.options
    if given is None or given in options.get("also", "").split():
        return True
    if "only" in options:
        return given in options["only"].split()
    if given == ".f16x2" and operand.fixed and type_family(operand.type) == "integer":
        return False
    special = special_registers().get(name) if name else None
    wider = "wider" in options or bool(special and special.narrow)
    return not operand.types or any(register_fits(wanted, given, wider) for wanted in operand.types)


def _takes_integer(operand: Operand) -> bool:
    fitting = any(literal_fits(wanted, None) for wanted in operand.types)
    return fitting or not operand.types or "integer" in operand.options.get("also", "")


def _literal(operand: Operand, arg: Arg) -> Fault | None:
    wanted = operand.describe_element()
    if operand.role != "read" or "reg" in operand.options:
        return _mismatch(
            "operand-kind", "a register", arg, "move it into a register first" * (operand.role == "read")
        )
    if arg.kind == "float":
        if "float" in operand.options.get("also", "") or any(
            literal_fits(t, arg.type) for t in operand.types
        ):
            return None
    elif _takes_integer(operand):
        if arg.value is None or not operand.constants or any(arg.value in span for span in operand.constants):
            return None
        return Fault("immediate-range", f"must be {operand.describe_constants()}, but is {arg.value}")
    if any(literal_fits(type_, ".f64") for type_ in operand.types) and arg.kind == "integer":
        return _mismatch("operand-type", wanted, arg, f"write it as a float, such as {arg.value or 0}.0")
    if operand.types and not any(literal_fits(type_, None) for type_ in operand.types):
        hint = (
            f"{operand.type} has no literals: put its bits in a register with mov.b{type_bits(operand.type)}"
        )
        return _mismatch("operand-type", wanted, arg, hint)
    return _mismatch("operand-type", wanted, arg, "write an integer")


def _decoration(operand: Operand, arg: Arg) -> Fault | None:
    """Check the sign and the suffix."""
    negates = (
        arg.sign == "!"
        and operand.role == "read"
        and ".pred" in operand.types
        and arg.type in (".pred", None)
    )
    if arg.sign and not negates and not arg.sign == operand.sign == "-":
        hint = f"negate it with {'neg' if arg.sign == '-' else 'not'} first" if operand.role == "read" else ""
        return Fault("operand-kind", f"cannot be negated with {arg.sign}", hint)
    if arg.suffix and arg.kind not in ("register", "address", "element"):
        return Fault("operand-selector", f"cannot have {arg.suffix}", f"remove {arg.suffix}")
    if arg.suffix and arg.suffix not in operand.suffixes:
        hint = f"it takes {either(operand.suffixes)}" if operand.suffixes else f"remove {arg.suffix}"
        return Fault("operand-selector", f"cannot have {arg.suffix}", hint)
    if operand.suffix_required and not arg.suffix:
        return Fault("operand-selector", f"needs one of {either(operand.suffixes)}")
    return None


def _symbol(operand: Operand, arg: Arg) -> Fault | None:
    """Check a variable, an array element or a function that stands for its address."""
    options = operand.options
    if arg.kind == "variable" and type_family(arg.type) == "opaque" and arg.type in operand.types:
        return None
    if operand.role == "read" and "imm" not in options and "reg" not in options:
        if arg.kind in ("function", "kernel"):
            return None
        # ptxas takes `variable+4` wherever it takes an integer.
        if ("symbol" in options or arg.offset) and _takes_integer(operand) and ".pred" not in operand.types:
            return None
    hint = "load its value with ld, or take its address with mov" if arg.kind == "variable" else ""
    if operand.role != "read":
        return _mismatch(
            "operand-kind", "a register", arg, hint and "compute into a register, then store it with st"
        )
    return _mismatch("operand-kind", operand.describe_element(), arg, hint)


def _register(operand: Operand, arg: Arg) -> Fault | None:
    options = operand.options
    if "imm" in options:
        return Fault("operand-kind", f"must be {operand.describe_element()}, but {{operand}} is a register")
    if arg.kind == "special" and operand.role != "read":
        return Fault("operand-kind", "is written, but {operand} is read-only")
    if arg.offset:
        if operand.role != "read" or "reg" in options:
            return Fault("operand-kind", "must be a register, with no offset")
        # With an offset ptxas no longer compares sizes.
        given = arg.type
        if (
            given is None
            or not operand.types
            or any(_offset_fits(wanted, given, arg) for wanted in operand.types)
        ):
            return None
    elif arg.kind == "special":
        if "special" not in options or type_family(operand.type) == "float":
            return Fault(
                "operand-kind", "cannot be a special register", "copy {operand} into a register with mov"
            )
        if _fits(operand, arg.type, arg.name):
            return None
        return Fault("operand-type", f"must be {operand.describe_element()}, but {{operand}} is {arg.type}")
    elif _fits(operand, arg.type):
        return None
    return _mismatch("operand-type", operand.describe_element(), arg)


def _offset_fits(wanted: str, given: str, arg: Arg) -> bool:
    if arg.kind == "special":
        return wanted != ".pred"
    return same_kind(wanted, given) or type_family(wanted) == type_family(given) == "float"


def _scalar(operand: Operand, arg: Arg) -> Fault | None:
    options = operand.options
    if arg.kind in options or (arg.kind == "kernel" and "function" in options):
        return _decoration(operand, arg)
    if arg.kind == "variable" and "table" in options:
        return _decoration(operand, arg)
    if operand.kind == "name" and not operand.types:
        return _mismatch("operand-kind", operand.describe(), arg)
    fault: Fault | None
    if arg.kind == "sink":
        allowed = "sinks" in options or ("sink" in options and operand.lengths == (None,))
        fault = None if allowed else Fault("operand-kind", "cannot be the sink _", "name a register")
    elif arg.kind in ("integer", "float"):
        fault = _literal(operand, arg)
    elif arg.kind in ("variable", "element", "function", "kernel"):
        fault = _symbol(operand, arg)
    elif arg.kind not in ("register", "special"):
        hint = "load the value with ld first" if arg.kind == "address" and operand.role == "read" else ""
        fault = _mismatch("operand-kind", operand.describe_element(), arg, hint)
    elif arg.length:
        return _mismatch(
            "operand-kind", operand.describe_element(), arg, "pick one element, as in {operand}.x"
        )
    else:
        fault = _register(operand, arg)
    return fault or _decoration(operand, arg)


def _element_kind(item: Arg) -> str:
    if item.kind in ("integer", "float"):
        return item.kind
    return "bits" if item.kind == "special" else type_family(item.type)


def _elements(operand: Operand, items: list[Arg]) -> Fault | None:
    """Check what is in braces. ptxas gives a vector one type, which is untyped if its elements differ."""
    options = operand.options
    for position, item in enumerate(items):
        if item.kind == "sink":
            allowed = "sinks" in options or ("sink" in options and any(each.kind != "sink" for each in items))
            hint = "at least one element must be a register" if "sink" in options else "name a register"
            fault = None if allowed else Fault("operand-kind", "cannot have the sink _ here", hint)
        elif item.kind in ("integer", "float") and (operand.role != "read" or "reg" in options):
            fault = _literal(operand, item)
        elif item.offset or item.length or item.sign or item.suffix in _COMPONENTS:
            fault = Fault("operand-kind", "must have plain registers as its elements")
        elif item.kind in ("unknown", "register", "integer", "float") or (
            item.kind in ("special", "variable") and operand.role == "read"
        ):
            fault = None
        else:
            fault = _mismatch("operand-kind", "made of registers", item)
        if fault:
            return Fault(fault.code, fault.text, fault.help, position)

    known = [(position, item) for position, item in enumerate(items) if item.kind not in ("sink", "unknown")]
    stored = [(position, item) for position, item in known if item.kind not in ("integer", "float")]
    sizes = {32 if item.type == ".pred" else type_bits(item.type) for _, item in stored if item.type}
    kinds = [_element_kind(item) for _, item in known]
    clash = any(a != b and "bits" not in (a, b) and a and b for a, b in pairwise(kinds))
    if not clash and len(sizes) <= 1:
        if not stored:
            if len({item.type for _, item in known}) > 1:
                return None
        elif not sizes or _vector_type_fits(operand, [item for _, item in known], sizes.pop()):
            return None
    for position, item in known:
        fault = _literal(operand, item) if item.kind in ("integer", "float") else None
        if item.kind not in ("integer", "float") and not _fits(operand, item.type):
            fault = _mismatch("operand-type", operand.describe_element(), item)
        if fault:
            text = fault.text.replace("must be", "must have in each element", 1)
            return Fault(fault.code, text, fault.help, position, fault.given)
    types = either((describe_arg(item) for _, item in known), "and")
    return (
        Fault("operand-type", f"must have elements of one type, but has {types}") if stored or clash else None
    )


def _vector_type_fits(operand: Operand, items: list[Arg], bits: int) -> bool:
    first = items[0]
    if first.kind in ("integer", "float") and "wider" in operand.options:
        bits = max(bits, type_bits(first.type) or 64)
    if first.type and all(item.type == first.type for item in items) and first.kind != "special":
        integers = type_family(first.type) == "integer" and any(type_bits(t) == bits for t in operand.types)
        return _fits(operand, first.type) or (integers and "only" not in operand.options)
    return _fits(operand, f".b{bits}")


def _vector(operand: Operand, arg: Arg) -> Fault | None:
    count = (
        len(arg.items)
        if arg.kind == "vector"
        else arg.length
        if arg.kind in ("register", "special")
        else None
    )
    if count is None:
        if None in operand.lengths or (
            1 in operand.lengths and not operand.options.keys() & {"braces", "split"}
        ):
            return _scalar(operand, arg)
        if arg.kind == "sink" and "sinks" in operand.options:
            return None
        return _mismatch("operand-kind", operand.describe(), arg, "write its elements in braces")
    if count not in operand.lengths:
        lengths = [length for length in operand.lengths if length]
        wanted = (
            plural(lengths[0], "element") if len(lengths) == 1 else f"{either(map(str, lengths))} elements"
        )
        return Fault(
            "vector-length", f"must have {wanted}, but has {count}", f"each is {operand.describe_element()}"
        )
    if "split" in operand.options:
        operand = structs.replace(operand, types=(f".b{type_bits(operand.type) // count}",))
    if arg.kind == "vector":
        return _decoration(operand, arg) or _elements(operand, [_plain(item) for item in arg.items])
    if "braces" in operand.options:
        return _mismatch("operand-kind", "written in braces", arg)
    if arg.kind == "special":
        return _register(operand, arg)
    if arg.offset or arg.sign or arg.suffix:
        return _decoration(operand, arg) or Fault("operand-kind", "must be a register, with no offset")
    return _elements(operand, [arg._replace(length=None)]) and _mismatch(
        "operand-type", operand.describe(), arg
    )


def _address(operand: Operand, arg: Arg) -> Fault | None:
    options = operand.options
    if arg.kind not in ("address", "element") or (arg.kind == "address" and len(arg.items) != 1):
        hint = "put it in brackets: [{operand}]" if arg.kind in ("register", "variable") else ""
        return _mismatch(
            "operand-kind", "one address" if arg.kind == "address" else operand.describe(), arg, hint
        )
    base = arg.items[0]
    spaces = [space and space.partition("::")[0] for space in operand.spaces]
    if base.kind == "variable" and "reg" not in options:
        allowed = [each for space in spaces for each in ([space] if space else _GENERIC)]
        if (
            base.type in operand.spaces
            or (base.space or "").partition("::")[0] in allowed
            or base.space is None
        ):
            return _decoration(operand, arg)
        wanted = f"an address in {either(allowed)}"
        hint = f"name {base.space} in the instruction, or use a {either(allowed)} variable"
        return Fault("state-space", f"must be {wanted}, but {{operand}} is in {base.space}", hint)
    if base.kind == "integer":
        if "absolute" not in options and ".local" not in spaces:
            return Fault("operand-kind", "cannot be a constant address", "move the address into a register")
    elif base.kind in ("register", "special"):
        given = _plain(base)
        if "only" in options:
            fits, wanted = _fits(operand, given.type), either(options["only"].split())
        else:
            fits = type_family(given.type) in ("bits", "integer", "") and type_bits(given.type) <= 64
            fits, wanted = fits or given.type in options.get("also", "").split(), "an integer"
        if not fits or base.length or base.suffix or given.length:
            return Fault(
                "operand-type",
                f"must be an address held in {wanted} register, but it is {describe_arg(given)}",
            )
    elif base.kind != "unknown":
        return Fault("operand-kind", f"must be an address in a register, but names {describe_arg(base)}")
    return _decoration(operand, arg)


def operand_fault(operand: Operand, arg: Arg) -> Fault | None:
    """What is wrong with `arg` as this operand."""
    if arg.kind == "unknown" or "any" in operand.options:
        return None
    if operand.kind == "address":
        return _address(operand, arg)
    if operand.kind == "list":
        return None if arg.kind == "list" else _mismatch("operand-kind", operand.describe(), arg)
    return _scalar(operand, _plain(arg)) if operand.lengths == (None,) else _vector(operand, _plain(arg))


def conversion_hint(wanted: str, given: str) -> str:
    """How to get from a register of one type to another."""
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
