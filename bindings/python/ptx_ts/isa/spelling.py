"""From slot values to a mnemonic, and from the start of a mnemonic to what can follow."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice, product

from .catalog import entries, entries_starting, find_entry
from .forms import Entry, Form
from .gating import signature_requirements
from .judge import judge
from .mnemonic import Match, Mnemonic, Shapes, Signature, lookup, match_form
from .targets import Version
from .wording import closest, either

_TRIES = 400
"""How many ways to finish a mnemonic are tried in one form, before completion gives up on it."""


def _entry(name: str) -> Entry:
    if entry := find_entry(name):
        return entry
    raise ValueError(f"the table has no instruction {name}")


def _written(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None and value is not False}


def spellings(name: str, values: Mapping[str, object]) -> list[Mnemonic]:
    """Each mnemonic of the instruction `name` that has these slot values. See `spell`."""
    entry, given = _entry(name), _written(values)
    found: list[tuple[int, Mnemonic]] = []
    for form in entry.forms:
        if not given.keys() <= {slot.name for slot in form.slots}:
            continue
        modifiers = list(entry.prefix)
        implied = 0
        for slot in form.slots:
            value = given.get(slot.name)
            if value is None and not slot.optional and len(slot.values) == 1 and slot.name not in values:
                implied += 1
                modifiers += slot.values
            elif value is not None:
                modifiers.append(next(iter(slot.values)) if slot.flag and value is True else str(value))
        match = match_form(form, tuple(modifiers))
        if match and all(match.values.get(key) == value for key, value in given.items()):
            found.append((implied, lookup(entry.opcode, tuple(modifiers))))
    # What is left out is filled in only where there is one way to do it.
    exact = [mnemonic for implied, mnemonic in found if not implied]
    return list(dict.fromkeys(exact or [mnemonic for _, mnemonic in found]))


def spell(name: str, values: Mapping[str, object]) -> Mnemonic:
    """The mnemonic of the instruction `name` ("cp.async.bulk") that has these slot values.

    A flag is True; None and False leave a slot empty. A required modifier that has only one possible value,
    such as the `.sync` of `mma`, can be left out. Raises ValueError if no form has these values.
    """
    found = spellings(name, values)
    if len(found) == 1:
        return found[0]
    if found:
        raise ValueError(f"{name} needs more modifiers: it could be {either(each.text for each in found)}")
    entry, given = _entry(name), _written(values)
    slots = [slot for form in entry.forms for slot in form.slots]
    for key, value in given.items():
        named = [slot for slot in slots if slot.name == key]
        if not named:
            guess = closest(key, (slot.name for slot in slots))
            raise ValueError(f"{name} has no modifier {key}" + (f"; did you mean {guess}?" if guess else ""))
        if not any(value is True if slot.flag else str(value) in slot.values for slot in named):
            choices = (
                ["True", "False"] if named[0].flag else [each for slot in named for each in slot.documented]
            )
            raise ValueError(f"{key} of {name} cannot be {value!r}; it takes {either(choices)}")
    nearest = max(
        entry.forms,
        key=lambda f: sum(s.flag or given[s.name] in s.values for s in f.slots if s.name in given),
    )
    order = dict.fromkeys(
        slot for each in (nearest.slots, slots) for slot in (s.name for s in each) if slot in given
    )
    flags = {slot.name: next(iter(slot.values)) for slot in slots if slot.flag}
    mnemonic = lookup(entry.opcode, (*entry.prefix, *(flags.get(key) or str(given[key]) for key in order)))
    for problem in judge(mnemonic, None):
        raise ValueError(f"{problem.message}; {problem.help}")
    raise ValueError(f"no form of {name} has {either(given, 'and')}; the nearest is {nearest}")


def signature_with(mnemonic: Mnemonic, names: set[str], shapes: Mapping[str, str] | None = None) -> Signature:
    """The signature that has exactly the operands with these names. Raises ValueError if none has.

    `shapes` gives some operands' shapes by name, to choose between signatures with the same names.
    """
    fitting = [each for each in mnemonic.signatures if {operand.name for operand in each.operands} == names]
    if not fitting:
        lists = (f"({', '.join(operand.name for operand in each.operands)})" for each in mnemonic.signatures)
        raise ValueError(
            f"{mnemonic.text} takes the operands {either(lists)}, not ({', '.join(sorted(names))})"
        )

    def given(signature: Signature) -> Shapes:
        whole = {each.index: each.name for each in signature.operands if each.element is None}
        return tuple((shapes or {}).get(whole.get(index, ""), "?") for index in range(len(signature.shapes)))

    return min(fitting, key=lambda signature: signature.distance(given(signature)))


def forms_with(opcode: str, modifiers: tuple[str, ...]) -> list[Form]:
    """The forms for which the manual lists all these modifiers, in any order, and perhaps others."""
    return [
        form
        for entry in entries(opcode)
        for form in entry.forms
        if set(modifiers) <= {*entry.prefix, *(value for slot in form.slots for value in slot.documented)}
    ]


def _endings(form: Form, modifiers: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Ways to finish a mnemonic in one form, the shortest first. They may break its rules."""
    written = modifiers[len(form.instruction.prefix) :]
    for taken in form.fit(written, partial=True):
        free = [slot for index, slot in enumerate(form.slots) if index not in taken]
        ruled = {name for rule in form.scope.rules for name in rule.broken.names}
        gated = {name for gate in form.scope.gates if gate.condition for name in gate.condition.names}
        choices: list[list[str]] = []
        for slot in free:
            values = slot.documented if slot.name in ruled | gated else slot.documented[:1]
            choices.append([""] + (values if slot.name in ruled else []) if slot.optional else values)
        for ending in product(*choices):
            yield (*modifiers, *filter(None, ending))


def _can_finish(form: Form, modifiers: tuple[str, ...], version: Version | None, target: str | None) -> bool:
    def allowed(match: Match) -> bool:
        needs = (signature_requirements(signature) for signature in match.signatures)
        return any(all(each.met(version, target) for each in needed) for needed in needs)

    for gate in form.scope.gates:
        applies = not gate.condition and (
            not gate.modifiers or any(each in gate.modifiers for each in modifiers)
        )
        if applies and not gate.removed and not any(need.met(version, target) for need in gate.needs):
            return False
    endings = _endings(form, modifiers)
    for ending in islice(endings, _TRIES):
        if (match := match_form(form, ending)) and allowed(match):
            return True
    return next(endings, None) is not None


@cache
def _available(entry: Entry, version: Version | None, target: str | None) -> bool:
    return any(form.documented and _can_finish(form, entry.prefix, version, target) for form in entry.forms)


def available_entries(version: Version | None = None, target: str | None = None) -> list[Entry]:
    """The instructions that have a documented form which the header allows."""
    return [entry for entry in entries() if _available(entry, version, target)]


def next_modifiers(
    opcode: str, modifiers: tuple[str, ...], version: Version | None = None, target: str | None = None
) -> dict[str, str]:
    """The documented modifiers that can come next in a mnemonic that the header allows, in the forms' order.

    Each has the name of its slot, or "" if it is part of an instruction's name.
    """
    found: dict[str, str] = {}
    for entry in entries(opcode):
        if entry.prefix[: len(modifiers)] == modifiers != entry.prefix and _available(entry, version, target):
            found[entry.prefix[len(modifiers)]] = ""
    for entry in entries_starting(opcode, modifiers):
        for form in entry.forms:
            if form.documented and any(True for _ in form.fit(modifiers[len(entry.prefix) :], partial=True)):
                for slot in form.slots:
                    for value in slot.documented:
                        repeated = value in modifiers and value in form.scope.repeatable
                        if (
                            value not in found
                            and not repeated
                            and _can_finish(form, (*modifiers, value), version, target)
                        ):
                            found[value] = slot.name
    return found
