"""How often `ptx-ts check` gives the verdict of ptxas. Needs the test extra, and PTX_CORPUS for real code."""

import sys
from pathlib import Path

import click

TESTS = Path(__file__).resolve().parents[1] / "bindings" / "python" / "tests"
sys.path[:0] = [str(TESTS), str(TESTS / "isa")]

from differential import compare, mutants, report, summary  # noqa: E402
from end_to_end import WAYS, agreement, check_verdicts, corpus_mutants, moved_headers  # noqa: E402

from support import CORPUS  # noqa: E402


@click.command(help=__doc__)
@click.option("--count", "-n", default=30000, help="About how many instructions to try in each run.")
@click.option("--seed", "-s", default=0)
@click.option("--only", type=click.Choice(["table", "corpus", "headers"]), help="Do just this comparison.")
@click.option("--examples", "-e", default=0, help="How many to print of each kind of disagreement.")
def main(count, seed, only, examples):
    if CORPUS is None and only != "table":
        raise click.UsageError("set PTX_CORPUS to the folder of real files, or give --only table")
    for source, make in (("table", mutants), ("corpus", corpus_mutants)):
        if only in (None, source):
            probes = make((), count, seed)
            counts, disagreements = compare(probes, check_verdicts)
            click.echo("".join(report(disagreements, probes, examples)), nl=False)
            click.echo(f"instructions from the {source}: {summary(counts)}")
    if only in (None, "headers"):
        moves = list(moved_headers(seed))
        for way in WAYS:
            for move in moves:
                for line in sorted(move.by_ptxas ^ move.by_check[way])[:examples]:
                    label = "MISSED" if line in move.by_ptxas else "FALSE "
                    click.echo(f"{label} {move.name}:{line}: {move.lines[line - 1].strip()[:150]}")
            both, either = agreement(moves, way)
            click.echo(
                f"{len(moves)} headers moved {way}: "
                f"both blame {both} of the {either} lines that either does ({both / either:.2%})"
            )


if __name__ == "__main__":
    main()
