"""Whichever way a module is printed, ptxas makes the same machine code of it.

The test takes a sample of the corpus. PTX_WHOLE_CORPUS=1 takes every file, which needs about five minutes.
"""

import io
import os

import pytest
from elftools.elf.elffile import ELFFile

import ptx_ts
from support import case_files, corpus_files, ptxas


def machine_code(text, row):
    """The sections that make the program, or None if ptxas compiles nothing. The others record the text."""
    arguments = row["ptxas_args"].replace("compute_", "sm_").split()
    cubin = ptxas(text, *arguments).cubin
    if not cubin:
        return None
    sections = ELFFile(io.BytesIO(cubin)).iter_sections()
    return {
        each.name: each["sh_size"]
        if each["sh_type"] == "SHT_NOBITS" or "shared" in each.name
        else each.data()
        for each in sections
        if each.name.startswith((".text", ".nv.info", ".nv.constant", ".nv.global", ".nv.shared"))
    }


def sample():
    rows = corpus_files("ok")
    if os.environ.get("PTX_WHOLE_CORPUS"):
        return rows
    return {row["path"].split("/")[0]: row for row in rows if int(row["bytes"]) < 30_000}.values()


@pytest.mark.parametrize("row", [*case_files("valid"), *sample()], ids=lambda row: row["path"])
def test_the_same_machine_code(row):
    module = ptx_ts.parse_file(row["file"])
    texts = {
        ptx_ts.unparse(module, canonical=True),
        ptx_ts.unparse(ptx_ts.from_json(ptx_ts.to_json(module))),
        ptx_ts.format_module(module),
    }
    original = machine_code(row["file"].read_bytes(), row)
    assert all(machine_code(text, row) == original for text in texts)


def test_the_comparison_sees_a_changed_operand():
    row = {"ptxas_args": "-arch=compute_90"}
    text = ".version 8.0 .target sm_90 .address_size 64 .global .u32 g; .entry k() {{ st.u32 [g], {}; }}"
    assert None is not machine_code(text.format(1), row) != machine_code(text.format(2), row)
