"""How often `ptx-ts check` gives the verdict of ptxas. Needs the test extra, and PTX_CORPUS for real code."""

import sys
from pathlib import Path

import click

TESTS = Path(__file__).resolve().parents[1] / "bindings" / "python" / "tests"
sys.path[:0] = [str(TESTS), str(TESTS / "isa")]

from differential import compare, mutants, report, summary  # noqa: E402
from end_to_end import check_verdicts, corpus_mutants, moved_headers  # noqa: E402


@click.command(help=__doc__)
@click.option("--count", "-n", default=30000, help="About how many instructions to try in each run.")
@click.option("--seed", "-s", default=0)
@click.option("--only", type=click.Choice(["table", "corpus", "headers"]), help="Do just this comparison.")
@click.option("--examples", "-e", default=0, help="How many to print of each kind of disagreement.")
def main(count, seed, only, examples):
    for source, make in (("table", mutants), ("corpus", corpus_mutants)):
        if only in (None, source):
            probes = make((), count, seed)
            counts, disagreements = compare(probes, check_verdicts)
            click.echo("".join(report(disagreements, probes, examples)), nl=False)
            click.echo(f"instructions from the {source}: {summary(counts)}")
    if only in (None, "headers"):
        both = either = modules = 0
        for name, theirs, ours, lines in moved_headers(seed):
            both, either, modules = both + len(theirs & ours), either + len(theirs | ours), modules + 1
            for line in sorted(theirs ^ ours)[:examples]:
                label = "MISSED" if line in theirs else "FALSE "
                click.echo(f"{label} {name}:{line}: {lines[line - 1].strip()[:150]}")
        click.echo(
            f"moved headers: {modules} modules; both blame {both} of the {either} lines that either does"
        )


if __name__ == "__main__":
    main()
