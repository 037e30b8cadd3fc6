"""The comparison with ptxas through `ptx_ts.check` on text, and with real code as the starting point."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

from differential import mutate
from instances import REGISTER_TYPES, header_for
from probes import Probe, arch_for, by_header, module

import ptx_ts
from ptx_ts import isa
from ptx_ts.ast.arguments import to_arg
from ptx_ts.isa import Arg
from support import corpus_files, ptxas

MOVED_SOURCES = ("triton/", "nvcc-cccl-ptx-wrappers/")
WAYS = ("in the text", "by --target and --ptx-version")
LARGEST_SEED_FILE = 400_000


def _errors(text, **header):
    found = ptx_ts.check(ptx_ts.parse(text, tolerant=True), **header)
    return [each for each in found if each.severity == "error"]


def check_verdicts(probes):
    """For each probe, the first error that `check` finds on its line: "" for none."""
    verdicts = dict.fromkeys(probes, "")
    for batch in by_header(probes):
        for error in _errors(module(batch)):
            if error.line > 1:
                probe = batch[(error.line - 2) // 2]
                verdicts[probe] = verdicts[probe] or error.message
    return verdicts


def _as_probe(instruction, symbols):
    """A real instruction with its names replaced by those that probes have, if they have the like."""

    def describe(name):
        declared = symbols.lookup(name, instruction)
        if name in isa.special_registers():
            return Arg("special", name=name)
        if declared and declared.space == ".reg" and declared.type in REGISTER_TYPES:
            return Arg("register", declared.type)
        if declared and declared.space in (".global", ".shared", ".const", ".local", ".param"):
            return Arg("variable", ".b32", space=declared.space, array=declared.space != ".param")
        return Arg("label") if declared and declared.kind == "label" else isa.UNKNOWN

    def usable(arg):
        finite = arg.kind != "float" or abs(arg.value) < 1e30
        return arg.kind not in ("unknown", "list", "element") and finite and all(map(usable, arg.items))

    args = tuple(to_arg(operand, describe) for operand in instruction.operands)
    if all(map(usable, args)) and (header := header_for(isa.requirements(instruction.mnemonic, args))):
        return Probe(instruction.mnemonic.text, args, *header)
    return None


def corpus_mutants(names, count, seed, files=None):
    """Like `differential.mutants`, from one instance of each mnemonic in some files of the corpus."""
    rng = random.Random(seed)
    paths = [row["file"] for row in corpus_files("ok") if row["file"].stat().st_size <= LARGEST_SEED_FILE]
    by_opcode = defaultdict(dict)
    for path in rng.sample(paths, files or len(paths)):
        parsed = ptx_ts.parse_file(path)
        symbols = ptx_ts.Symbols(parsed)
        for instruction in parsed.instructions():
            seen, text = by_opcode[instruction.opcode], instruction.mnemonic.text
            if (not names or instruction.opcode in names) and not seen.get(text):
                seen[text] = _as_probe(instruction, symbols)
    pools = [pool for seen in by_opcode.values() if (pool := list(filter(None, seen.values())))]
    return mutate([rng.choice(pool) for pool in pools for _ in range(max(1, count // len(pools) // 4))], rng)


class Move(NamedTuple):
    """A real module under another header, and the numbers of the lines that are blamed."""

    name: str
    lines: list[str]
    by_ptxas: set[int]
    by_check: dict[str, set[int]]
    """For each way to give the header."""


def agreement(moves, way):
    """How many lines both blame, and how many either does."""
    both = sum(len(move.by_ptxas & move.by_check[way]) for move in moves)
    return both, sum(len(move.by_ptxas | move.by_check[way]) for move in moves)


def moved_headers(seed, files=None, moves=6):
    """Each of some Triton and cuda::ptx modules, under `moves` random headers."""
    rng = random.Random(seed)
    rows = [row for row in corpus_files("ok") if row["path"].startswith(MOVED_SOURCES)]
    recent = [target for target in isa.targets().values() if target.number >= 50]
    for row in rng.sample(rows, files or len(rows)):
        original = row["file"].read_text()
        for target in rng.sample(recent, moves):
            version = isa.version_text(rng.choice([each for each in isa.versions() if each >= target.since]))
            text = re.sub(r"(?m)^\.version [\d.]+", f".version {version}", original, count=1)
            text = re.sub(r"(?m)^\.target \w+", f".target {target.name}", text, count=1)
            result = ptxas(text, "-c", f"-arch={arch_for(target.name)}")
            found = re.findall(r"line (\d+); (error|fatal)", result.stderr)
            lines = text.split("\n")
            # ptxas reads no further than a fatal error, and blames the last line of a statement.
            end = min((int(line) for line, kind in found if kind == "fatal"), default=len(lines))
            theirs = {_statement_end(lines, int(line)) for line, _ in found}
            errors = _errors(text), _errors(original, target=target.name, version=version)
            ours = [{_statement_end(lines, each.line) for each in own if each.line <= end} for own in errors]
            name = f"{row['path']} as {version} {target.name}"
            yield Move(name, lines, theirs, dict(zip(WAYS, ours, strict=True)))


def _statement_end(lines, line):
    """The last line of the instruction that is on a line, or that line itself."""
    while line < len(lines) and re.search(
        r"^\s*[^.\s].*,\s*$|^\s*call[\w.]*\s*$", lines[line - 1].split("//")[0]
    ):
        line += 1
    return line
