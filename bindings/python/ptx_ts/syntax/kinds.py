"""Groups of node kinds, read from the grammar's supertypes."""

from .parser import LANGUAGE


def _subtypes(supertype: str) -> frozenset[str]:
    (symbol,) = (symbol for symbol in LANGUAGE.supertypes if LANGUAGE.node_kind_for_id(symbol) == supertype)
    return frozenset(filter(None, map(LANGUAGE.node_kind_for_id, LANGUAGE.subtypes(symbol))))


CALLABLES = _subtypes("callable")
STATEMENTS = CALLABLES | _subtypes("directive") | {"instruction", "label", "block", "variable_declaration"}
EXTRAS = frozenset({"comment", "line_marker"})
