"""From the syntax node of an instruction to its parts.

Visiting a syntax node from Python costs more than parsing it did. So what the nodes of one instruction show
is remembered for all that differ from it only in letters and digits: where the guard, mnemonic and operands
are.
"""

import string
from collections.abc import Callable
from operator import itemgetter

from tree_sitter import Node as Syntax

from .. import isa
from ..text import decode
from .instruction import Instruction, Parts, class_of
from .lift_values import Values

SHAPE = bytes.maketrans((string.ascii_letters + string.digits).encode(), b"a" * 52 + b"0" * 10)
Lifted = tuple[type[Instruction], Parts]

# Matching a mnemonic against the table is slow, and its result is the same in every module.
_MNEMONICS: dict[bytes, tuple[type[Instruction], isa.Mnemonic]] = {}
_MAX_MNEMONICS = 2**14


class Instructions:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._value = values.__getitem__
        self.layouts: dict[bytes, Callable[[bytes], tuple[bytes, ...]]] = {}
        """By shape: a function that cuts text into its guard, mnemonic and operands."""

    def lift_like(self, text: bytes, cut: Callable[[bytes], tuple[bytes, ...]], node: Syntax) -> Lifted:
        """Lift an instruction whose layout is known."""
        guard, head, *operands = cut(text)
        try:
            cls, mnemonic = _MNEMONICS[head]
            return cls, (mnemonic, tuple(map(self._value, operands)), self._value(guard) if guard else None)
        except KeyError:
            return self.lift(text, node, remember=False)

    def lift(self, text: bytes, node: Syntax, remember: bool = True) -> Lifted:
        values = self._values
        start = node.start_byte
        operands = node.children_by_field_name("operand")
        guard = node.child_by_field_name("guard") if text[0] == 64 else None  # "@"
        head_start = guard.end_byte - start if guard else 0
        head_end = operands[0].start_byte - start if operands else len(text) - 1
        head = text[head_start:head_end]
        cls, mnemonic = _MNEMONICS.get(head) or self._mnemonic(head, node)
        # Without a blank before it, where the first operand starts depends on the letters: `.const[2]`,
        # `.5e3`.
        set_apart = not operands or (head[-1:].isspace() and text[head_end] != 46)  # "."
        if remember and set_apart and len(head.split()) == 1 and b"[" not in head:
            cuts = [slice(each.start_byte - start, each.end_byte - start) for each in operands]
            cut = itemgetter(slice(head_start), slice(head_start, head_end), *cuts)
            self.layouts[text.translate(SHAPE)] = cut
        return cls, (mnemonic, tuple(map(values.lift, operands)), guard and values.lift(guard))

    def _mnemonic(self, head: bytes, node: Syntax) -> tuple[type[Instruction], isa.Mnemonic]:
        data = self._values.data
        modifiers = tuple(
            [
                decode(data[each.start_byte : each.end_byte])
                for each in node.children_by_field_name("modifier")
            ]
        )
        mnemonic = isa.lookup(self._values.text(node, "opcode"), modifiers)
        if len(_MNEMONICS) > _MAX_MNEMONICS:
            _MNEMONICS.clear()
        _MNEMONICS[head] = found = class_of(mnemonic), mnemonic
        return found
