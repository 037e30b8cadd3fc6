"""What `ptx-ts query` is measured against: a plain loop over py-tree-sitter, with the same grammar."""

import sys
from pathlib import Path

from tree_sitter import Language, Parser, Query, QueryCursor

import tree_sitter_ptx

language = Language(tree_sitter_ptx.language())
parser, query = Parser(language), Query(language, sys.argv[1] + " @match")
for path in sys.argv[2:]:
    for _, captures in QueryCursor(query).matches(parser.parse(Path(path).read_bytes()).root_node):
        (node,) = captures["match"]
        print(f"{path}:{node.start_point.row + 1}:{node.text.decode()}")
