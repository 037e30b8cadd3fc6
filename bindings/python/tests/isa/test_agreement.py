"""Quick samples of benchmarks/agreement.py: `check` gives the verdict of ptxas."""

from differential import compare, mutants, report
from end_to_end import WAYS, agreement, check_verdicts, corpus_mutants, moved_headers

from support import needs_corpus


def assert_agreement(probes):
    counts, disagreements = compare(probes, check_verdicts)
    shown = "".join(report(disagreements, probes, 1))
    assert counts[True, True] > 1000 and counts[False, False] > 300
    assert counts[True, False] <= 0.005 * counts[True, True], shown
    assert counts[False, True] <= 0.005 * counts[False, False], shown


def test_mutants_of_the_tables_forms():
    assert_agreement(mutants((), 3000, seed=1))


@needs_corpus
def test_mutants_of_real_instructions():
    assert_agreement(corpus_mutants((), 3000, seed=1, files=80))


@needs_corpus
def test_real_modules_under_other_headers():
    moves = list(moved_headers(seed=1, files=12, moves=2))
    for way in WAYS:
        both, either = agreement(moves, way)
        assert either > 100
        assert both >= 0.99 * either, way
