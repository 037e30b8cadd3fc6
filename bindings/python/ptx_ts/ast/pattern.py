"""Instruction patterns, such as `ld.global.v4`, `cvt.f16.f32` and `*.f64`."""

import re
import warnings
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from .. import isa
from ..exceptions import QueryError
from .instruction import Instruction

_PATTERN = re.compile(r"[\w*$]*(?:\.[\w*$:]+)*")


class Pattern:
    """An opcode, and modifiers that an instruction must have among its own. Raises `QueryError`.

    Types must come in the order given. `.shared` also matches `.shared::cta`. `*` stands for any characters.
    """

    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        end = _PATTERN.match(text).end()  # type: ignore[union-attr]
        if end < len(text) or not text:
            raise QueryError(
                "a pattern is an opcode and modifiers, such as ld.global.v4 or *.f64", end, end + 1
            )
        opcode, *words = text.split(".")
        self.opcode = opcode or "*"
        self.modifiers = [f".{word}" for word in words]
        self._verdicts: dict[isa.Mnemonic, bool] = {}

    def matches(self, instruction: Instruction) -> bool:
        mnemonic = instruction.mnemonic
        if (verdict := self._verdicts.get(mnemonic)) is None:
            verdict = self._verdicts[mnemonic] = self._matches(mnemonic)
        return verdict

    def _matches(self, mnemonic: isa.Mnemonic) -> bool:
        if not fnmatchcase(mnemonic.opcode, self.opcode):
            return False
        types = [modifier for modifier in mnemonic.modifiers if modifier in _types()]
        others = [modifier for modifier in mnemonic.modifiers if modifier not in _types()]
        ordered = [
            word for word in self.modifiers if word == ".*" or not any(_fits(each, word) for each in others)
        ]
        # In `cvt.*.f32` the star holds the place of a type. Elsewhere a lone star asks for nothing.
        if len(types) != 2 or len(ordered) != 2:
            ordered = [word for word in ordered if word != ".*"]
        remaining = iter(types)
        return all(any(_fits(each, word) for each in remaining) for word in ordered)

    def misspelling(self) -> QueryError | None:
        """The first word that no instruction in the table has, with the nearest that one does."""
        opcodes = [opcode for opcode in isa.opcodes() if fnmatchcase(opcode, self.opcode)]
        if not opcodes:
            return _unknown(f"no instruction is called `{self.opcode}`", self.opcode, isa.opcodes(), 0)
        known = {modifier for opcode in opcodes for modifier in isa.known_modifiers(opcode)}
        owner = "no instruction has" if "*" in self.opcode else f"{self.opcode} has no"
        for word in re.finditer(r"\.[^.]+", self.text):
            if word[0] != ".*" and not any(_fits(each, word[0]) for each in known):
                return _unknown(f"{owner} modifier `{word[0]}`", word[0], known, word.start())
        return None


def find(instructions: Iterable[Instruction], text: str) -> list[Instruction]:
    pattern = Pattern(text)
    found = list(filter(pattern.matches, instructions))
    if not found and (mistake := pattern.misspelling()):
        warnings.warn(f"{text} finds nothing: {mistake}", stacklevel=3)
    return found


@cache
def _types() -> frozenset[str]:
    return frozenset(isa.type_names())


def _fits(modifier: str, word: str) -> bool:
    return (
        fnmatchcase(modifier, word) or fnmatchcase(modifier, word + "::*") or modifier.startswith(word + "[")
    )


def _unknown(message: str, word: str, known: Iterable[str], start: int) -> QueryError:
    guess = isa.closest(word, known)
    return QueryError(message + (f"; did you mean `{guess}`?" if guess else ""), start, start + len(word))
