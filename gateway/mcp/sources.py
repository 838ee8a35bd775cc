"""Tools for libraries and their sources, for checking a draft against them, and for papers."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from factdesk.agents.models.client import Models
from factdesk.agents.sources.papers.paper import Years
from factdesk.contracts.errors import BadInput
from factdesk.gateway.audit.draft import audit_draft
from factdesk.gateway.audit.summary import MOST_QUOTES
from factdesk.gateway.mcp.tool import Arguments, Caller, Id, Tool, Year
from factdesk.gateway.services import papers
from factdesk.gateway.services.folders import source_files
from factdesk.gateway.services.ingest import Offer, Outcome
from factdesk.gateway.services.second_reader import second_reader_for

MAX_DRAFT_CHARACTERS = 100_000
MAX_DOCUMENT_CHARACTERS = 1_000_000
FAILURES_NAMED = 20
TELL_EVERY_FILES = 25


async def list_libraries(caller: Caller, given: Arguments) -> object:
    """List the libraries of documents that can be researched, and the outside sources that are
    set up."""
    settings = caller.desk.settings
    return {
        "libraries": await caller.desk.libraries.all(caller.user),
        "web": bool(settings.turned_on("web")),
        "papers": bool(settings.turned_on("papers")),
        "knowledge_bases": list(settings.knowledge_bases),
    }


class Folders(Arguments):
    paths: tuple[Annotated[str, Field(pattern=r"^[^\x00]+$")], ...] = Field(
        min_length=1, max_length=100, description="Absolute paths of files or folders"
    )


async def add_folder(caller: Caller, given: Folders) -> object:
    """Read files and folders of this computer (PDF, Word, Excel, HTML, Markdown, text and more)
    into a library, and return its library_id. The same paths always give the same library, brought
    up to date."""
    paths = await asyncio.to_thread(_absolute, given.paths)
    files, _ = await asyncio.to_thread(source_files, paths)
    if not files:
        raise BadInput(f"there is no file in {', '.join(given.paths)}", code="no_source")
    library_id, outcomes = await caller.desk.ingest.library_for(caller.user, paths), []
    async for outcome in caller.desk.ingest.mirror(library_id, files):
        outcomes.append(outcome)
        if len(outcomes) % TELL_EVERY_FILES == 0:
            await caller.tell(f"{len(outcomes):,} of {len(files):,} files read")
    return _added(library_id, outcomes)


def _absolute(named: Sequence[str]) -> list[Path]:
    """A client starts this program in a folder that the model knows nothing of."""
    paths = [Path(name).expanduser() if name.startswith("~/") else Path(name) for name in named]
    if relative := next((path for path in paths if not path.is_absolute()), None):
        raise BadInput(f"{relative} is not an absolute path")
    return paths


class Text(Arguments):
    name: Id = Field(description="A file name that ends in .md, .txt, .html or .csv")
    text: str = Field(min_length=1, max_length=MAX_DOCUMENT_CHARACTERS)

    async def content(self) -> bytes:
        return self.text.encode()


class Texts(Arguments):
    name: str = Field(description="Of the library")
    documents: tuple[Text, ...] = Field(min_length=1, max_length=100)


async def create_library(caller: Caller, given: Texts) -> object:
    """Make a new library of texts that the user gave you, word for word, and return its
    library_id. Reports will cite them as sources, so never put in text of your own."""
    library = await caller.desk.libraries.create(caller.user, given.name)
    offers = [Offer(document.name, document.content) for document in given.documents]
    return _added(library.id, await caller.desk.ingest.upload(caller.user, library.id, offers))


def _added(library_id: str, outcomes: Sequence[Outcome]) -> object:
    failures = [f"{outcome.name}: {outcome.error}" for outcome in outcomes if outcome.error]
    return {
        "library_id": library_id,
        "read": len(outcomes) - len(failures),
        "not_read": len(failures),
        "causes": failures[:FAILURES_NAMED],
    }


class Passage(Arguments):
    source_id: Id
    start: int = Field(0, ge=0, description="In characters, as a citation counts them")
    length: int = Field(4_000, ge=1, le=20_000)


async def read_source(caller: Caller, given: Passage) -> object:
    """Read the stored text of a source that a report or a check cites, such as around a quote."""
    source = await caller.desk.libraries.source(caller.user, given.source_id)
    text, end = source.document.text, given.start + given.length
    return {
        "name": source.card.name,
        "version": source.card.version,
        "url": source.card.url,
        "characters": len(text),
        "text": text[given.start : end],
        "next_start": end if end < len(text) else None,
    }


class Draft(Arguments):
    text: str = Field(min_length=1, max_length=MAX_DRAFT_CHARACTERS, description="As Markdown")
    library_id: Id


async def check_draft(caller: Caller, given: Draft) -> object:
    """Check each factual sentence of a draft against a library. Each gets a verdict with its
    reason and quotes: supported; narrow (only partly borne out); reject (the source says
    otherwise); or unknown (it could not be checked, which is neither true nor false)."""
    desk = caller.desk
    sources = await desk.libraries.current_sources(caller.user, given.library_id)
    if not sources:
        raise BadInput("this library holds no readable document", code="no_source")
    await caller.tell(f"checking against {len(sources):,} document(s)")
    models = Models(caller.host.engine())
    second = await second_reader_for(desk, caller.user, given.library_id)
    audit = await audit_draft("draft.md", given.text.encode(), sources, models, second)
    names = {card.id: card.name for card in audit.sources}
    sentences = [
        {
            "text": sentence.text,
            "verdict": sentence.verdict,
            "reason": sentence.reason,
            "basis": sentence.basis,
            "disputed": bool(sentence.against),
            "quotes": [
                {"source": names[q.source_id], "source_id": q.source_id, "start": q.start}
                | {"quote": q.quote}
                for q in sentence.quotes[:MOST_QUOTES]
            ],
        }
        for sentence in audit.sentences
    ]
    counts = Counter(sentence.verdict for sentence in audit.sentences)
    return {"all_supported": audit.all_supported, "counts": dict(counts), "sentences": sentences}


class PaperQuery(Arguments):
    query: str = Field(description="English keywords, or a title")
    from_year: Year | None = None
    to_year: Year | None = None
    limit: int = Field(papers.PAPERS, ge=1, le=papers.MAX_PAPERS)


async def search_papers(caller: Caller, given: PaperQuery) -> object:
    """Search arXiv, Semantic Scholar and OpenAlex at once. Returns each paper once, best first,
    with its abstract, and names any service that failed."""
    years = Years(given.from_year, given.to_year)
    return await papers.search_papers(caller.desk, given.query, years, given.limit)


TOOLS = [
    Tool(list_libraries),
    Tool(add_folder, "adds", needs="files"),
    Tool(create_library, "adds"),
    Tool(read_source),
    Tool(check_draft),
    Tool(search_papers, goes_outside=True),
]
