"""The parts of the build that pyproject.toml cannot express: the C parser and the queries."""

import copy
import os
import re
import sys
from pathlib import Path
from sysconfig import get_config_var

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

# The stable ABI gives one wheel for all versions of Python, but free-threaded builds lack it.
STABLE_ABI = not get_config_var("Py_GIL_DISABLED")
FLAGS = ["/std:c11", "/utf-8"] if sys.platform == "win32" else ["-std=c11", "-fvisibility=hidden", "-g0"]

# The parser alone, which editors load. Unlike the binding it needs none of Python's symbols.
LIBRARY = "ptx_ts.editors.libtree-sitter-ptx"


class BuildWithQueries(build_py):
    def run(self) -> None:
        super().run()
        self.copy_tree("queries", os.path.join(self.build_lib, "tree_sitter_ptx", "queries"))


class BuildOptimized(build_ext):
    """Compile the parser without the pragmas by which the generator turns optimization off.

    They save a second of compile time and cost a tenth of the parsing speed.
    """

    def build_extension(self, ext: Extension) -> None:
        parser = Path(self.build_temp, "parser.c")
        parser.parent.mkdir(parents=True, exist_ok=True)
        parser.write_bytes(re.sub(rb"#pragma .*optimize.*", b"", Path("src/parser.c").read_bytes()))
        optimized = copy.copy(ext)
        optimized.sources = [str(parser) if source == "src/parser.c" else source for source in ext.sources]
        super().build_extension(optimized)

    def get_export_symbols(self, ext: Extension) -> list[str]:
        return ["tree_sitter_ptx"] if ext.name == LIBRARY else super().get_export_symbols(ext)

    def get_ext_filename(self, fullname: str) -> str:
        if LIBRARY.endswith(fullname):  # distutils also asks with the last part of the name alone
            return os.path.join(*fullname.split(".")) + ".so"
        return super().get_ext_filename(fullname)


setup(
    ext_modules=[
        Extension(
            name="tree_sitter_ptx._binding",
            sources=["bindings/python/tree_sitter_ptx/binding.c", "src/parser.c"],
            include_dirs=["src"],
            define_macros=[
                ("TREE_SITTER_HIDE_SYMBOLS", None),
                *([("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else []),
            ],
            extra_compile_args=FLAGS,
            py_limited_api=STABLE_ABI,
        ),
        Extension(name=LIBRARY, sources=["src/parser.c"], include_dirs=["src"], extra_compile_args=FLAGS),
    ],
    cmdclass={"build_py": BuildWithQueries, "build_ext": BuildOptimized},
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if STABLE_ABI else {},
)
