"""The fault benchmark's short form: five ways of being killed, on a real cluster."""

import pytest

from benchmarks.faults.ordeal import endure

RUNS = 20
FAULTS = ("actors", "nats, wiped", "database", "ray node", "leading gateway")


@pytest.mark.usefixtures("postgres")  # skips where there is none
async def test_no_invariant_breaks_when_parts_are_killed(tmp_path):
    outcome = await endure(tmp_path, RUNS, FAULTS, seed=1)
    assert outcome.violations == []
    assert outcome.counts["runs completed"] == RUNS
    assert all(live for _, live in outcome.struck), outcome.struck
    assert outcome.counts["sources replaced"] and outcome.counts["messages repeated"]
