"""Small changes to a valid instruction, most of which make it invalid."""

from functools import cache

from instances import REGISTER_TYPES

from ptx_ts import isa
from ptx_ts.isa import Arg
from ptx_ts.isa.text import TableError


@cache
def _pool(opcode):
    if opcode:
        return sorted(isa.known_modifiers(opcode))
    return sorted({modifier for each in isa.opcodes() for modifier in _pool(each)})


def _some_modifier(probe, rng):
    """Half the time one of the same opcode, else one of any opcode."""
    own = _pool(probe.mnemonic.partition(".")[0])
    if own and rng.random() < 0.5:
        return rng.choice(own)
    try:
        return rng.choice(_pool(rng.choice(isa.opcodes())) or [".sync"])
    except TableError:
        return ".sync"


def _with_modifiers(change):
    def mutate(probe, rng):
        opcode, *words = probe.mnemonic.split(".")
        modifiers = [f".{word}" for word in words]
        if modifiers or change is add_modifier:
            change(modifiers, probe, rng)
        return probe._replace(mnemonic=opcode + "".join(modifiers))

    return mutate


def drop_modifier(modifiers, probe, rng):
    del modifiers[rng.randrange(len(modifiers))]


def swap_modifier(modifiers, probe, rng):
    position = rng.randrange(len(modifiers))
    if isa.type_family(modifiers[position]) and rng.random() < 0.5:
        modifiers[position] = rng.choice(isa.type_names())
    else:
        modifiers[position] = _some_modifier(probe, rng)


def add_modifier(modifiers, probe, rng):
    modifiers.insert(rng.randint(len(modifiers) // 2, len(modifiers)), _some_modifier(probe, rng))


def double_modifier(modifiers, probe, rng):
    position = rng.randrange(len(modifiers))
    modifiers.insert(rng.randint(position, len(modifiers)), modifiers[position])


def reorder_modifiers(modifiers, probe, rng):
    moved = modifiers.pop(rng.randrange(len(modifiers)))
    modifiers.insert(rng.randint(0, len(modifiers)), moved)


def _register(rng):
    return Arg("register", rng.choice(REGISTER_TYPES))


def _with_leaf(change):
    """A mutation of one operand, or of one part of it."""

    def descend(arg, rng, in_address=False):
        if (
            arg.kind == "list"
        ):  # a call's lists are checked against its prototype, which the table does not see
            return arg
        if not arg.items or (not in_address and rng.random() < 0.15):
            return change(arg, rng)
        position = rng.randrange(len(arg.items))
        changed = descend(arg.items[position], rng, arg.kind == "address" and len(arg.items) == 1)
        if arg.kind == "vector" and rng.random() < 0.4:
            return arg._replace(items=(changed,) * len(arg.items))
        return arg._replace(items=(*arg.items[:position], changed, *arg.items[position + 1 :]))

    def mutate(probe, rng):
        args = list(probe.args)
        if args:
            position = rng.randrange(len(args))
            args[position] = descend(args[position], rng)
        return probe._replace(args=tuple(args))

    return mutate


def change_register(arg, rng):
    return _register(rng)._replace(suffix=arg.suffix if arg.kind == "register" else None)


def put_literal(arg, rng):
    if rng.random() < 0.3:
        return Arg("float", rng.choice([".f32", ".f64"]), value=rng.choice([0.0, 0.5, 1.0, 1.5]))
    near = [arg.value - 1, arg.value + 1, arg.value * 2] if arg.kind == "integer" else []
    return Arg(
        "integer", value=rng.choice([0, 1, 2, 3, 7, 16, 32, 33, 255, 256, 4096, 1 << 20, -1, *near, *near])
    )


def change_kind(arg, rng):
    space = rng.choice([".global", ".shared", ".const", ".local", ".param"])
    variable = Arg("variable", ".b32", space=space, array=space != ".param")
    special = rng.choice(
        [
            Arg("special", name="%tid", suffix=".x"),
            Arg("special", name="%laneid"),
            Arg("special", name="%clock64"),
        ]
    )
    choices = [
        Arg("sink"),
        variable,
        variable,
        special,
        Arg("label"),
        Arg("address", items=(Arg("register", ".b64"),)),
    ]
    if arg.kind == "register" and not arg.suffix:
        choices += [
            arg._replace(sign="!"),
            arg._replace(sign="-"),
            arg._replace(offset=True),
            arg._replace(suffix=".b0"),
        ]
        choices += [
            Arg("vector", items=(arg,) * rng.choice([1, 2])),
            Arg("pair", items=(arg, Arg("register", ".pred"))),
        ]
    if arg.kind == "vector" and len(arg.items) in (2, 4) and arg.items[0].kind == "register":
        choices += [arg.items[0]._replace(length=len(arg.items))] * 3
    if arg.kind in ("address", "pair") or arg.suffix:
        choices += [arg.items[0] if arg.items else arg._replace(suffix=None)] * 3
    return rng.choice(choices)


def resize_vector(probe, rng):
    def resized(arg):
        if arg.kind == "vector":
            count = rng.choice([len(arg.items) + 1, max(1, len(arg.items) - 1), len(arg.items) * 2])
            return arg._replace(items=(arg.items * 2)[:count])
        return arg._replace(items=tuple(map(resized, arg.items))) if arg.kind == "address" else arg

    position = rng.randrange(len(probe.args) or 1)
    return probe._replace(
        args=tuple(resized(arg) if n == position else arg for n, arg in enumerate(probe.args))
    )


def add_operand(probe, rng):
    args = list(probe.args)
    plain = [arg for arg in args if arg.kind != "list"]
    new = rng.choice(
        [Arg("register", rng.choice([".b32", ".b64", ".pred"])), Arg("integer", value=1), *plain[-1:]]
    )
    args.insert(rng.choice([len(args), rng.randint(0, len(args))]), new)
    return probe._replace(args=tuple(args))


def drop_operand(probe, rng):
    position = rng.randrange(len(probe.args) or 1)
    return probe._replace(args=probe.args[:position] + probe.args[position + 1 :])


def move_header(probe, rng):
    """Another target or version, most often one next to where the table says that the verdict changes."""
    needed = isa.requirements(isa.lookup_text(probe.mnemonic), probe.args)
    names, versions = list(isa.targets()), isa.versions()
    working = isa.targets_meeting(needed) or names
    first = names.index(working[0])
    target = rng.choice(
        [working[0], working[0], names[max(0, first - 1)], rng.choice(working), rng.choice(names)]
    )
    floor = isa.targets()[target].since
    lowest = versions.index(isa.lowest_version(needed, target) or floor)
    version = rng.choice([versions[lowest], versions[max(0, lowest - 1)], versions[-1]])
    return probe._replace(version=max(version, floor), target=target)


MUTATIONS = {
    **{
        f.__name__: _with_modifiers(f)
        for f in (drop_modifier, swap_modifier, add_modifier, double_modifier, reorder_modifiers)
    },
    **{f.__name__: _with_leaf(f) for f in (change_register, put_literal, change_kind)},
    **{f.__name__: f for f in (resize_vector, add_operand, drop_operand, move_header)},
}
