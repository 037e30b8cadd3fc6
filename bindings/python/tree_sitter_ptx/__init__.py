"""The PTX grammar for tree-sitter: `language()`, and the queries as `HIGHLIGHTS_QUERY` and so on."""

import os

from ._binding import language

__all__ = ["language"]

_PACKAGE = os.path.dirname(__file__)
# A wheel holds the queries inside the package. An editable install has them at the root of the checkout.
_QUERY_FOLDERS = (os.path.join(_PACKAGE, "queries"), os.path.join(_PACKAGE, "..", "..", "..", "queries"))


def __getattr__(name: str) -> str:
    if name.endswith("_QUERY"):
        for folder in _QUERY_FOLDERS:
            path = os.path.join(folder, name.removesuffix("_QUERY").lower() + ".scm")
            if os.path.exists(path):
                with open(path, encoding="utf-8") as file:
                    return file.read()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
