"""A paper's methods, datasets, relations and year, as a language model reads them from all of it.

The model points at numbered sentences, and a name counts only if its sentence has it.
"""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec.structs import replace
from pydantic import BaseModel

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt, tokens_in
from factdesk.agents.llm.replies import parse, plain, strict_schema
from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.fragments import has_formula, is_name
from factdesk.agents.maps.methods import DOUBT, OWN
from factdesk.agents.maps.phrases import comparable
from factdesk.agents.maps.works import OPENING_CHARACTERS, Span, Work
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.maps.graph import EDGE_KINDS
from factdesk.contracts.maps.model import EdgeKind, Ground
from factdesk.contracts.maps.naming import time_in

MOST_THINGS = 20  # and as many relations, from one call
WHOLE_TOKENS = 120_000  # of papers that one build reads whole
SELECTED_TOKENS = 2_500  # of a paper that it does not
MOST_PAPERS = 20
SENTENCE_CHARACTERS = 600
SENTENCE_TOKENS = 5  # its number and its quotation marks

Role = Literal["introduces", "uses", "compares"]
_EDGES: dict[Role, tuple[EdgeKind, str]] = {
    "introduces": ("influences", "introduces"),
    "uses": ("uses", ""),
    "compares": ("contrasts", "compares_with"),
}


class _Thing(BaseModel):
    name: str
    short: str | None = ""
    kind: Literal["method", "dataset", "benchmark"]
    role: Role
    sentence: int


class _Relation(BaseModel):
    sentence: int
    subject: str
    relation: str
    object: str


class _Year(BaseModel):
    year: int
    sentence: int


class _Reading(BaseModel):
    things: list[_Thing] = []
    relations: list[_Relation] = []
    year: _Year | None = None


def has_full_text(work: Work) -> bool:
    return bool(work.abstract) and not work.card.abstract_only


async def draw_papers(builder: MapBuilder, chat: Chat) -> tuple[int, int]:
    """How many proposals were refused, and how many were made. Raises ModelFailed."""
    papers = [work for work in builder.works if has_full_text(work)]
    left, pages = WHOLE_TOKENS * chat.reads_whole_documents, list[tuple[Work, list[Span], bool]]()
    for paper in papers[:MOST_PAPERS]:
        spans = list(_sentences(paper))
        if whole := (cost := sum(_tokens(paper, span) for span in spans)) <= left:
            left -= cost
        else:
            spans = next(_pages(paper, _own_first(paper, spans), SELECTED_TOKENS), [])
        pages += [(paper, page, whole) for page in _pages(paper, sorted(spans), 0.8 * chat.room)]
    if partly := len(papers) - len({paper for paper, _, whole in pages if whole}):
        builder.note("note_read_in_part", count=partly, whole=len(papers))

    asked = [asyncio.ensure_future(_read(chat, *page)) for page in pages]
    drawers, drawn = {paper: _Drawer(builder, paper) for paper in papers}, list[bool]()
    try:  # in order, so that a build which runs out of time keeps the papers that it has read
        for (paper, spans, _), reading in zip(pages, asked, strict=True):
            drawn += drawers[paper].draw(await reading, spans)
    finally:
        for each in asked:
            each.cancel()
        await asyncio.gather(*asked, return_exceptions=True)
    return drawn.count(False), len(drawn)


def _sentences(paper: Work) -> Iterator[Span]:
    for block in paper.blocks:
        if block.is_evidence and block.kind not in ("table_row", "code"):
            spans = sentence_spans(paper.text, block.start, block.end)
            yield from (span for span in spans if span[1] - span[0] <= SENTENCE_CHARACTERS)


def _own_first(paper: Work, spans: Sequence[Span]) -> list[Span]:
    """The abstract, then the sentences in which the authors say what they did."""
    end = (paper.abstract or (0, 0))[1]
    own = (s for s in spans if s[1] <= end or OWN.search(paper.words(s)))
    return [span for span in own if not has_formula(paper.words(span))]


def _tokens(paper: Work, span: Span) -> int:
    return tokens_in(paper.words(span)) + SENTENCE_TOKENS


def _pages(paper: Work, spans: Sequence[Span], tokens: float) -> Iterator[list[Span]]:
    page: list[Span] = []
    left = tokens
    for span in spans:
        if page and left < _tokens(paper, span):
            yield page
            page, left = [], tokens
        page.append(span)
        left -= _tokens(paper, span)
    if page:
        yield page


async def _read(chat: Chat, paper: Work, spans: Sequence[Span], whole: bool) -> _Reading:
    def heading(numbered: tuple[int, Span]) -> str:
        block = paper.block_at(numbered[1][0])
        return " › ".join(block.locator.headings[-2:]) if block else ""

    sections = [
        {"under": under, "sentences": {str(number): paper.words(span) for number, span in run}}
        for under, run in groupby(enumerate(spans, 1), key=heading)
    ]
    prompt = Prompt(
        prompts.fill("paper", most=MOST_THINGS, relations=", ".join(EDGE_KINDS)),
        prompts.material(title=paper.title, sections=sections),
        whole_documents=whole,
    )
    return await chat.ask(
        lambda _room: prompt, lambda text, _last: parse(text, _Reading), strict_schema(_Reading)
    )


class _Drawer:
    """Puts on the map what was read of one paper."""

    def __init__(self, builder: MapBuilder, paper: Work) -> None:
        self._builder, self._paper = builder, paper
        self._nodes: dict[str, str] = {}  # by each of their names
        self._introduced: set[str] = set()

    def draw(self, reading: _Reading, spans: Sequence[Span]) -> list[bool]:
        """Whether each thing and relation was drawn."""
        grounds = {number: self._paper.ground(span) for number, span in enumerate(spans, 1)}
        if reading.year and (ground := grounds.get(reading.year.sentence)):
            self._date(reading.year.year, ground)
        things = reading.things[:MOST_THINGS]
        drawn = [t.sentence in grounds and self._thing(t, grounds[t.sentence]) for t in things]
        return drawn + [
            each.sentence in grounds and self._relation(each, grounds[each.sentence])
            for each in reading.relations[:MOST_THINGS]
        ]

    def _thing(self, thing: _Thing, ground: Ground) -> bool:
        builder, said, name = self._builder, comparable(ground.quote), plain(thing.name)
        if not (is_name(name) and comparable(name) in said) or _is_denied(name, ground):
            return False
        short = plain(thing.short or "")
        names = [name, *[short] * (is_name(short) and short != name and comparable(short) in said)]
        node = self._known(names) or builder.node(name, thing.kind, [ground], origin="model")
        if node not in builder.nodes:
            return False
        known = builder.nodes[node]
        aliases = tuple(
            each for each in dict.fromkeys((*known.aliases, *names)) if each != known.label
        )
        year = self._year if thing.role == "introduces" else None
        builder.nodes[node] = replace(known, aliases=aliases, year=known.year or year)
        self._nodes |= dict.fromkeys(map(comparable, names), node)
        self._introduced |= {node} if thing.role == "introduces" else set()
        if not builder.are_joined(self._paper.id, node):
            kind, wording = _EDGES[thing.role]
            builder.edge((self._paper.id, node), kind, [ground], wording, "model")
        heading = builder.heading("methods" if known.kind == "method" else "data")
        builder.branch(heading, known.label, [ground], node=node, origin="model")
        return True

    def _known(self, names: Sequence[str]) -> str:
        """One paper's "Natural Questions (NQ)" is another's "NQ"."""
        keys = set(map(comparable, names))
        things = (n for n in self._builder.nodes.values() if n.kind not in ("paper", "claim"))
        return next((n.id for n in things if keys & {*map(comparable, (n.label, *n.aliases))}), "")

    def _relation(self, relation: _Relation, ground: Ground) -> bool:
        one, other = (
            self._nodes.get(comparable(n), "") for n in (relation.subject, relation.object)
        )
        said = comparable(ground.quote)
        named = {node for key, node in self._nodes.items() if key in said}
        named_or_ours = named | (self._introduced if OWN.search(ground.quote) else set())
        is_stated = one in named_or_ours and other in named and one != other
        if not is_stated or relation.relation not in EDGE_KINDS or DOUBT.search(ground.quote):
            return False
        self._builder.edge((one, other), EDGE_KINDS[relation.relation], [ground], origin="model")
        return True

    @property
    def _year(self) -> int | None:
        node = self._builder.nodes.get(self._paper.id)
        return node.year if node else None

    def _date(self, year: int, ground: Ground) -> None:
        """Only where the paper's own metadata has none, and from its first page."""
        builder, paper = self._builder, self._paper
        is_said = (
            f" {year} " in comparable(ground.quote) and (ground.end or 0) <= OPENING_CHARACTERS
        )
        if (
            is_said
            and paper.id in builder.nodes
            and not self._year
            and (time := time_in(str(year)))
        ):
            node = builder.nodes[paper.id]
            builder.nodes[paper.id] = replace(node, year=year, sources=(*node.sources, ground))
            builder.event(time, node.label, ground, node=paper.id, origin="model")


def _is_denied(name: str, ground: Ground) -> bool:
    """As in "we do not use X". A "not" after the name is about something else."""
    return bool(DOUBT.search(ground.quote.casefold().partition(name.casefold())[0][-40:]))
