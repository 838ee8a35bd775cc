"""Prometheus figures. They are the whole fleet's, from the database: every gateway's agree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from factdesk.contracts.fleet import ReplicaState
from factdesk.contracts.people import User
from factdesk.contracts.roles import ROLES
from factdesk.contracts.states import RunEnding, RunKind
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.fleet import Fleet, FleetStatus
from factdesk.store.fleet import tallies
from factdesk.store.fleet.tallies import BUCKETS, Tally

_STEP_OUTCOMES = ("done", "stale_input", "retried", "dead")


async def exposition(desk: Desk, admin: User) -> bytes:
    status = await Fleet(desk).status(admin)
    async with desk.db.read() as connection:
        totals = await tallies.totals(connection)
    return generate_latest(_Figures(status, totals))


@dataclass
class _Figures(Collector):
    status: FleetStatus
    totals: Sequence[Tally]

    def collect(self) -> Iterator[Metric]:
        yield from _gauges(self.status)
        steps = [tally for tally in self.totals if tally.measure == "step"]
        runs = [tally for tally in self.totals if tally.measure == "run"]
        kinds, endings = get_args(RunKind), get_args(RunEnding)
        yield _counter("steps", "Attempts that ended", "role", ROLES, _STEP_OUTCOMES, steps)
        yield _counter("runs_ended", "Runs that ended", "kind", kinds, endings, runs)
        done = [tally for tally in steps if tally.outcome == "done"]
        yield _histogram("step_seconds", "Work on a finished step", "role", ROLES, done)
        completed = [tally for tally in runs if tally.outcome == "completed"]
        yield _histogram("run_seconds", "From acceptance to completion", "kind", kinds, completed)


def _gauges(status: FleetStatus) -> Iterator[Metric]:
    pools = status.roles
    queues = [pool for pool in pools if pool.role != "inference"]
    for name, meaning, values in (
        ("replicas_wanted", "Replicas asked for", {p.role: p.wanted for p in pools}),
        ("queue_depth", "Items that wait", {p.role: p.queued for p in queues}),
        ("items_in_progress", "Items or calls in hand", {p.role: p.working for p in pools}),
        (
            "queue_oldest_seconds",
            "Age of the oldest item that waits",
            {p.role: p.oldest_seconds or 0 for p in queues},
        ),
        ("dead_letters", "Those that can be retried", {p.role: p.dead_letters for p in queues}),
    ):
        gauge = GaugeMetricFamily(f"factdesk_{name}", meaning, labels=["role"])
        for role, value in values.items():
            gauge.add_metric([role], value)
        yield gauge
    replicas = GaugeMetricFamily("factdesk_replicas", "Replicas", labels=["role", "state"])
    for pool in pools:
        states = Counter(replica.state for replica in pool.replicas)
        for state in get_args(ReplicaState):
            replicas.add_metric([pool.role, state], states[state])
    yield replicas
    live = GaugeMetricFamily("factdesk_runs", "Runs that have not ended", labels=["status"])
    live.add_metric(["queued"], status.runs_queued)
    live.add_metric(["running"], status.runs_running)
    yield live
    running = GaugeMetricFamily("factdesk_gateways", "Gateways", labels=["version", "release"])
    for labels, count in Counter((g.version, g.release) for g in status.gateways).items():
        running.add_metric(labels, count)
    yield running
    yield GaugeMetricFamily("factdesk_bus_up", "Whether some gateway reaches NATS", int(status.bus))


def _counter(
    name: str,
    meaning: str,
    label: str,
    subjects: Sequence[str],
    outcomes: Sequence[str],
    totals: Sequence[Tally],
) -> Metric:
    """Builds a counter with its zeros, since a series that begins at 1 hides the first rise."""
    counts = Counter({(subject, outcome): 0 for subject in subjects for outcome in outcomes})
    for tally in totals:
        counts[tally.subject, tally.outcome] += tally.times
    counter = CounterMetricFamily(f"factdesk_{name}", meaning, labels=[label, "outcome"])
    for labels, count in counts.items():
        counter.add_metric(labels, count)
    return counter


def _histogram(
    name: str, meaning: str, label: str, subjects: Sequence[str], totals: Sequence[Tally]
) -> Metric:
    histogram = HistogramMetricFamily(f"factdesk_{name}", meaning, labels=[label])
    for subject in subjects:
        own = {tally.bucket: tally for tally in totals if tally.subject == subject}
        counts = accumulate(own[n].times if n in own else 0 for n in range(len(BUCKETS)))
        buckets = list(zip(map(floatToGoString, BUCKETS), counts, strict=True))
        histogram.add_metric([subject], buckets, sum(tally.seconds for tally in own.values()))
    return histogram
