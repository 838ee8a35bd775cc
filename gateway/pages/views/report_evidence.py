"""What stands behind one sentence: its quotes in their sources, and the way it came."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from factdesk.contracts.documents import Document
from factdesk.contracts.draft import Change
from factdesk.contracts.errors import NotFound
from factdesk.contracts.package import Content, Execution
from factdesk.contracts.people import User
from factdesk.contracts.report import ReportCitation
from factdesk.contracts.review import Finding, Verdict
from factdesk.contracts.sources import Citation
from factdesk.gateway.api.routes.reports import Version
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.report_reading import read
from factdesk.gateway.pages.views.sources_original import beside
from factdesk.gateway.render.elements import Statement
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.materials import Basket

CONTEXT_CHARACTERS = 160
ROWS_IN_PANEL = 2  # of a table, on each side of the cited one
_BREAK = re.compile(r"\n+|[。！？；]|(?<=[.!?]) ")
_UNBROKEN = string.ascii_letters + string.digits + string.punctuation
_CHINESE = re.compile(r"[\u3400-\u9fff]")

Quote = ReportCitation | Citation


@dataclass(frozen=True)
class Excerpt:
    """Quotes that stand near each other in one source, with the words around them."""

    quotes: tuple[Quote, ...]
    pieces: tuple[tuple[str, bool], ...]  # each with whether it is quoted
    in_source: bool = False  # false where only the quotes can be shown

    @property
    def source_id(self) -> str:
        return self.quotes[0].source_id

    @property
    def address(self) -> str:
        end = max(quote.end for quote in self.quotes)
        return f"/sources/{self.source_id}?start={self.quotes[0].start}&end={end}"


def excerpts_of(
    quotes: Iterable[Quote], documents: Mapping[str, Document], reach: int = CONTEXT_CHARACTERS
) -> Iterator[Excerpt]:
    """`documents` holds the snapshots that the reader may see."""
    by_source: dict[str, list[Quote]] = {}
    for quote in quotes:
        by_source.setdefault(quote.source_id, []).append(quote)
    for source_id, own in by_source.items():
        document = documents.get(source_id)
        if not (
            document and all(q.quote and document.text[q.start : q.end] == q.quote for q in own)
        ):
            yield from (Excerpt((quote,), ((quote.quote, True),)) for quote in own)
            continue
        near: list[Quote] = []
        for quote in sorted(own, key=lambda quote: quote.start):
            if near and quote.start > max(each.end for each in near) + reach:
                yield _excerpt(near, document, reach)
                near = []
            near.append(quote)
        yield _excerpt(near, document, reach)


def _excerpt(quotes: Sequence[Quote], document: Document, reach: int) -> Excerpt:
    if _CHINESE.search(quotes[0].quote):
        reach //= 2
    text, done = document.text, quotes[0].start
    # The words around a quote stop at a heading: beyond it they are about something else.
    headings = [block for block in document.blocks if block.kind == "heading"]
    first = max((h.end for h in headings if h.end <= done), default=0)
    pieces = [(_before(text[first:done], reach), False)]
    for quote in quotes:
        start, end = max(quote.start, done), max(quote.end, done)
        pieces += [(text[done:start], False), (text[start:end], True)]
        done = end
    last = min((h.start for h in headings if h.start >= done), default=len(text))
    pieces.append((_after(text[done:last], reach), False))
    tidy = ((re.sub(r"\n\s*\n", "\n", piece), quoted) for piece, quoted in pieces if piece)
    return Excerpt(tuple(quotes), tuple(tidy), in_source=True)


def _before(text: str, reach: int) -> str:
    """From the start of a sentence, where one is in reach: half a figure is another figure."""
    if len(text) <= reach:
        return text.lstrip()
    window = text[-reach:]
    found = _BREAK.search(window)
    return window[found.end() :].lstrip() if found else "…" + window.lstrip(_UNBROKEN)


def _after(text: str, reach: int) -> str:
    if len(text) <= reach:
        return text.rstrip()
    window = text[:reach]
    ends = [found.end() for found in _BREAK.finditer(window)]
    return window[: ends[-1]].rstrip() if ends else window.rstrip(_UNBROKEN) + "…"


async def readable(desk: Desk, user: User, quotes: Iterable[Quote]) -> dict[str, Document]:
    """A source that is purged, or no longer this reader's to see, is left to its quotes."""
    documents = {}
    for source_id in {quote.source_id for quote in quotes}:
        try:
            documents[source_id] = (await desk.libraries.source(user, source_id)).document
        except NotFound:
            continue
    return documents


@dataclass(frozen=True)
class Way:
    """From the question to the sentence."""

    asked: tuple[str, ...]
    searches: tuple[Execution, ...]
    cross_check: Execution | None
    section: str
    writing: Execution | None
    model: str
    changes: tuple[Change, ...]
    verdict: Verdict | None
    findings: tuple[Finding, ...]


def way_of(content: Content, line: Statement) -> Way:
    section = next(
        (s for s in content.outputs.draft.sections if any(x.id == line.key for x in s.sentences)),
        None,
    )
    if line.sentence:
        claims = (claim for claim in content.ledger if claim.id in line.sentence.claim_ids)
        parts = {part for claim in claims for part in claim.sub_question_ids}
    else:
        conflict_id = line.key.rpartition(".")[0]
        parts = {c.sub_question_id for c in content.unknowns.conflicts if c.id == conflict_id}
    done = [step for step in content.execution if step.ending == "done"]
    last = {(step.step, step.subject): step for step in done}
    return Way(
        asked=tuple(part.text for part in content.inputs.plan.sub_questions if part.id in parts),
        searches=tuple(s for s in done if s.step == "search" and s.subject in parts and s.queries),
        cross_check=last.get(("verify", "")) if parts else None,
        section=section.title if section else "",
        writing=last.get(("write", section.id)) if section else None,
        model=section.model if section and not section.setback else "",
        changes=tuple(c for c in (section.changes if section else ()) if c.sentence_id == line.key),
        verdict=next((v for v in content.verdicts if v.sentence_id == line.key), None),
        findings=tuple(f for f in content.findings if f.sentence_id == line.key),
    )


def against(line: Statement, verdict: Verdict | None) -> list[Citation]:
    """The passage that decided the check, if the sentence does not already quote it."""
    span = verdict.span if verdict else None
    if span is None or any(
        c.source_id == span.source_id and c.start < span.end and span.start < c.end
        for c in line.citations
    ):
        return []
    return [span]


@get("/research/{record_id:str}/sentence")
async def sentence_evidence(
    record_id: FromPath[str],
    key: FromQuery[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    version: Version = None,
) -> Html:
    reading = await read(desk, user, await desk.records.get(user, record_id), version)
    line = reading.layout.statement(key)
    way = way_of(reading.content, line)
    decisive = against(line, way.verdict)
    documents = await readable(desk, user, [*line.citations, *decisive])
    excerpts = list(excerpts_of(line.citations, documents))
    besides = {}
    for each in (each for each in excerpts if each.in_source):
        source = await desk.libraries.source(user, each.source_id)
        span = each.quotes[0].start, max(quote.end for quote in each.quotes)
        besides[each.address] = await beside(desk, user, source, span, ROWS_IN_PANEL)
    return viewer.render(
        "report/sentence.html",
        layout=reading.layout,
        line=line,
        way=way,
        excerpts=excerpts,
        besides=besides,
        decisive=list(excerpts_of(decisive, documents)),
    )


@get("/research/{record_id:str}/passages")
async def passages_to_cite(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    key: FromQuery[str] = "",
) -> Html:
    """What the sentence cites now, then the basket's passages, then all that the research found."""
    reading = await read(desk, user, await desk.records.get(user, record_id))
    names = {card.id: card.title for card in reading.content.inputs.sources}
    own = reading.layout.statement(key).citations if key else ()
    offered = {(c.source_id, c.start, c.end): c.quote for c in own}
    cited = set(offered)
    for item in await Basket(desk.db).items(user):
        if item.quote and item.start is not None and item.end is not None:
            offered[item.source_id, item.start, item.end] = item.quote
            names.setdefault(item.source_id, item.name)
    for claim in reading.content.ledger:
        offered |= {(c.source_id, c.start, c.end): c.quote for c in claim.citations if c.quote}
    return viewer.render("report/passages.html", offered=offered, cited=cited, names=names)


PAGES = [sentence_evidence, passages_to_cite]
