"""The files that are timed. They come from the corpus, whose folder PTX_CORPUS names."""

import csv
import os
import subprocess
import sysconfig
import tempfile
from functools import cache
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
# The crate refuses most files. With the initialisers, these are the largest that it accepts.
FOR_THE_CRATE = (
    "nvcc-cub-thrust/thrust.sm_86.ptx",
    "nvcc-cub-thrust/cubblock.sm_90.G.ptx",
    "nvcc-cccl-ptx-wrappers/multimem.sm_90a.ptx",
)
# The largest valid file of each is timed. They were profiled only as a part of the whole corpus.
OTHER_SOURCES = ("nvcc-cutlass", "warp", "gpuocelot")
CUDA_BIN = Path(sysconfig.get_path("purelib"), "nvidia/cu13/bin")
SCRATCH = tempfile.TemporaryDirectory()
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


@cache
def single_inputs() -> list[Input]:
    files = valid_files()
    chosen = [files[path]._replace(name=name) for name, path in TUNED.items()]
    for source in OTHER_SOURCES:
        theirs = (each for path, each in files.items() if path.startswith(source))
        chosen.append(max(theirs, key=lambda each: each.megabytes)._replace(name=source))
    compiled = Path(SCRATCH.name, "untuned.ptx")
    source = Path(__file__).with_name("untuned.cu")
    subprocess.run([CUDA_BIN / "nvcc", "-ptx", "-arch=sm_89", source, "-o", compiled], check=True)
    return [*chosen, Input("untuned", compiled, ["-arch=compute_89", "-c"])]


def crate_inputs() -> list[Input]:
    return [valid_files()[path]._replace(name=Path(path).stem) for path in FOR_THE_CRATE]


def huge_input() -> Input:
    """The large input, with its kernels repeated under new names."""
    large = valid_files()[TUNED["large"]]
    kernels = [(each.name, ptx_ts.unparse(each)) for each in ptx_ts.parse_file(large.path).kernels]
    path = Path(SCRATCH.name, "huge.ptx")
    with open(path, "w", encoding="utf-8") as file:
        file.write(large.path.read_text(encoding="utf-8"))
        while (suffix := file.tell()) < HUGE_BYTES:
            file.writelines(text.replace(name, f"{name}_{suffix}") + "\n" for name, text in kernels)
    return Input("huge", path, large.ptxas_arguments)
