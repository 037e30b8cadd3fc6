"""ptxas assembles every form of the table, with every modifier value."""

import random

import pytest
from instances import HEAD, covering, forms
from probes import ptxas_verdicts

from ptx_ts.isa.text import sources

FAMILIES = [family for family, text in sources().items() if HEAD.search(text)]


@pytest.mark.parametrize("family", FAMILIES)
def test_ptxas_assembles_every_form_with_every_value(family):
    rng = random.Random(0)
    probes, failures = [], []
    for form in forms([family]):
        if form.family == family:
            found, missing = covering(form, rng)
            probes += found
            failures += [f"no valid instance of `{form}` has {value}" for value in missing]
    verdicts = ptxas_verdicts(probes)
    failures += [f"{probe}: {verdicts.get(probe)}" for probe in probes if verdicts.get(probe) != ""]
    if failures:
        pytest.fail(f"{len(failures)} of {len(probes)}:\n" + "\n".join(failures[:40]), pytrace=False)
