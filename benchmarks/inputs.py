"""The files that are timed. They come from the corpus, whose folder PTX_CORPUS names."""

import csv
import os
from pathlib import Path
from typing import NamedTuple

import ptx_ts

CORPUS = Path(os.environ["PTX_CORPUS"])
TUNED = {
    "tiny": "nvcc-kernels/saxpy.sm_75.ptx",
    "Triton": "triton/attention_bf16.sm_90.ptx",
    "nvcc": "nvcc-cub-thrust/cub.sm_90.ptx",
    "large": "nvcc-cub-thrust/thrust_algos.sm_90.lineinfo.ptx",
    "debug data": "nvcc-kernels/cg.sm_100f.G.ptx",
    "initialisers": "nvcc-kernels/tables.sm_80.ptx",
}
# The largest valid file of each of these sources. No code was profiled on them.
OTHER_SOURCES = ("nvcc-cutlass", "warp", "systemds", "gpuocelot", "halide")
HUGE_BYTES = 50 * 10**6


class Input(NamedTuple):
    name: str
    path: Path
    ptxas_arguments: list[str]

    @property
    def megabytes(self) -> float:
        return self.path.stat().st_size / 1e6


def valid_files() -> dict[str, Input]:
    """All that ptxas accepts, by their paths in the corpus."""
    with open(CORPUS / "MANIFEST.tsv", encoding="utf-8", newline="") as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["ptxas"] == "ok"]
    return {row["path"]: Input(row["path"], CORPUS / row["path"], row["ptxas_args"].split()) for row in rows}


def single_inputs() -> list[Input]:
    files = valid_files()
    chosen = [files[path]._replace(name=name) for name, path in TUNED.items()]
    for source in OTHER_SOURCES:
        theirs = (each for path, each in files.items() if path.startswith(source))
        chosen.append(max(theirs, key=lambda each: each.megabytes)._replace(name=source))
    return chosen


def huge_input(folder: Path) -> Input:
    """The large input, with its kernels repeated under new names."""
    large = valid_files()[TUNED["large"]]
    kernels = [(each.name, ptx_ts.unparse(each)) for each in ptx_ts.parse_file(large.path).kernels]
    with open(folder / "huge.ptx", "w", encoding="utf-8") as file:
        file.write(large.path.read_text(encoding="utf-8"))
        while (suffix := file.tell()) < HUGE_BYTES:
            file.writelines(text.replace(name, f"{name}_{suffix}") + "\n" for name, text in kernels)
    return Input("huge", folder / "huge.ptx", large.ptxas_arguments)
