"""Time opening a file in real editors and typing in its middle: `python benchmarks/editors.py FILE`.

Each time runs until tmux shows the result, so it includes a few milliseconds of polling. The row for the same
text as a .txt file shows what the editor costs by itself. It needs nvim, hx and tmux on PATH.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bindings/python/tests/editors"))

from terminal import Terminal, set_up, write

TYPED = "o@%p1 ld.global.v2.f32 {%f1, %f2}, [%rd1+8];\radd.s32 %r1, %r2, 1;"


def measure(home: Path, *command: str) -> str:
    started = time.perf_counter()
    with Terminal(home, *command, rows=50) as editor:
        while ";" not in editor.plain():
            pass
        opened = time.perf_counter() - started
        time.sleep(2)  # Neovim draws first, and parses in the background
        delays = []
        for key in TYPED:
            before, started = editor.plain(), time.perf_counter()
            editor.type(key)
            while editor.plain() == before:
                pass
            delays.append(1000 * (time.perf_counter() - started))
            time.sleep(0.1)
        colours = len({span.style for span in editor.screen().spans})
    return f"{opened:.2f} s | {statistics.median(delays):.0f} ms | {max(delays):.0f} ms | {colours}"


def main(source: Path) -> None:
    middle = source.read_bytes().count(b"\n") // 2
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        set_up(home, "nvim")
        set_up(home, "helix")
        write(home / ".config/nvim/init.lua", "vim.g.ptx_ts_lsp = false vim.o.swapfile = false")
        write(home / ".config/helix/config.toml", "editor.lsp.enable = false\neditor.auto-pairs = false\n")
        for name in ("big.ptx", "big.txt"):
            shutil.copyfile(source, home / name)
        folding = ("--cmd", "set foldmethod=expr foldlevel=99")
        print(
            "| Editor | First screen | Median key | Slowest key | Styles on screen |\n|---|---|---|---|---|"
        )
        for title, command in {
            "Neovim, as plain text": ("nvim", f"+{middle}", "big.txt"),
            "Neovim": ("nvim", f"+{middle}", "big.ptx"),
            "Neovim, with folds": ("nvim", *folding, f"+{middle}", "big.ptx"),
            "Helix, as plain text": ("hx", f"big.txt:{middle}"),
            "Helix": ("hx", f"big.ptx:{middle}"),
        }.items():
            print(f"| {title} | {measure(home, *command)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
