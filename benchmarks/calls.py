"""Time one call of the API, or of a peer, on one core: `python benchmarks/calls.py NAME FILE`.

Prints the least seconds of several runs. Exits with 1 if the peer does not accept the file.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ptx_ts
from ptx_ts.syntax.parser import parse_pieces

SECONDS = 1


def syntax_tree(text: str) -> Callable[[], object]:
    data = text.encode()
    return lambda: sum(piece.root.child_count for piece in parse_pieces(data))


def read_operands(text: str) -> ptx_ts.Module:
    module = ptx_ts.parse(text)
    for instruction in module.instructions():
        for _ in instruction.operands:
            pass
    return module


def pyptx(text: str) -> Callable[[], object]:
    from pyptx.parser import parse

    return partial(parse, text)


def edit(module: ptx_ts.Module) -> str:
    def guard_stores(node: ptx_ts.Node) -> ptx_ts.Node:
        return node.replace(guard="%p1") if isinstance(node, ptx_ts.ops.St) else node

    return ptx_ts.unparse(module.transform(guard_stores))


def on_module(function: Callable[[ptx_ts.Module], object]) -> Callable[[str], Callable[[], object]]:
    return lambda text: partial(function, ptx_ts.parse(text))


# Each makes the call to time, from the text.
CALLS: dict[str, Callable[[str], Callable[[], object]]] = {
    "syntax tree": syntax_tree,
    "parse": lambda text: partial(read_operands, text),
    "pyptx": pyptx,
    "check": on_module(lambda module: ptx_ts.check(module)),
    "find": on_module(lambda module: module.find("ld.global")),
    "walk": on_module(lambda module: sum(1 for _ in ptx_ts.walk(module))),
    "transform, unparse": on_module(edit),
    "canonical": on_module(lambda module: ptx_ts.unparse(module, canonical=True)),
    "to_json": on_module(lambda module: ptx_ts.to_json(module)),
    "from_json": lambda text: partial(ptx_ts.from_json, ptx_ts.to_json(ptx_ts.parse(text))),
}


def least_seconds(call: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < SECONDS and len(times) < 200:
        started = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - started)
        del result  # for no peer does freeing the tree count
    return min(times)


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(least_seconds(CALLS[sys.argv[1]](Path(sys.argv[2]).read_text(encoding="utf-8", errors="replace"))))
