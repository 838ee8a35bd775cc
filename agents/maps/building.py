"""Building a map from a record, or from libraries and papers: the reading and the asking."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.llm.budget import UserCaller, name_of
from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.maps.aliases import alias_table
from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.collecting import MOST_PAPERS, documents_for, papers_for
from factdesk.agents.maps.findings import Mark, marks_of
from factdesk.agents.maps.proposals import draw_proposals
from factdesk.agents.maps.survey import cited_ids, survey
from factdesk.agents.maps.works import paper_of, source_of
from factdesk.agents.settings import Settings
from factdesk.agents.sources.papers.citing import citations_among
from factdesk.agents.sources.papers.lookup import PaperLookup
from factdesk.agents.sources.papers.paper import Cites
from factdesk.contracts.errors import BadInput, Forbidden, SetupNeeded, TryLater
from factdesk.contracts.failures import worded
from factdesk.contracts.maps.model import Item, MapContent
from factdesk.contracts.package import Content
from factdesk.contracts.settlements import as_decided, settlements
from factdesk.contracts.sources import Source
from factdesk.contracts.values import short_id
from factdesk.store import outdated, packages, sources
from factdesk.store.database import Database
from factdesk.store.local_only import Reads
from factdesk.store.maps import aliases
from factdesk.store.maps.maps import StoredMap
from factdesk.store.records import Record

GLANCE_SECONDS = 5  # the longest that a reader waits for citation data
MODEL_TOKENS = 250_000  # what it reads is bounded below this, and this bounds its retries


@dataclass(frozen=True)
class RecordInput:
    """What a record's map is built from."""

    name: str = ""
    report: Content | None = None
    marks: Mapping[str, Mark] = field(default_factory=dict)


async def input_of(connection: AsyncConnection, record: Record) -> RecordInput:
    if not record.package_version:
        return RecordInput()
    package = await packages.get(connection, record.id, record.package_version)
    decisions = await packages.decided_up_to(connection, package)
    changed = await outdated.among(connection, package.content.inputs.sources)
    report = as_decided(package, decisions)
    marks = marks_of(report, settlements(package, decisions), changed)
    # Unmarked, it is named as stored maps have it, so that an upgrade alone rebuilds none.
    name = f"1/{package.version}" + (short_id("/", marks) if marks else "")
    return RecordInput(name, report, marks)


class MapBuilds:
    def __init__(self, settings: Settings, db: Database) -> None:
        self._db, self._settings = db, settings

    async def from_record(
        self, stored: StoredMap, record: Record, given: RecordInput, *, ask: bool
    ) -> MapContent:
        """Unless it is to `ask`, no model is called, and services only if the run called them."""
        if (report := given.report) is None:
            return MapContent()
        async with self._db.read() as connection:
            cited = [await sources.get(connection, id_) for id_ in cited_ids(report)]
        builder = MapBuilder(stored.title, stored.language)
        citations: list[Cites] = []
        read = [source for source in cited if source.document.text]
        if ask or _searched_papers_here(report):
            longest = self._settings.map_paper_seconds
            seconds = longest if ask else min(longest, GLANCE_SECONDS)
            citations = await self._citations(builder, read, seconds)
        await self._survey(builder, stored, read, given, citations)
        reads = Reads(record_ids=[record.id])
        proposed = ask and await self._propose(builder, stored.owner_id, record.task.model, reads)
        return _with_earlier(builder, stored.atlas, proposed=proposed)

    async def from_recipe(self, stored: StoredMap) -> MapContent:
        builder, seconds = (
            MapBuilder(stored.title, stored.language),
            self._settings.map_paper_seconds,
        )
        async with self._db.read() as connection:
            read = await documents_for(connection, stored, builder)
        papers = await papers_for(
            PaperLookup(self._settings, self._db, seconds), stored.recipe, builder
        )
        read += map(source_of, papers)
        citations = await self._citations(builder, read, seconds)
        await self._survey(builder, stored, read, RecordInput(), citations)
        reads = Reads(source_ids=[source.card.id for source in read])
        proposed = await self._propose(builder, stored.owner_id, None, reads)
        return _with_earlier(builder, stored.atlas, proposed=proposed)

    async def _survey(
        self,
        builder: MapBuilder,
        stored: StoredMap,
        read: Sequence[Source],
        given: RecordInput,
        citations: Sequence[Cites],
    ) -> None:
        async with self._db.read() as connection:
            table = alias_table(await aliases.of_user(connection, stored.owner_id))
        await asyncio.to_thread(
            survey, builder, read, given.report, citations, list(table.values()), given.marks
        )

    async def _citations(
        self, builder: MapBuilder, read: Sequence[Source], seconds: float
    ) -> list[Cites]:
        papers = [paper_of(each.card) for each in read if each.card.kind == "paper"]
        if len(papers) < 2:
            return []
        patient = min(self._settings.service_seconds, seconds)
        settings = self._settings.model_copy(update={"service_seconds": patient})
        lookup = PaperLookup(settings, self._db, seconds)
        found, unknown = await citations_among(lookup, papers[:MOST_PAPERS])
        if unknown := unknown + len(papers[MOST_PAPERS:]):
            builder.note("note_no_references", count=unknown, whole=len(papers))
            for name, fault in sorted(lookup.failures.items()):
                builder.note("labelled", name=name, text=worded(fault.failure, builder.language))
        return found

    async def _propose(
        self, builder: MapBuilder, owner_id: str, model: str | None, reads: Reads
    ) -> bool:
        """Whether a model answered. The map is whole without one. Its owner pays, as for a run."""
        settings, seconds = self._settings, self._settings.map_model_seconds
        try:
            caller = UserCaller(self._db, owner_id, reads, MODEL_TOKENS)
            chat = LlmRouter(settings, "writer").chat(model, caller)
            endpoint = settings.endpoint_for("writer", model)
            if not (chat and endpoint and seconds):
                return False
            await caller.require_allowance(name_of(endpoint, settings))
            async with asyncio.timeout(seconds):
                await draw_proposals(builder, chat)
        except Forbidden as refusal:
            builder.note("note_quota" if refusal.code == "quota_reached" else "note_not_allowed")
        except TimeoutError:
            builder.note("note_model_slow", seconds=seconds)
        except (TryLater, SetupNeeded, BadInput) as error:
            builder.note("note_model_failed", reason=error)
        else:
            return True
        return False


def _searched_papers_here(report: Content) -> bool:
    """An imported record's task was somebody else's wish."""
    task = report.inputs.task
    imported = any(step.step == "import" for step in report.execution)
    return bool(task.papers or task.starting_papers) and not imported


def _with_earlier(builder: MapBuilder, earlier: MapContent, *, proposed: bool) -> MapContent:
    """A citation once known stays known. A model's additions stay until one answers again."""
    read = {(g.source_id, g.name) for node in builder.nodes.values() for g in node.sources}

    def stays(item: Item) -> bool:
        rests = all((ground.source_id, ground.name) in read for ground in item.sources)
        return item.origin == "citation" or (item.origin == "model" and rests and not proposed)

    for node in filter(stays, earlier.graph.nodes):
        builder.nodes.setdefault(node.id, node)
    for edge in filter(stays, earlier.graph.edges):
        if edge.from_node in builder.nodes and edge.to_node in builder.nodes:
            builder.edges.setdefault(edge.id, edge)
    return builder.atlas()
