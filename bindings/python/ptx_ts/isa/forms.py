"""Instructions and their forms, and fitting modifiers to a form."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from .operands import Part, Term, declarations, parse_terms
from .scope import Scope, Values
from .text import TableError

MANUAL = "https://docs.nvidia.com/cuda/parallel-thread-execution/index.html"

_SLOT = re.compile(r" *(\{)?(~)?(\.\w+(?:::?\w+)*)(?:\(([^)]*)\))?(!)?(?(1)\}(!)?)")


class Slot(Struct, frozen=True):
    """A place for one modifier in a form."""

    name: str
    values: Values
    flag: bool
    optional: bool
    fused: bool
    """Part of the opcode token for ptxas, so it comes first."""

    @property
    def documented(self) -> list[str]:
        """The values that the manual lists."""
        return [value for value, listed in self.values.items() if listed]


def _slot(found: re.Match[str], scope: Scope) -> Slot:
    optional, hidden, word, inline = found.group(1, 2, 3, 4)
    key = word
    if inline is not None:
        values = scope.values(inline)
    elif scope.find(word):
        values = scope.named(word)
    elif scope.find("flag " + word[1:]):
        key = "flag " + word[1:]
        values = scope.named(key)
    else:
        values = {word: True}
        key = scope.owner(word) or "flag " + word[1:].replace("::", "_").lower()
    if hidden:
        values = dict.fromkeys(values, False)
    name = key.removeprefix("flag ").lstrip(".")
    return Slot(name, values, key.startswith("flag "), bool(optional), bool(found[5] or found[6]))


class Form:
    """One syntax line of an instruction. `str()` gives it as the manual would write it."""

    def __init__(self, instruction: "Entry", text: str, scope: Scope, family: str) -> None:
        self.instruction = instruction
        self.scope = scope
        self.family = family
        """The table file that it is in."""
        slots = []
        position = 1 if text.startswith("*") else len(instruction.name)
        while found := _SLOT.match(text, position):
            slots.append(_slot(found, scope))
            position = found.end()
        if text[position : position + 1] not in ("", " "):
            raise TableError(f"cannot read the form `{text}` from `{text[position:]}` on")
        self.slots = tuple(slots)
        self._values = set().union(*(slot.values for slot in slots))
        self._operand_text = text[position:].strip()
        self._required = sum(1 << index for index, slot in enumerate(slots) if not slot.optional)

    @property
    def terms(self) -> tuple[Term, ...]:
        """The operands as written."""
        return parse_terms(self._operand_text)

    @property
    def parts(self) -> list[Part]:
        """The named operands."""
        return [part for term in self.terms for part in term.parts]

    @cached_property
    def documented(self) -> bool:
        """Whether the manual has this form."""
        listed = all(slot.optional or slot.documented for slot in self.slots)
        return listed and not self.scope.find("undocumented")

    @property
    def category(self) -> str:
        """The kind of work it does, such as "load". Control flow is "branch", "call" or "return"."""
        return self.scope.find("category") or "misc"

    @property
    def link(self) -> str:
        """Its section of NVIDIA's manual."""
        anchor = self.scope.find("link")
        return (
            f"{MANUAL}#{anchor.replace('*', self.instruction.name.replace('.', '-'))}" if anchor else MANUAL
        )

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """For each modifier that it takes, the slots that could hold it."""
        places: dict[str, list[int]] = {}
        for index, slot in enumerate(self.slots):
            for value in slot.values:
                places.setdefault(value, []).append(index)
        return places

    def ignores(self, modifier: str) -> bool:
        """Whether ptxas overlooks a modifier here."""
        return modifier in self.scope.ignored and modifier not in self.instruction.modifiers

    def open_slots(self, modifier: str, earlier: Sequence[str], taken: Sequence[int]) -> Iterator[int]:
        """The slots that `modifier` can fill after the `earlier` ones went to the slots `taken`."""
        groups = self.scope.order_groups
        group = groups.get(modifier)
        for index in self.places.get(modifier, ()):
            if index in taken:
                continue
            if self.slots[index].fused and not all(t < index and self.slots[t].fused for t in taken):
                continue
            if group and any(
                index < t < len(self.slots) and groups.get(m) == group
                for m, t in zip(earlier, taken, strict=False)
            ):
                continue
            yield index

    def fit(self, modifiers: Sequence[str], partial: bool = False) -> Iterator[tuple[int, ...]]:
        """Each way to give the modifiers after the name a slot, whatever the rules say.

        One that is ignored gets the position after the last slot.
        With `partial`, required slots can stay empty.
        """

        for modifier in modifiers:
            if modifier not in self._values and not self.ignores(modifier):
                return

        def extend(taken: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
            if len(taken) == len(modifiers):
                if partial or not self._required & ~sum({1 << index for index in taken}):
                    yield taken
                return
            modifier = modifiers[len(taken)]
            for index in self.open_slots(modifier, modifiers, taken):
                yield from extend((*taken, index))
            earlier = modifiers[: len(taken)]
            if modifier in self.scope.repeatable and modifier in earlier:
                yield from extend((*taken, taken[modifiers.index(modifier)]))
            elif self.ignores(modifier):
                excuses = self.scope.ignored[modifier]
                if sum(self.scope.ignored.get(each) == excuses for each in earlier) < len(excuses):
                    yield from extend((*taken, len(self.slots)))

        yield from extend(())

    def _slot_text(self, slot: Slot) -> str:
        values = slot.documented or ([] if slot.optional else list(slot.values))
        if not values:
            return ""
        text = values[0] if len(values) == 1 else f".{slot.name}"
        return f"{{{text}}}" if slot.optional else text

    def _is_optional(self, part: Part) -> bool:
        return part.optional or any(each.present for each in declarations(self.scope, part.name))

    def _term_text(self, term: Term) -> str:
        texts = []
        for part in term.parts:
            text = {"[": "[{}]", "(": "({})", "": "{}"}[part.bracket].format(part.name)
            if part.suffix:
                text += f"{{{part.suffix}}}" if part.suffix_optional else part.suffix
            texts.append((f"{{{part.sign}}}{text}" if part.sign else text, self._is_optional(part)))
        if term.joint == "|":
            return texts[0][0] + ("{{|{}}}" if texts[1][1] else "|{}").format(texts[1][0])
        return f"[{_join(texts)}]" if term.joint else texts[0][0]

    def __str__(self) -> str:
        mnemonic = self.instruction.name + "".join(map(self._slot_text, self.slots))
        terms = [(self._term_text(t), t.optional or self._is_optional(t.parts[0])) for t in self.terms]
        return f"{mnemonic} {_join(terms)}".rstrip()

    def __repr__(self) -> str:
        return f"<Form {self}>"


def _join(items: list[tuple[str, bool]]) -> str:
    """A comma-separated list, with the optional items in braces."""
    text = ""
    started = False
    for item, optional in items:
        if started:
            text += f"{{, {item}}}" if optional else f", {item}"
        else:
            text += f"{{{item},}} " if optional else item
            started = not optional
    return text


class Entry:
    """One instruction of the table, such as `cp.async.bulk`, with the forms of all its blocks."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.opcode, *words = name.split(".")
        self.prefix = tuple(f".{word}" for word in words)
        """The modifiers that are part of the name."""
        self.class_name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[._]|::", name))
        self.summary = ""
        self.extends: str | None = None
        """The name of the instruction that this is a variant of."""
        self.forms: list[Form] = []

    @property
    def category(self) -> str:
        """That of its first form."""
        return self.forms[0].category

    @property
    def link(self) -> str:
        """That of its first form."""
        return self.forms[0].link

    @cached_property
    def modifiers(self) -> Values:
        """Every modifier that can follow the name."""
        values: Values = {}
        for form in self.forms:
            for slot in form.slots:
                for value, listed in slot.values.items():
                    values[value] = values.get(value, False) or (listed and form.documented)
        return values

    def __repr__(self) -> str:
        return f"<Entry {self.name}>"
