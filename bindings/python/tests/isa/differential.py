"""Mutate valid instructions, and print where the table's verdict differs from that of ptxas."""

import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).parents[1]))

from instances import forms, instance
from mutations import MUTATIONS
from probes import ptxas_verdicts


def mutants(names, count, seed, kinds=()):
    """About `count` probes, spread evenly over the opcodes, each with the name of its mutation."""
    rng = random.Random(seed)
    by_opcode = defaultdict(list)
    for form in forms(names):
        by_opcode[form.instruction.opcode].append(form)
    found = {}
    for candidates in by_opcode.values():
        for _ in range(max(1, count // len(by_opcode) // 4)):
            if probe := instance(rng.choice(candidates), rng):
                if not kinds:
                    found.setdefault(probe, "none")
                for kind in rng.choices(kinds or list(MUTATIONS), k=4):
                    found.setdefault(MUTATIONS[kind](probe, rng), kind)
    return found


def compare(probes):
    """Counts of (ptxas rejects, the table rejects), and the disagreements as (probe, missed, message)."""
    counts, disagreements = Counter(), []
    for probe, verdict in ptxas_verdicts(probes).items():
        problems = probe.problems()
        counts[bool(verdict), bool(problems)] += 1
        if bool(verdict) != bool(problems):
            disagreements.append((probe, bool(verdict), verdict or problems[0].message))
    return counts, disagreements


def summary(counts):
    """The two figures that matter."""
    rejected, accepted = (counts[verdict, True] + counts[verdict, False] for verdict in (True, False))
    caught, flagged = counts[True, True], counts[False, True]
    return (
        f"caught {caught} of {rejected} that ptxas rejects ({caught / (rejected or 1):.2%}); "
        f"flagged {flagged} of {accepted} that it accepts ({flagged / (accepted or 1):.2%})"
    )


@click.command(help=__doc__ + " NAMES are families, opcodes or instructions; the default is all.")
@click.argument("names", nargs=-1)
@click.option("--count", "-n", default=3000, help="About how many instructions to try.")
@click.option("--seed", "-s", default=0)
@click.option("--mutation", "-m", "kinds", multiple=True, type=click.Choice(list(MUTATIONS)))
@click.option("--examples", "-e", default=2, help="How many to print of each kind of disagreement.")
def main(names, count, seed, kinds, examples):
    probes = mutants(names, count, seed, kinds)
    counts, disagreements = compare(probes)
    groups = defaultdict(list)
    for probe, missed, message in disagreements:
        gist = re.sub(r"\d+|\w+(\.[\w:]+)+", "", message)
        groups[missed, probe.mnemonic.partition(".")[0], gist].append((probe, message))
    for (missed, _, _), group in sorted(groups.items()):
        for probe, message in group[:examples]:
            text = re.sub(r"(%\w+)(, \1\b){4,}", lambda run: f"{run[1]} x{run[0].count(',') + 1}", str(probe))
            click.echo(
                f"{'MISSED' if missed else 'FALSE '} x{len(group)} {text} [{probes[probe]}] {message[:170]}"
            )
    click.echo(summary(counts))
    sys.exit(bool(disagreements))


if __name__ == "__main__":
    main()
