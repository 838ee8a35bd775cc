"""Where a record's research stands, and how the record came to be what it is."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts import events as told
from factdesk.contracts.decisions import Decision
from factdesk.contracts.failures import Failure
from factdesk.contracts.orders import Revision
from factdesk.contracts.package import Package
from factdesk.contracts.people import User
from factdesk.contracts.review import VerdictKind
from factdesk.contracts.states import RunKind, RunStatus
from factdesk.contracts.values import Value
from factdesk.store import events, packages, records, runs, timeline
from factdesk.store.database import Database
from factdesk.store.runs import Run
from factdesk.store.timeline import RunMoment, VersionMoment

PartState = Literal["waiting", "searching", "searched", "failed"]

_EVENT = msgspec.json.Decoder(told.Event)
_STEPS = ("plan", "search", "verify", "outline", "write", "check")
_PART_STATES: dict[str, PartState] = {"queued": "searching", "done": "searched", "dead": "failed"}


class Part(Value, frozen=True):
    id: str
    text: str
    state: PartState


class DraftLine(Value, frozen=True):
    text: str
    verdict: VerdictKind | None = None
    heading: str = ""  # of the block that it begins


class DraftSection(Value, frozen=True):
    id: str
    title: str  # empty until the section is whole
    lines: tuple[DraftLine, ...]


class Progress(Value, frozen=True):
    """A run's events, added up."""

    run_id: str
    kind: RunKind
    status: RunStatus
    last_event_id: int
    step: str  # the last to have been handed out
    parts: tuple[Part, ...]
    sources: tuple[told.SourceEvent, ...]
    failures: tuple[told.SourceEvent, ...]
    partly_read: tuple[told.SourceEvent, ...]
    sections: tuple[DraftSection, ...]
    message: str  # a retry or a wait, until the run gets further
    failure: Failure | None = None  # the code and values of a retry


class Timeline(Value, frozen=True):
    """A record's runs, versions and decisions, each oldest first."""

    runs: tuple[RunMoment, ...]
    versions: tuple[VersionMoment, ...]
    decisions: tuple[Decision, ...]


class RecordHistory:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def progress(self, user: User, record_id: str) -> Progress | None:
        """Returns the progress of the run that is going on, or else of the last that searched."""
        async with self._db.read() as connection:
            await records.visible(connection, user, record_id)
            shown = [
                run
                for run in await runs.of_record(connection, record_id)
                if run.brief.kind != "plan" and (run.is_live or run.brief.kind != "check")
            ]
            if not shown:
                return None
            stored: list[events.StoredEvent] = []
            while page := await events.after(
                connection, shown[-1].id, stored[-1].id if stored else 0
            ):
                stored += page
        return progress_of(shown[-1], (_EVENT.decode(e.data) for e in stored if e.type != "map"))

    async def timeline(self, user: User, record_id: str) -> Timeline:
        async with self._db.read() as connection:
            await records.visible(connection, user, record_id)
            return Timeline(
                await timeline.runs_of(connection, record_id),
                await timeline.versions_of(connection, record_id),
                await packages.decided(connection, record_id),
            )

    async def rewritten_sections(self, user: User, record_id: str) -> dict[str, str]:
        """Returns the titles, by id, of those that the record's last run set out to write again."""
        async with self._db.read() as connection:
            run = (await records.visible(connection, user, record_id)).latest_run
            revision = await runs.revision_of(connection, run.id) if run else None
        if revision is None:
            return {}
        written = revision.base.outputs.draft.sections
        return {each.id: each.title for each in written if each.id in revision.rewrite}

    async def version_before(self, user: User, package: Package) -> int | None:
        """Returns the version that readers had before the change that led to this one.

        That is seldom its parent: an edit makes two versions, and a run one for each round.
        """
        identity = package.content.identity
        async with self._db.read() as connection:
            await records.visible(connection, user, identity.record_id)
            revision = await runs.revision_of(connection, identity.run_id)
            base = await _version_of(connection, revision, package) if revision else None
            if base is None:
                return package.version - 1 or None
            kind = (await runs.get(connection, identity.run_id)).brief.kind
        return base - 1 if kind == "check" and base > 1 else base  # a check starts from the edit


def progress_of(run: Run, happened: Iterable[told.Event]) -> Progress:
    step, status = "", told.StatusEvent("running")
    asked: dict[str, str] = {}
    states: dict[str, PartState] = {}
    sources: dict[tuple[str | None, str], told.SourceEvent] = {}
    texts: dict[str, told.SectionDeltaEvent | None] = {}  # in the outline's order
    verdicts: dict[str, VerdictKind] = {}
    for event in happened:
        match event:
            case told.PlanEvent():
                asked = {part.id: part.text for part in event.sub_questions}
                states |= {p.id: "searched" for p in event.sub_questions if p.state == "searched"}
            case told.HandoffEvent():
                status = told.StatusEvent("running")
                if event.state == "queued" and event.step in _STEPS:
                    step = event.step
                if event.step == "search":
                    states[event.subject] = _PART_STATES.get(event.state, "waiting")
                elif event.step == "write":
                    texts.setdefault(event.subject)
            case told.SourceEvent():
                sources.setdefault((event.source_id, event.name), event)
            case told.SectionDeltaEvent():
                texts[event.section_id] = _joined(texts.get(event.section_id), event)
            case told.SectionCheckedEvent():
                verdicts |= event.verdicts
            case told.StatusEvent():
                status = event
    if run.brief.kind != "research":  # it takes up only some of the plan
        asked = {id_: text for id_, text in asked.items() if id_ in states}
    return Progress(
        run_id=run.id,
        kind=run.brief.kind,
        status=run.status,
        last_event_id=run.last_event_id,
        step=step,
        parts=tuple(Part(id_, text, states.get(id_, "waiting")) for id_, text in asked.items()),
        sources=tuple(source for source in sources.values() if source.error is None),
        failures=tuple(s for s in sources.values() if s.error is not None and not s.partly_read),
        partly_read=tuple(source for source in sources.values() if source.partly_read),
        sections=tuple(_section(delta, verdicts) for delta in texts.values() if delta),
        message=status.message,
        failure=status.failure,
    )


def _joined(
    so_far: told.SectionDeltaEvent | None, piece: told.SectionDeltaEvent
) -> told.SectionDeltaEvent:
    if so_far is None or piece.attempt > so_far.attempt:
        return piece
    if piece.attempt < so_far.attempt:
        return so_far
    return replace(piece, text=so_far.text + piece.text)


def _section(delta: told.SectionDeltaEvent, verdicts: dict[str, VerdictKind]) -> DraftSection:
    if whole := delta.section:
        heads = {b.sentence_ids[0]: b.title for b in whole.blocks if b.sentence_ids}
        lines = tuple(
            DraftLine(s.text, verdicts.get(s.id), heads.get(s.id, "")) for s in whole.sentences
        )
        return DraftSection(whole.id, whole.title, lines)
    return DraftSection(delta.section_id, "", tuple(map(DraftLine, delta.text.splitlines())))


async def _version_of(connection: AsyncConnection, revision: Revision, made: Package) -> int | None:
    """Returns the base's version. A refresh may have moved its quotes, so it is found by text."""
    base = revision.base
    for version in range(made.version - 1, 0, -1):
        content = (await packages.get(connection, base.identity.record_id, version)).content
        if (content.identity, content.outputs.draft) == (base.identity, base.outputs.draft):
            return version
    return None
