"""Finding instructions in the table. Only the blocks of the opcodes asked for are read."""

import re
from functools import cache

from .forms import Entry, Form
from .scope import Scope
from .text import TableError, lines, sources

# An `instruction` line and all that is indented, blank or a comment after it.
_BLOCK = re.compile(r"\ninstruction (.*)((?:\n[ #].*|\n(?=\n))*)")


@cache
def _blocks() -> dict[str, list[tuple[str, list[str], str]]]:
    """For each opcode: the file, names and text of its blocks."""
    index: dict[str, list[tuple[str, list[str], str]]] = {}
    for family, text in sources().items():
        for head, body in _BLOCK.findall("\n" + text):
            names = head.partition("#")[0].split()
            for opcode in {name.partition(".")[0] for name in names}:
                index.setdefault(opcode, []).append((family, names, body))
    return index


@cache
def _file_scope(family: str) -> Scope:
    parent = None if family == "common" else _file_scope("common")
    return Scope(parent, lines(_BLOCK.sub("", "\n" + sources()[family])))


def _is_form_of(name: str, line: str) -> bool:
    named = line.startswith(name) and line[len(name) : len(name) + 1] in ("", " ", ".", "{", "~")
    return named or line.startswith("*")


def _read_block(entry: Entry, family: str, names: list[str], body: str) -> None:
    own: list[str] = []
    forms: list[tuple[str, list[str]]] = []
    for line in lines(body):
        text = line.lstrip()
        if line.startswith("    ") and forms:
            forms[-1][1].append(text)
        elif any(_is_form_of(name, text) for name in names):
            forms.append((text, []))
        else:
            own.append(text)
    scope = Scope(_file_scope(family), own)
    for text, form_lines in forms:
        if _is_form_of(entry.name, text):
            entry.forms.append(Form(entry, text, Scope(scope, form_lines) if form_lines else scope, family))
    if summaries := scope.lists.get("summary"):
        entry.summary = entry.summary or summaries[names.index(entry.name) % len(summaries)]
    entry.class_name = scope.find("class") or entry.class_name
    entry.extends = scope.find("extends") or entry.extends


@cache
def _load(opcode: str) -> tuple[Entry, ...]:
    found: dict[str, Entry] = {}
    # The block that has the summary is the main one, and its forms come first.
    for family, names, body in sorted(_blocks()[opcode], key=lambda block: "  summary " not in block[2]):
        for name in names:
            if name.partition(".")[0] == opcode:
                try:
                    _read_block(found.setdefault(name, Entry(name)), family, names, body)
                except TableError as error:
                    raise TableError(f"{family}.isa, {name}: {error}") from None
    return tuple(found.values())


def opcodes() -> list[str]:
    """Every opcode, which is the text before the first dot, sorted."""
    return sorted(_blocks())


def instruction_names() -> list[str]:
    """The name of every instruction, sorted. This reads no forms."""
    return sorted({name for blocks in _blocks().values() for _, names, _ in blocks for name in names})


def entries(opcode: str | None = None) -> tuple[Entry, ...]:
    """The instructions with an opcode, or all of them."""
    if opcode is None:
        return tuple(entry for each in opcodes() for entry in _load(each))
    return _load(opcode) if opcode in _blocks() else ()


def find_entry(name: str) -> Entry | None:
    """The instruction with exactly this name, such as "cp.async.bulk"."""
    return next((entry for entry in entries(name.partition(".")[0]) if entry.name == name), None)


def entries_starting(opcode: str, modifiers: tuple[str, ...]) -> list[Entry]:
    """The instructions whose name a mnemonic starts with, the longest first."""
    found = [entry for entry in entries(opcode) if modifiers[: len(entry.prefix)] == entry.prefix]
    return sorted(found, key=lambda entry: -len(entry.prefix))


def known_modifiers(opcode: str | None = None) -> set[str]:
    """Every modifier that an opcode takes, or that any does, with those that are part of a name."""
    return {modifier for entry in entries(opcode) for modifier in (*entry.prefix, *entry.modifiers)}
