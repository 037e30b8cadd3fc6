"""The probes of spellings.txt, each as a whole module."""

from functools import cache
from pathlib import Path

from support import ptxas

PRELUDE = """.version 9.0
.target sm_90
.address_size 64
.file 1 "a.cu"
.global .align 4 .u32 g[8];
.func f() { ret; }
.func (.reg .b32 r) h(.reg .b32 x) { ret; }
"""
KERNEL = ".entry k()\n{\n.reg .pred %p<3>; .reg .b32 %r<5>; .reg .f32 %f<5>; .reg .b64 %rd<3>;\n"


def probes():
    found, in_body = {}, False
    for line in Path(__file__).with_suffix(".txt").read_text().split("\n\n", 1)[1].splitlines():
        if line in ("body:", "module:"):
            in_body = line == "body:"
        elif line:
            text = line.replace("\\n", "\n").replace("\\f", "\f").replace("\\r", "\r")
            found[line] = PRELUDE + (f"{KERNEL}{text}\n}}\n" if in_body else f"{text}\n")
    return found


@cache
def verdict(text):
    """ "ok", "syntax" or "semantics"."""
    result = ptxas(text, "-arch=compute_90", "-c")
    return "syntax" if "Parsing error" in result.stderr else "semantics" if result.returncode else "ok"
