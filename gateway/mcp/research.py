"""Tools that start a run, follow it, and read its report."""

import time
from contextlib import aclosing

import msgspec
from msgspec.structs import replace
from pydantic import Field

from factdesk.agents.sources.availability import missing_for
from factdesk.contracts.errors import BadInput, FactdeskError, NotFound, TryLater
from factdesk.contracts.events import Event, HandoffEvent, PlanEvent, SourceEvent
from factdesk.contracts.gate import ReviewState
from factdesk.contracts.report import Report
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import Mode, Task
from factdesk.contracts.values import Language, Value
from factdesk.gateway.exports.formats import TextFormatName
from factdesk.gateway.mcp.tool import Arguments, Caller, Id, Tool, Year
from factdesk.gateway.services.exports import exported
from factdesk.gateway.services.indexing import across_languages, progress_line
from factdesk.gateway.services.listing import Listing, words_of
from factdesk.store.listing import Filters
from factdesk.store.records import Record

WAIT_SECONDS = 45  # many clients give a call up after 60
LONGEST_WAIT_SECONDS = 600
REPORT_CHARACTERS = 30_000

_EVENT = msgspec.json.Decoder(Event)
_NEXT: dict[RecordStatus, str] = {
    "running": "Call follow_research again.",
    "completed": "Call read_report.",
}


class Standing(Value, frozen=True, omit_defaults=True):
    record_id: str
    title: str
    status: RecordStatus
    summary: str
    updated_at: str
    review_state: ReviewState | None = None
    error: str | None = None
    step: str = ""
    searched: str = ""
    problems: tuple[str, ...] = ()  # searches that failed, and files that could not be read
    next: str = ""

    @classmethod
    def of(cls, r: Record) -> "Standing":
        return cls(r.id, r.title, r.status, r.summary, r.updated_at, r.review_state, r.last_error)


class OfRecord(Arguments):
    record_id: Id


class Question(Arguments):
    question: str = Field(description="In Chinese or English; the report is in the same language")
    library_ids: tuple[Id, ...] = Field((), description="From list_libraries")
    columns: tuple[str, ...] = Field(
        (), description="Questions to ask of every document, for a grid; `question` is its title"
    )
    web: bool = Field(False, description="Also search the web")
    papers: bool = Field(False, description="Also search arXiv, Semantic Scholar and OpenAlex")
    knowledge_bases: tuple[Id, ...] = Field((), description="By name, from list_libraries")
    mode: Mode = Field("quick", description="deep searches again where the evidence is thin")
    template: Id = Field("report", description="Or briefing_outline, speech_draft, chapter")
    max_words: int | None = None
    language: Language | None = None
    from_year: Year | None = Field(None, description="Of papers")
    to_year: Year | None = None
    wait_for_index: bool = Field(
        True, description="If false, new documents in the other language may be missed"
    )


async def start_research(caller: Caller, given: Question) -> Standing:
    """Start researching a question in the sources named. Returns a record_id for follow_research.
    A run takes from seconds to minutes."""
    desk, user = caller.desk, caller.user
    task = Task(**given.model_dump(exclude={"wait_for_index"}))
    await desk.records.validate(user, task)
    outside = task.web + task.papers + len(task.knowledge_bases)
    if not task.library_ids and len(missing := missing_for(task, desk.settings)) == outside:
        cause = missing[0] if missing else "give library_ids, or set web or papers"
        raise BadInput(f"there is no source: {cause}", code="no_source")
    caller.host.need_roles()
    if given.wait_for_index:
        await _indexed(caller, task)
    record = await desk.records.create(user, task)
    try:
        await desk.runs.start(user, record.id)
    except FactdeskError:  # the caller never learns this id, and may well try again
        await desk.records.delete(user, record.id)
        raise
    return replace(await _standing(caller, record.id), next="Call follow_research.")


async def _indexed(caller: Caller, task: Task) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    async for progress in across_languages(caller.desk.db, task):
        waiting = f"to be searched across languages: {progress_line(progress, 'en')}"
        if time.monotonic() > deadline:
            raise TryLater(f"{waiting}; make the same call again", code="indexing")
        caller.host.need_roles()
        await caller.tell(waiting)


class Following(OfRecord):
    wait_seconds: float = Field(WAIT_SECONDS, ge=0, le=LONGEST_WAIT_SECONDS)


async def follow_research(caller: Caller, given: Following) -> Standing:
    """Wait until a record's run ends or wait_seconds pass, and say where it stands. Call it again
    while the status is running."""
    desk, user = caller.desk, caller.user
    record = await desk.records.get(user, given.record_id)
    run = record.latest_run and await desk.runs.get(user, record.id, record.latest_run.id)
    if not run or not run.is_live:
        return await _standing(caller, record.id)
    deadline = time.monotonic() + given.wait_seconds
    step, searched, problems = "waiting for the roles", "", {}
    async with aclosing(desk.feed.follow(run.id)) as events:
        async for stored in events:
            caller.host.need_roles()
            is_new = stored is not None and stored.id > run.last_event_id
            match stored and _EVENT.decode(stored.data):
                case HandoffEvent(state="queued") as handoff if handoff.to_role != "supervisor":
                    step = f"{handoff.to_role}: {handoff.step}"
                    if is_new:
                        await caller.tell(step)
                case PlanEvent(done=done, total=total):
                    searched = f"{done} of {total} sub-questions"
                case SourceEvent(name=name, error=str(error)):
                    problems[name] = f"{name}: {error}"
            if (not stored or stored.id >= run.last_event_id) and time.monotonic() >= deadline:
                break
    standing = await _standing(caller, record.id)
    step = step if standing.status == "running" else ""
    return replace(standing, step=step, searched=searched, problems=tuple(problems.values()))


async def _standing(caller: Caller, record_id: str) -> Standing:
    record = await caller.desk.records.get(caller.user, record_id)
    held = "A person must approve the outline." if record.outline_held else ""
    return replace(Standing.of(record), next=held or _NEXT.get(record.status, ""))


async def cancel_research(caller: Caller, given: OfRecord) -> Standing:
    """Stop a record's run."""
    return Standing.of(await caller.desk.runs.cancel(caller.user, given.record_id))


class RecordSearch(Arguments):
    words: str = Field("", description="That must all be in the title")
    limit: int = Field(20, ge=1, le=100)
    cursor: str | None = None


async def list_records(caller: Caller, given: RecordSearch) -> object:
    """List earlier research, newest first."""
    filters = Filters(words=words_of(given.words))
    found, cursor = await Listing(caller.desk.db).page(
        caller.user, given.limit, given.cursor, filters
    )
    return {"items": [Standing.of(record) for record in found], "next_cursor": cursor}


class Reading(OfRecord):
    format: TextFormatName = Field(
        "markdown", description="json gives each sentence's verdict, quotes and source spans"
    )
    section_id: Id | None = Field(None, description="With json: this section alone")
    offset: int = Field(0, ge=0, description="Except with json: the next_offset of a long report")


async def read_report(caller: Caller, given: Reading) -> object:
    """Read a record's report, with its references, conflicts and limitations. Unless review_state
    is ready_for_integration, no person has accepted it."""
    dossier = await caller.desk.reports.dossier(caller.user, given.record_id)
    report = dossier.report
    if given.format == "json":
        return _section_of(report, given.section_id) if given.section_id else report
    data = await exported("md" if given.format == "markdown" else given.format, dossier)
    text, end = data.decode("utf-8-sig"), given.offset + REPORT_CHARACTERS
    return {
        "record_id": report.record_id,
        "version": report.version,
        "review_state": report.review_state,
        "open_items": [item.description for item in report.open_items],
        "gaps": sum(need.state == "gap" for need in report.needs),
        "sections": {section.id: section.title for section in report.sections},
        given.format: text[given.offset : end],
        "next_offset": end if end < len(text) else None,
    }


def _section_of(report: Report, section_id: str) -> Report:
    sections = tuple(section for section in report.sections if section.id == section_id)
    if not sections:
        raise NotFound(f"there is no section {section_id}")
    return replace(report, sections=sections)


TOOLS = [
    Tool(start_research, "adds", goes_outside=True),
    Tool(follow_research),
    Tool(cancel_research, "changes"),
    Tool(list_records),
    Tool(read_report),
]
