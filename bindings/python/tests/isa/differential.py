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


def mutate(probes, rng, kinds=()):
    """The probes and four mutants of each, with the name of the mutation."""
    found = {} if kinds else dict.fromkeys(probes, "none")
    for probe in probes:
        for kind in rng.choices(kinds or list(MUTATIONS), k=4):
            found.setdefault(MUTATIONS[kind](probe, rng), kind)
    return found


def mutants(names, count, seed, kinds=()):
    """About `count` mutants of the table's forms, spread evenly over the opcodes."""
    rng = random.Random(seed)
    by_opcode = defaultdict(list)
    for form in forms(names):
        by_opcode[form.instruction.opcode].append(form)
    each = max(1, count // len(by_opcode) // 4)
    probes = [instance(rng.choice(pool), rng) for pool in by_opcode.values() for _ in range(each)]
    return mutate(list(filter(None, probes)), rng, kinds)


def table_verdicts(probes):
    """For each probe, the table's first problem with it: "" for none."""
    return {probe: "".join(problem.message for problem in probe.problems()[:1]) for probe in probes}


def compare(probes, verdicts=table_verdicts):
    """Counts of (ptxas rejects, we reject), and the disagreements as (probe, missed, message)."""
    counts, disagreements = Counter(), []
    expected = ptxas_verdicts(probes)
    for probe, ours in verdicts(expected).items():
        theirs = expected[probe]
        if bool(theirs) != bool(ours):  # in a batch, ptxas can blame the neighbour of a wrong line
            theirs = ptxas_verdicts([probe]).get(probe, theirs)
        counts[bool(theirs), bool(ours)] += 1
        if bool(theirs) != bool(ours):
            disagreements.append((probe, bool(theirs), theirs or ours))
    return counts, disagreements


def report(disagreements, mutations, examples):
    """Lines that show some of each kind of disagreement."""
    groups = defaultdict(list)
    for probe, missed, message in disagreements:
        gist = re.sub(r"\d+|\w+(\.[\w:]+)+", "", message)
        groups["MISSED" if missed else "FALSE ", probe.mnemonic.partition(".")[0], gist].append(
            (probe, message)
        )
    for (label, _, _), group in sorted(groups.items()):
        for probe, message in group[:examples]:
            text = re.sub(r"(%\w+)(, \1\b){4,}", lambda run: f"{run[1]} x{run[0].count(',') + 1}", str(probe))
            yield f"{label} x{len(group)} {text} [{mutations[probe]}] {message[:170]}\n"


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
    click.echo("".join(report(disagreements, probes, examples)) + summary(counts))
    sys.exit(bool(disagreements))


if __name__ == "__main__":
    main()
