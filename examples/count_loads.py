"""Make a module count its global loads: `python count_loads.py in.ptx > out.ptx`.

After a launch, the host reads the variable `load_count`.
"""

import sys

import ptx_ts
from ptx_ts import ops

COUNTER = ptx_ts.parse_statements(".visible .global .align 8 .u64 load_count;")
COUNT = ops.Red(space=".global", op=".add", type=".u64", a="[load_count]", b=1)


def instrument(node: ptx_ts.Node) -> ptx_ts.Node | list[ptx_ts.Node]:
    match node:
        case ops.Ld(space=".global"):
            return [COUNT.replace(guard=node.guard), node]
        case ptx_ts.AddressSize():
            return [node, *COUNTER]
    return node


module = ptx_ts.parse_file(sys.argv[1]).transform(instrument)
sys.stdout.buffer.write(ptx_ts.unparse(module).encode("utf-8", "surrogateescape"))
