"""What must hold after any faults. Reads the tables itself, and trusts none of the product's rules.

`Witness` is what clients and the model's server saw from outside, to hold the database against.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import select

from factdesk.agents.settings import Settings
from factdesk.store import tables
from factdesk.store.database import Database

READ = ("records", "runs", "work_items", "events", "packages", "sources", "texts", "meters")


class Violation(NamedTuple):
    invariant: str
    what: str


@dataclass
class Witness:
    accepted: dict[str, str] = field(default_factory=dict)  # record id, by run id
    streams: dict[str, list[int]] = field(default_factory=dict)  # the event ids received, by run
    replaced: dict[str, float] = field(default_factory=dict)  # when that was confirmed, by source
    tokens: dict[str, tuple[int, int]] = field(default_factory=dict)  # served and allowed, by run


class Stored:
    """All rows at one moment."""

    def __init__(self, rows: dict[str, list]) -> None:
        self.rows = rows
        self.runs = {row.id: row for row in rows["runs"]}
        self.work = {row.id: row for row in rows["work_items"]}
        self.events = _grouped(sorted(rows["events"], key=lambda e: e.id), "run_id")
        self.packages = _grouped(sorted(rows["packages"], key=lambda p: p.version), "record_id")
        texts = {row.digest: row.text for row in rows["texts"]}
        self.texts = {row.id: texts[row.text_digest] for row in rows["sources"]}
        handoffs = ((e, json.loads(e.data)) for e in rows["events"] if e.type == "handoff")
        self.handed_back = [
            (data["work_id"], data["state"], event.created_at)
            for event, data in handoffs
            if data["state"] != "queued"
        ]

    @classmethod
    async def load(cls, db: Database) -> "Stored":
        async with db.read() as connection:
            return cls(
                {n: (await connection.execute(select(getattr(tables, n)))).all() for n in READ}
            )


def violations(stored: Stored, witness: Witness, settings: Settings) -> list[Violation]:
    checks = {
        "every accepted run has ended": _unended(stored, witness),
        "nothing is doubled": _doubled(stored, witness),
        "event ids have no gap": _gaps(stored, witness),
        "no stale result was merged": _stale(stored, witness),
        "every citation resolves": _unresolved(stored),
        "no cap or budget was passed": _overspent(stored, witness, settings),
    }
    return [Violation(name, what) for name, found in checks.items() for what in found]


def _unended(stored: Stored, witness: Witness) -> Iterator[str]:
    for run_id, record_id in witness.accepted.items():
        run = stored.runs.get(run_id)
        if run is None:
            yield f"{run_id} is lost"
        elif run.status in ("queued", "running"):
            yield f"{run_id} is still {run.status}"
        elif run.status == "completed" and not stored.packages[record_id]:
            yield f"{run_id} completed with no package"
    for item in stored.work.values():
        if item.status in ("queued", "leased") and stored.runs[item.run_id].ended_at:
            yield f"{item.id} is open in a run that has ended"


def _doubled(stored: Stored, witness: Witness) -> Iterator[str]:
    records = set(witness.accepted.values())
    for run in stored.runs.values():
        if run.record_id in records and run.id not in witness.accepted:
            yield f"{run.record_id} has a run that nobody was told of, {run.id}"
        endings = [event.id for event in stored.events[run.id] if event.type == "done"]
        if run.ended_at and endings != [run.last_event_id]:
            yield f"{run.id} tells of its end in events {endings}, of {run.last_event_id}"
    for work_id, times in Counter(work_id for work_id, _, _ in stored.handed_back).items():
        if times > 1:
            yield f"{work_id} was handed back {times} times"
    for record_id, versions in stored.packages.items():
        if [package.version for package in versions] != list(range(1, len(versions) + 1)):
            yield f"{record_id} skips a package version"
        for earlier, later in pairwise(versions):
            if later.parent != earlier.digest or later.content == earlier.content:
                yield f"version {later.version} of {record_id} repeats or forks the one before"


def _gaps(stored: Stored, witness: Witness) -> Iterator[str]:
    for run in stored.runs.values():
        whole = list(range(1, run.last_event_id + 1))
        if [event.id for event in stored.events[run.id]] != whole:
            yield f"the stored events of {run.id} are not 1 to {len(whole)}"
        if run.ended_at and witness.streams.get(run.id, whole) != whole:
            yield f"a client of {run.id} received {witness.streams[run.id]}, of {len(whole)}"


def _stale(stored: Stored, witness: Witness) -> Iterator[str]:
    def gone_by(source_ids, moment):
        return sorted(id_ for id_ in source_ids if witness.replaced.get(id_, moment) < moment)

    for work_id, state, moment in stored.handed_back:
        used = json.loads(stored.work[work_id].source_ids)
        if state == "done" and (gone := gone_by(used, moment)):
            yield f"{work_id} was merged after {gone} had been replaced"
    for package in stored.rows["packages"]:
        if gone := gone_by(_cited(package), package.created_at):
            yield f"{package.record_id} came to cite {gone} after they had been replaced"
    for record in stored.rows["records"]:
        shown = [p for p in stored.packages[record.id] if p.version == record.package_version]
        outdated = shown and _cited(shown[0]) & witness.replaced.keys()
        if outdated and record.review_state not in ("stale_input", "needs_evidence"):
            yield f"{record.id} cites a replaced source, yet is {record.review_state}"


def _unresolved(stored: Stored) -> Iterator[str]:
    for package in stored.rows["packages"]:
        content, where = json.loads(package.content), f"{package.record_id} v{package.version}"
        digests = {card["id"]: card["digest"] for card in content["inputs"]["sources"]}
        for cited in _citations(content):
            text = stored.texts.get(cited["source_id"], "")
            if not cited["quote"] or text[cited["start"] : cited["end"]] != cited["quote"]:
                yield f"{where} quotes words that {cited['source_id']} lacks"
            elif hashlib.sha256(text.encode()).hexdigest() != digests.get(cited["source_id"]):
                yield f"{where} does not name the snapshot of {cited['source_id']}"
        quoted = {claim["id"] for claim in content["ledger"] if claim["citations"]}
        for section in content["outputs"]["draft"]["sections"]:
            for sentence in (s for s in section["sentences"] if s["kind"] == "claim"):
                if not sentence.get("claim_ids") or set(sentence["claim_ids"]) - quoted:
                    yield f"{where} states {sentence['text']!r} with no quote behind it"


def _overspent(stored: Stored, witness: Witness, settings: Settings) -> Iterator[str]:
    for meter in stored.rows["meters"]:
        if meter.used > meter.cap:
            yield f"{meter.run_id} used {meter.used} {meter.meter}, of {meter.cap}"
    for run_id, (served, allowed) in witness.tokens.items():
        if served > allowed:
            yield f"{run_id} was served {served} tokens, of {allowed}"
    for item in stored.work.values():
        if item.attempts > settings.attempts:
            yield f"{item.id} was tried {item.attempts} times"
    for run_id, items in _grouped(stored.work.values(), "run_id").items():
        # A review of sources that were then replaced belongs to work that was reopened.
        reviews = [i for i in items if i.role == "reviewer" and i.status == "done"]
        kept = [i for i in reviews if witness.replaced.keys().isdisjoint(json.loads(i.source_ids))]
        if len(kept) > settings.rework_rounds + 1:
            yield f"{run_id} went through {len(kept)} drafts"


def _citations(content: dict) -> list[dict]:
    conflicts = content["unknowns"].get("conflicts", ())
    holders = [*content["ledger"], *(side for conflict in conflicts for side in conflict["sides"])]
    return [citation for holder in holders for citation in holder["citations"]]


def _cited(package) -> set[str]:
    return {citation["source_id"] for citation in _citations(json.loads(package.content))}


def _grouped(rows, column: str) -> defaultdict[str, list]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, column)].append(row)
    return groups
