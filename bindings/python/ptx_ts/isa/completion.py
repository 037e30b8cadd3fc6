"""What can follow the start of a mnemonic, under a header."""

from functools import lru_cache

from .catalog import entries, entries_starting
from .forms import Entry, Form
from .gating import closed_gates
from .mnemonic import Match
from .scope import Condition
from .targets import Version


def forms_with(opcode: str, modifiers: tuple[str, ...]) -> list[Form]:
    """The forms for which the manual lists all these modifiers, in any order, and perhaps others."""
    return [
        form
        for entry in entries(opcode)
        for form in entry.forms
        if set(modifiers) <= {*entry.prefix, *(value for slot in form.slots for value in slot.documented)}
    ]


class _Search:
    """Finds out whether a mnemonic can be finished in one form, so that its rules and the header allow it."""

    def __init__(self, form: Form, version: Version | None, target: str | None) -> None:
        self.form = form
        unmet = closed_gates(form.scope, version, target)
        self.possible = form.documented and all(gate.modifiers or gate.condition for gate in unmet)
        self.barred = {modifier for gate in unmet if not gate.condition for modifier in gate.modifiers}
        pitfalls = [(rule.broken, ()) for rule in form.scope.rules]
        self.pitfalls: list[tuple[Condition, tuple[str, ...]]] = [
            (condition, modifiers)
            for condition, modifiers in [*pitfalls, *((gate.condition, gate.modifiers) for gate in unmet)]
            if condition and not condition.reads_operands
        ]
        """Conditions that must not hold. One with modifiers counts only where one of them is written."""
        self.watched = {name for condition, _ in self.pitfalls for name in condition.names}
        self.tried: set[tuple[object, ...]] = set()

    def can_finish(self, written: tuple[str, ...]) -> bool:
        """`written` is the modifiers after the instruction's name."""
        if not self.possible or not self.barred.isdisjoint(written):
            return False
        for taken in self.form.fit(written, partial=True):
            self.tried.clear()
            slots = enumerate(self.form.slots)
            free = [i for i, s in slots if i not in taken and (not s.optional or s.name in self.watched)]
            if self._extend(written, taken, free, self.pitfalls):
                return True
        return False

    def _extend(
        self,
        written: tuple[str, ...],
        taken: tuple[int, ...],
        free: list[int],
        pitfalls: list[tuple[Condition, tuple[str, ...]]],
    ) -> bool:
        """Fill the free slots in turn, testing each condition as soon as all that it names is decided."""
        form = self.form
        undecided = {form.slots[index].name for index in free}
        context = Match(form, (*form.instruction.prefix, *written), taken).context
        later = []
        for condition, modifiers in pitfalls:
            if not undecided.isdisjoint(condition.names) or (modifiers and free):
                later.append((condition, modifiers))
            elif (not modifiers or not {*modifiers}.isdisjoint(written)) and condition.holds(context):
                return False
        if not free:
            return True
        # Without this, each choice that no remaining condition looks at would repeat the same dead ends.
        state = (*free, *(context.get(name) for condition, _ in later for name in condition.names))
        state += tuple(modifier in written for _, modifiers in later for modifier in modifiers)
        if state in self.tried:
            return False
        self.tried.add(state)
        index, *rest = free
        slot = form.slots[index]
        if slot.optional and self._extend(written, taken, rest, later):
            return True
        usable = [
            v for v in slot.documented if v not in self.barred and index in form.open_slots(v, written, taken)
        ]
        tried = usable if slot.name in self.watched else usable[:1]
        return any(self._extend((*written, value), (*taken, index), rest, later) for value in tried)


@lru_cache(maxsize=2048)
def _available(entry: Entry, version: Version | None, target: str | None) -> bool:
    return any(_Search(form, version, target).can_finish(()) for form in entry.forms)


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
        written = modifiers[len(entry.prefix) :]
        for form in entry.forms:
            search = _Search(form, version, target)
            for slot in form.slots if search.can_finish(written) else ():
                for value in slot.documented:
                    repeated = value in written and value in form.scope.repeatable
                    if value not in found and not repeated and search.can_finish((*written, value)):
                        found[value] = slot.name
    return found
