"""The small modules in probes/, and the verdict of ptxas on a module.

A line `== TEMPLATE [VERSION TARGET]` says what the probes after it are put into. A probe is the codes that
the checker should give, two blanks, and its text, with Python's escapes. In place of codes, `ok` means none,
and `missed` a known exception. The text is broken into lines after each statement.
"""

import re
from pathlib import Path
from typing import NamedTuple

from support import ptxas

_HEADER = ".version {version}\n.target {target}\n.address_size 64\n"
_KERNEL = """.global .u32 g; .shared .u32 s; .const .u32 c;
.visible .entry k(.param .u32 n) {{
.reg .pred %p<4>; .reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .f32 %f<4>; .reg .f64 %fd<4>;
{text}
}}
"""
_CALLEES = """.extern .func none();
.extern .func (.param .b32 r) one(.param .b32 a);
.extern .func real(.param .f32 a);
.extern .func big(.param .align 8 .b8 a[16]);
.extern .func open(.param .b32 a, .param .align 8 .b8 rest[]);
"""
_TEMPLATES = {
    "bare": "{text}\n",
    "module": _HEADER + "{text}\n",
    "body": _HEADER + _KERNEL,
    "caller": _HEADER + _CALLEES + _KERNEL,
}


class Probe(NamedTuple):
    codes: list[str]
    text: str
    module: bytes


def build(text, template, version="9.0", target="sm_90"):
    lines = re.sub(r"(?<=;) |(?<= \}) ", "\n", text).encode().decode("unicode_escape")
    return _TEMPLATES[template].format(text=lines, version=version, target=target).encode("latin-1")


def probes():
    for path in sorted(Path(__file__).with_name("probes").glob("*.txt")):
        for line in path.read_text().splitlines():
            if line.startswith("== "):
                setting = line.split()[1:]
            elif line:
                codes, text = line.split("  ", 1)
                yield Probe([] if codes == "ok" else codes.split(), text, build(text, *setting))


def architecture(module):
    """What follows `compute_` or `sm_` in the -arch that suits a module."""
    text = module.decode("latin-1").replace("sm_101", "sm_110")
    found = re.search(r"(?:sm|compute)_(75|8[06-9]|90a?|1(?:0[037]|10|2[01])[af]?)", text)
    return found[1] if found else "90"


def blamed_lines(said):
    return {int(each) for each in re.findall(r"line (\d+); (?:error|fatal)", said or "")}


def refusal(module):
    """What the front end of ptxas says against a module, or None."""
    arch = f"-arch=compute_{architecture(module)}"
    # -c refuses old versions and several results. Without it, .extern names are unresolved.
    result = ptxas(module, arch, "-c")
    if result.returncode and re.search("compile.only|3.1 or later|ABI", result.stderr):
        result = ptxas(module, arch)
    return (result.stderr or "crashed") if result.returncode else None
