"""Time every command and the main calls beside their peers, and print the tables of docs/performance.md.

    pip install '.[bench]' && PTX_CORPUS=… python benchmarks/run.py [TABLE]…

A ratio is the peer's time over ours, so one below 1 is a row that we lose. The crate needs `cargo`.
"""

import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from calls import CALLS
from inputs import CUDA_BIN, Input, crate_inputs, huge_input, single_inputs, valid_files

import ptx_ts

HERE = Path(__file__).parent
PTX_TS = Path(sysconfig.get_path("scripts"), "ptx-ts")
PTXAS = CUDA_BIN / "ptxas"
MMA = '(instruction opcode: "mma")'
# Peak memory is inherited through fork, so a small process starts each command and reports on it.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - started
print(seconds, usage.ru_maxrss / 1000, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.{int(self.seconds < 0.01)}f} ms, {self.megabytes:,.0f} MB"


def launch(command: Sequence[object], stdout: int) -> tuple[Cost, int, bytes]:
    arguments = [sys.executable, "-SEc", LAUNCHER, *map(str, command)]
    result = subprocess.run(arguments, stdout=stdout, stderr=subprocess.PIPE, check=True)
    seconds, megabytes, status = result.stderr.splitlines()[-1].split()
    return Cost(float(seconds), float(megabytes)), int(status), result.stdout


def process(*command: object) -> Cost:
    """The best of several runs of a whole process, which must succeed."""
    costs: list[Cost] = []
    while (spent := sum(each.seconds for each in costs)) < 0.5 or (len(costs) < 3 and spent < 4):
        cost, status, _ = launch(command, subprocess.DEVNULL)
        assert status == 0 or (status == 1 and command[1] in ("query", "find")), command
        costs.append(cost)
    return min(costs)


def reported(*command: object) -> Cost | None:
    """The time that a program prints, or None if it refuses its input."""
    cost, status, output = launch(command, subprocess.PIPE)
    return None if status else cost._replace(seconds=float(output))


def call(name: str, each: Input) -> Cost | None:
    return reported(sys.executable, HERE / "calls.py", name, each.path)


def ptxas(each: Input) -> list[object]:
    return [PTXAS, *each.ptxas_arguments, each.path, "-o", os.devnull]


def ratio(peer: Cost | None, ours: Cost | None) -> str:
    return (
        f"{peer.seconds / ours.seconds:.{1 + (peer.seconds < 2 * ours.seconds)}f}x" if peer and ours else "-"
    )


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(head)} |\n{'|---' * len(head)}|")
    for row in rows:
        print(f"| {' | '.join('refused' if cell is None else str(cell) for cell in row)} |", flush=True)


def parse_table() -> None:
    target = os.environ.get("CARGO_TARGET_DIR", HERE / "crate/target")
    subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=HERE / "crate", check=True)

    def row(each: Input) -> Sequence[object]:
        tree, ours, pyptx = (call(name, each) for name in ("syntax tree", "parse", "pyptx"))
        crate = reported(Path(target, "release/crate-peer"), each.path, 3)
        ratios = ratio(pyptx, tree), ratio(pyptx, ours), ratio(crate, ours)
        return each.name, f"{each.megabytes:.3f}", tree, ours, pyptx, crate, *ratios

    head = "Input", "MB", "Syntax tree", "AST", "pyptx", "Crate", "Tree/pyptx", "AST/pyptx", "AST/crate"
    table("Text to tree, on one core", head, map(row, single_inputs() + crate_inputs()))


def calls_table() -> None:
    names = [name for name in CALLS if name not in ("syntax tree", "pyptx")]
    rows = ((each.name, *(call(name, each) for name in names)) for each in single_inputs()[1:4])
    table("Calls of the API, on one core", ("Input", *names), rows)


def check_table() -> None:
    def row(each: Input) -> Sequence[object]:
        ours, peer = process(PTX_TS, "check", each.path), process(*ptxas(each))
        return each.name, ours, peer, ratio(peer, ours)

    def assemble_all() -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(lambda each: subprocess.run(ptxas(each), capture_output=True, check=True), files))
        return time.perf_counter() - started

    files = list(valid_files().values())
    command = [PTX_TS, "check", *(each.path for each in files)]
    # In turns, since a shared machine's speed drifts over the time that these take.
    rounds = [(process(*command), assemble_all()) for _ in range(3)]
    ours = min(cost for cost, _ in rounds)
    largest = process(*ptxas(max(files, key=lambda each: each.megabytes)))
    peer = largest._replace(seconds=min(seconds for _, seconds in rounds))
    whole = f"{len(files)} valid files, on all cores", ours, peer, ratio(peer, ours)
    head = "Input", "ptx-ts check", "Front end of ptxas", "Ratio"
    table("Checking", head, [whole, *map(row, single_inputs())])


def commands(each: Input, kernel: str) -> dict[str, list[object]]:
    plain = ("check", "parse", "fmt", "ast", "stats", "info", "cfg")
    return {
        **{name: [name, each.path] for name in plain},
        "query": ["query", '(instruction opcode: "ld")', each.path],
        "find": ["find", "ld.global", each.path],
        "ast -f json": ["ast", "-f", "json", each.path],
        "extract": ["extract", "-k", kernel, each.path],
        "highlight": ["highlight", "--color", "always", each.path],
        "diff": ["diff", each.path, each.path],
    }


def first_kernel(each: Input) -> str:
    return ptx_ts.parse_file(each.path).kernels[0].name


def commands_table() -> None:
    inputs = single_inputs()
    columns = [commands(each, first_kernel(each)) for each in inputs]
    checks = [process(PTX_TS, *column["check"]) for column in columns]

    def row(name: str) -> Sequence[object]:
        files = 2 if name == "diff" else 1
        costs = (process(PTX_TS, *column[name]) for column in columns)
        cells = (
            f"{cost.seconds / files / check.seconds:.1f}, {cost.megabytes:.0f} MB"
            for cost, check in zip(costs, checks, strict=True)
        )
        return f"`{name}`", *cells

    head = "Command", *(each.name for each in inputs)
    title = "Other commands: time for each input file, as a multiple of that of `check`"
    table(title, head, map(row, list(columns[0])[1:]))


def query_table() -> None:
    paths = [each.path for each in valid_files().values()]
    loop = process(sys.executable, HERE / "plain_query.py", MMA, *paths)
    ours = process(PTX_TS, "query", MMA, *paths)
    imports = process(sys.executable, "-c", "import click, tree_sitter")
    tiny = process(PTX_TS, "query", '(instruction opcode: "ld")', single_inputs()[0].path)
    rows = [
        ("`mma` in the corpus", ours, "A plain py-tree-sitter loop", loop, ratio(loop, ours)),
        ("`ld` in the tiny file", tiny, "`import click, tree_sitter`", imports, ratio(imports, tiny)),
    ]
    table("Searching", ("Job", "ptx-ts query", "Peer", "Its cost", "Ratio"), rows)


def huge_table() -> None:
    large = single_inputs()[3]
    kernel = first_kernel(large)
    huge = huge_input()

    def row(name: str, small: Sequence[object], big: Sequence[object]) -> Sequence[object]:
        before, cost = process(*small), process(*big)
        size = huge.megabytes * (2 if name == "diff" else 1)
        slowdown = (cost.seconds / huge.megabytes) / (before.seconds / large.megabytes)
        return f"`{name}`", cost, f"{cost.megabytes / size:.1f}x", f"{slowdown:.1f}x"

    smaller = commands(large, kernel)
    rows = [
        row(name, [PTX_TS, *smaller[name]], [PTX_TS, *big]) for name, big in commands(huge, kernel).items()
    ]
    head = "Command", "Cost", "Memory over input", "Time for a byte, over that at 5 MB"
    table(f"A module of {huge.megabytes:.0f} MB", head, [*rows, row("ptxas", ptxas(large), ptxas(huge))])


TABLES: dict[str, Callable[[], None]] = {
    "parse": parse_table,
    "calls": calls_table,
    "check": check_table,
    "commands": commands_table,
    "query": query_table,
    "huge": huge_table,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(TABLES):
        sys.exit(f"{__doc__}\nThe tables: {', '.join(TABLES)}")
    for chosen in sys.argv[1:] or TABLES:
        TABLES[chosen]()
