"""Single instructions as text, and ptxas's verdict on thousands of them at a time."""

import re
import struct
from collections import defaultdict
from typing import NamedTuple

from ptx_ts import isa
from ptx_ts.isa import Arg
from support import ptxas

BATCH = 500
STOP = "stop here\n"
"""A syntax error, which keeps ptxas from going on to its second stage."""


class Probe(NamedTuple):
    """One instruction under one header."""

    mnemonic: str
    args: tuple[Arg, ...]
    version: isa.Version
    target: str

    def problems(self):
        """The table's verdict."""
        options = ("texmode_independent",) * _has_sampler(self)
        return isa.judge(isa.lookup_text(self.mnemonic), self.args, self.version, self.target, options)

    def __str__(self):
        return f"{source(self)[1]}  // {isa.version_text(self.version)} {self.target}"


def source(probe):
    """The declarations that a probe needs in its kernel, and its text. A register is named after its type."""
    declarations = {}
    lists = [position for position, arg in enumerate(probe.args) if arg.kind == "list"]
    results, parameters = int(0 in lists), int(any(lists))

    def declared(name, declaration):
        declarations[declaration.format(name)] = None
        return name

    def body(arg):
        items = ", ".join(map(text, arg.items))
        vector = f".v{arg.length}" if arg.length else ""
        name = f"{vector}{arg.type}".replace(".", "")
        match arg.kind:
            case "register":
                return declared(f"%{name}", f".reg {vector} {arg.type} {{}};")
            case "variable" if isa.type_family(arg.type) == "opaque":
                return f"a_{name}"
            case "variable" if arg.space == ".param" and re.match(r"st\.|.*::func", probe.mnemonic):
                return declared("own_param", ".param .b32 {};")
            case "variable":
                return f"in_{arg.space[1:]}"
            case "special":
                return arg.name
            case "integer":
                return str(arg.value)
            case "float":
                return f"0f{struct.pack('>f', arg.value).hex()}" if arg.type == ".f32" else repr(arg.value)
            case "function":
                return f"f{results}{parameters}"
            case "prototype":
                signature = "(.reg .b32 _) " * results + "_" + " (.reg .b32 _)" * parameters
                return declared("proto", f"{{}}: .callprototype {signature};")
            case "targets":
                return declared("table", "{}: .branchtargets start;")
            case "element":
                return f"{text(arg.items[0])}[{text(arg.items[1])}]"
            case "pair":
                return "|".join(map(text, arg.items))
        fixed = {"sink": "_", "label": "start", "kernel": "other"}
        return (fixed | {"vector": f"{{{items}}}", "address": f"[{items}]", "list": f"({items})"})[arg.kind]

    def text(arg):
        return f"{arg.sign or ''}{body(arg)}{arg.suffix or ''}{'+4' * arg.offset}"

    instruction = f"{probe.mnemonic} {', '.join(map(text, probe.args))}".rstrip() + ";"
    if "in_local" in instruction:
        declarations[".local .b32 in_local[4];"] = None
    return " ".join(declarations), instruction


def _has_sampler(probe):
    """Whether it names a sampler apart from its texture, which the header must allow."""
    arguments = [item for arg in probe.args for item in (arg, *arg.items)]
    texture = any(entry.category == "texture" for entry in isa.entries(probe.mnemonic.partition(".")[0]))
    return any(
        arg.type == ".samplerref" or (texture and arg.kind == "address" and len(arg.items) == 3)
        for arg in arguments
    )


def header_of(probe):
    """What probes must share to be in one module."""
    return probe.version, probe.target, _has_sampler(probe), probe.mnemonic.startswith("trace.")


def module(probes):
    """A module with a kernel for each probe. Probe `n` is on line `2n + 3`, after a line of declarations."""
    version, target, sampler, traces = header_of(probes[0])
    head = [f".version {isa.version_text(version)} .target {target}{', texmode_independent' * sampler}"]
    head += [".address_size 64"] * (version >= (2, 3))
    head += ['.metadata_section { .metadata_domain 1 .metadata 1 { "a", "b" } }'] * traces
    head += [f"{space} .b32 in_{space[1:]}[4];" for space in (".global", ".shared", ".const")]
    opaque = ["texref", "surfref"] + ["samplerref"] * sampler
    head += [f".global .{kind} a_{kind};" for kind in opaque if version >= (1, 5)]
    head += [".func f00 { ret; } .func f01 (.reg .b32 a) { ret; } .func (.reg .b32 r) f10 { ret; }"]
    head += [".func (.reg .b32 r) f11 (.reg .b32 a) { ret; } .entry other { ret; }"]
    opening = "(.param .b32 in_param) {" if version >= (1, 4) else "{ .param .b32 in_param;"
    lines = [" ".join(head)]
    for number, (declarations, instruction) in enumerate(map(source, probes)):
        lines += [f".entry k{number} {opening} start: {declarations}", f"{instruction} }}"]
    return "\n".join(lines) + "\n"


def arch_for(name):
    """The `-arch` that runs only the front end on a module for this target. An old one needs a newer one."""
    target = isa.find_target(name)
    return f"compute_{max(target.number, 86)}{target.suffix}"


def _assemble(probes, tail=""):
    """Whether ptxas takes the probes, and its errors as (line, message)."""
    result = ptxas(module(probes) + tail, f"-arch={arch_for(probes[0].target)}")
    errors = re.findall(r"line (\d+); (?:error|fatal) *: (.*)", result.stderr)
    return result.returncode == 0, [(int(line), text) for line, text in errors] or [
        (0, result.stderr or "crash")
    ]


def _first_stage(probes, verdicts):
    """Record the errors that ptxas finds while reading, and return the probes that have none."""
    clean = []
    while probes:
        _, errors = _assemble(probes, STOP)
        blamed = defaultdict(list)
        for line, text in errors:
            if line == 1:  # the header does not allow what the probes refer to
                return clean
            blamed[(line - 2) // 2].append(text if line % 2 else None)
        if -1 in blamed:  # a crash
            if len(probes) == 1:
                verdicts[probes[0]] = errors[0][1]
                return clean
            half = len(probes) // 2
            return clean + _first_stage(probes[:half], verdicts) + _first_stage(probes[half:], verdicts)
        read = max(blamed) + 1  # a syntax error ends the run
        for index, probe in enumerate(probes[:read]):
            if index in blamed:
                verdicts[probe] = None if None in blamed[index] else "; ".join(dict.fromkeys(blamed[index]))
            else:
                clean.append(probe)
        probes = probes[read:]
    return clean


def _second_stage(probes, verdicts):
    """Find by halving the errors that show only in a module with no others, at the line of some macro."""
    accepted, errors = _assemble(probes)
    if accepted or len(probes) == 1:
        verdicts.update(dict.fromkeys(probes, "" if accepted else f"(late) {errors[0][1]}"))
    else:
        _second_stage(probes[: len(probes) // 2], verdicts)
        _second_stage(probes[len(probes) // 2 :], verdicts)


def by_header(probes):
    """The distinct probes, in batches that can share a module."""
    groups = defaultdict(list)
    for probe in dict.fromkeys(probes):
        groups[header_of(probe)].append(probe)
    return [
        group[start : start + BATCH] for group in groups.values() for start in range(0, len(group), BATCH)
    ]


def ptxas_verdicts(probes):
    """For each probe, what the front end of ptxas holds against it: "" for nothing.

    A probe is left out if its header does not even allow its registers to be declared.
    """
    verdicts = {}
    for batch in by_header(probes):
        if clean := _first_stage(batch, verdicts):
            _second_stage(clean, verdicts)
    return {probe: verdict for probe, verdict in verdicts.items() if verdict is not None}
