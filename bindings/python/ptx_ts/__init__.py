"""Read, search, check and rewrite NVIDIA PTX. See docs/python.md.

>>> module = parse("ld.global.f32 %f1, [%rd1+4];")
>>> module.find("ld.global")[0].a.offset.value
4
"""

import os
from functools import cache
from importlib import import_module


@cache
def _exports() -> dict[str, str]:
    """The module of each public name. They load on first use, so a command pays only for what it needs."""
    with open(os.path.join(os.path.dirname(__file__), "__init__.pyi"), encoding="utf-8") as stub:
        imports = [line.split() for line in stub if line.startswith("from ")]
    return {name: module for _, module, _, name, *_ in imports}


def __getattr__(name: str) -> object:
    if name == "__all__":
        return list(_exports())
    if name not in _exports():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _exports()[name]
    value = (
        import_module(f".{name}", __name__)
        if module == "."
        else getattr(import_module(module, __name__), name)
    )
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_exports()})
