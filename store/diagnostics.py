"""Counts that show where research goes wrong. Each stands alone: they are never made one score."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any

import msgspec
from sqlalchemy import Row, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.claims import Coverage, Shortfall
from factdesk.contracts.decisions import Action, Decision
from factdesk.contracts.values import Value
from factdesk.store.tables import (
    decisions,
    packages,
    record_sources,
    records,
    runs,
    sources,
    work_items,
)

MAX_RETURNS = 200
_RETURNING: tuple[Action, ...] = ("return", "send_back")
_STEERING = ("supervise", "rule")  # steps of every run, whether or not it reworks


class SourceCoverage(Value, frozen=True):
    """The coverage of the package versions that the records stand on."""

    answered: int  # this and the next two count sub-questions
    thin: int
    unanswered: int
    claims: int  # sentences that state a fact
    claims_without_source: int
    claims_with_one_source: int
    claims_with_more_sources: int
    sources_cited: int
    unread_files: int
    failed_searches: int


class Findings(Value, frozen=True):
    raised: int
    still_open: int
    reopened: int  # times that one was closed in a version and open in a later one


class Rework(Value, frozen=True):
    runs: int
    rounds: int  # drafts that were checked after a run's first
    seconds: float  # of the roles' work in those rounds
    all_seconds: float  # of all the roles' work
    at_cap: int  # records whose present version stopped at the cap


class StaleInputs(Value, frozen=True):
    records: int  # whose review state is `stale_input`
    sources: int  # that present versions rest on, and have been replaced, withdrawn or purged
    steps: int  # dropped or discarded during runs


class Verdicts(Value, frozen=True):
    supported: int
    narrow: int
    reject: int
    unknown: int


class Return(Value, frozen=True):
    record_id: str
    action: Action
    person: str
    time: str
    reason: str


class Diagnostics(Value, frozen=True):
    records: int
    with_report: int
    coverage: SourceCoverage
    findings: Findings
    rework: Rework
    stale_inputs: StaleInputs
    verdicts: Verdicts  # in the present versions
    verdicts_ever: Verdicts  # in all versions, each sentence's verdict counted once
    decisions: dict[str, int]  # by action
    returns: tuple[Return, ...]  # the newest first, and at most MAX_RETURNS


# The few fields of a package that are counted. Decoding no quotes makes a long list quick.
class _Part(Value, frozen=True):
    id: str = ""
    kind: str = ""
    closed: bool = False
    claim_ids: tuple[str, ...] = ()
    source_id: str = ""
    sentence_id: str = ""
    verdict: str = ""
    citations: "tuple[_Part, ...]" = ()
    sentences: "tuple[_Part, ...]" = ()


class _Draft(Value, frozen=True):
    sections: tuple[_Part, ...]


class _Outputs(Value, frozen=True):
    draft: _Draft


class _Unknowns(Value, frozen=True):
    coverage: tuple[Coverage, ...]
    shortfalls: tuple[Shortfall, ...]
    cap_hit: bool


class _Version(Value, frozen=True):
    findings: tuple[_Part, ...]
    verdicts: tuple[_Part, ...]


class _Present(_Version, frozen=True):
    outputs: _Outputs
    ledger: tuple[_Part, ...]
    unknowns: _Unknowns


class DiagnosticsBuilder:
    """Takes records in batches, so that no transaction is long and memory stays small."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._seconds = {"rework": 0.0, "all": 0.0}
        self._actions: Counter[str] = Counter()
        self._returns: list[Return] = []

    async def add(self, connection: AsyncConnection, record_ids: Collection[str]) -> None:
        await self._add_states(connection, record_ids)
        await self._add_packages(connection, record_ids)
        await self._add_runs(connection, record_ids)
        await self._add_decisions(connection, record_ids)

    def result(self) -> Diagnostics:
        n, seconds = self._counts, self._seconds
        return Diagnostics(
            records=n["records"],
            with_report=n["with_report"],
            coverage=SourceCoverage(*(n[name] for name in SourceCoverage.__struct_fields__)),
            findings=Findings(n["raised"], n["still_open"], n["reopened"]),
            rework=Rework(
                n["runs"],
                n["rounds"],
                round(seconds["rework"], 3),
                round(seconds["all"], 3),
                n["at_cap"],
            ),
            stale_inputs=StaleInputs(n["stale_records"], n["stale_sources"], n["stale_steps"]),
            verdicts=Verdicts(*(n[name] for name in Verdicts.__struct_fields__)),
            verdicts_ever=Verdicts(*(n[f"ever_{name}"] for name in Verdicts.__struct_fields__)),
            decisions=dict(self._actions),
            returns=tuple(self._returns),
        )

    async def _add_states(self, connection: AsyncConnection, ids: Collection[str]) -> None:
        for state in await connection.scalars(
            select(records.c.review_state).where(records.c.id.in_(ids))
        ):
            self._counts.update(records=1, stale_records=int(state == "stale_input"))
        changed = select(func.count()).select_from(record_sources.join(sources))
        changed = changed.where(record_sources.c.record_id.in_(ids), ~sources.c.current)
        self._counts["stale_sources"] += await connection.scalar(changed) or 0

    async def _add_packages(self, connection: AsyncConnection, ids: Collection[str]) -> None:
        is_present = packages.c.version == records.c.package_version
        rows = await connection.execute(
            select(packages.c.record_id, packages.c.content, is_present.label("is_present"))
            .join(records)
            .where(packages.c.record_id.in_(ids))
            .order_by(packages.c.record_id, packages.c.version)
        )
        for _, of_record in groupby(rows, key=lambda row: row.record_id):
            versions = [
                msgspec.json.decode(row.content, type=_Present if row.is_present else _Version)
                for row in of_record
            ]
            self._counts.update(_history_counts(versions))
            for version in versions:
                if isinstance(version, _Present):
                    self._counts.update(_present_counts(version))

    async def _add_runs(self, connection: AsyncConnection, ids: Collection[str]) -> None:
        item = work_items.c
        rows = await connection.execute(
            select(item.run_id, item.step, item.status, item.seconds)
            .join(runs)
            .where(runs.c.record_id.in_(ids), runs.c.kind != "plan")
            .order_by(item.run_id, item.created_at)
        )
        for _, steps in groupby(rows, key=lambda row: row.run_id):
            self._add_run(list(steps))

    def _add_run(self, steps: Sequence[Row[Any, Any, Any, Any]]) -> None:
        """A draft's review and check are ordered together; what follows the first is rework."""
        drafts = 0
        before = ""
        for step in steps:
            judges = step.step in ("review", "check")
            drafts += judges and before not in ("review", "check") and step.status != "stale_input"
            first_draft = drafts == 0 or (drafts == 1 and judges)
            if not first_draft and step.step not in _STEERING:
                self._seconds["rework"] += step.seconds or 0
            self._seconds["all"] += step.seconds or 0
            self._counts["stale_steps"] += step.status == "stale_input"
            before = step.step
        self._counts.update(runs=1, rounds=max(drafts - 1, 0))

    async def _add_decisions(self, connection: AsyncConnection, ids: Collection[str]) -> None:
        for record_id, stored in await connection.execute(
            select(decisions.c.record_id, decisions.c.decision)
            .where(decisions.c.record_id.in_(ids))
            .order_by(decisions.c.position.desc())
        ):
            d = msgspec.json.decode(stored, type=Decision)
            self._actions[d.action] += 1
            if d.action in _RETURNING:
                self._returns.append(Return(record_id, d.action, d.person, d.time, d.reason))
        self._returns.sort(key=lambda each: each.time, reverse=True)
        del self._returns[MAX_RETURNS:]


def _history_counts(versions: Sequence[_Version]) -> Counter[str]:
    counts: Counter[str] = Counter()
    closed: dict[str, bool] = {}
    for finding in (finding for version in versions for finding in version.findings):
        counts["reopened"] += closed.get(finding.id, False) and not finding.closed
        closed[finding.id] = finding.closed
    counts["raised"] = len(closed)
    given = {(v.sentence_id, v.verdict) for version in versions for v in version.verdicts}
    counts.update(f"ever_{verdict}" for _, verdict in given)
    return counts


def _present_counts(package: _Present) -> Counter[str]:
    unknowns = package.unknowns
    counts = Counter(with_report=1, at_cap=int(unknowns.cap_hit))
    counts["still_open"] = sum(not finding.closed for finding in package.findings)
    counts.update(verdict.verdict for verdict in package.verdicts)
    counts.update(coverage.state for coverage in unknowns.coverage)
    kinds = Counter(shortfall.kind for shortfall in set(unknowns.shortfalls))
    counts.update(unread_files=kinds["file_unread"], failed_searches=kinds["search_failed"])
    behind = {claim.id: {c.source_id for c in claim.citations} for claim in package.ledger}
    cited: set[str] = set()
    for sentence in (s for section in package.outputs.draft.sections for s in section.sentences):
        if sentence.kind == "claim":
            its = {id_ for claim_id in sentence.claim_ids for id_ in behind.get(claim_id, ())}
            support = ("without_source", "with_one_source", "with_more_sources")[min(len(its), 2)]
            counts.update(("claims", f"claims_{support}"))
            cited |= its
    counts["sources_cited"] = len(cited)
    return counts
