"""The fault benchmark's short form: each kind of fault once, on a real cluster."""

import pytest

from benchmarks.faults.ordeal import endure

RUNS = 20
FAULTS = ("actors", "nats, wiped", "database", "ray node", "leading gateway")


@pytest.mark.usefixtures("postgres")  # skips where there is none
async def test_no_invariant_breaks_under_one_fault_of_each_kind(tmp_path):
    outcome = await endure(tmp_path, RUNS, FAULTS, seed=1)
    assert outcome.violations == []
    assert outcome.counts["runs completed"] == RUNS
    assert all(live for _, live in outcome.struck), outcome.struck
    assert outcome.counts["sources replaced"] and outcome.counts["messages repeated"]
