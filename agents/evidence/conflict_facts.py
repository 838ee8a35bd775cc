"""A statement taken apart into facts: each a value, with the words that say what it is of."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from dataclasses import replace as replace_fields
from functools import cached_property, lru_cache
from itertools import pairwise

from msgspec.structs import replace

from factdesk.agents.evidence.conflict_force import Force, force_of, without_force
from factdesk.agents.reading.context import Contexts, contexts_of
from factdesk.agents.text import jieba
from factdesk.agents.text.clauses import PAUSE
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import Quantity, in_unit, quantities
from factdesk.agents.text.sentences import sentence_spans
from factdesk.agents.text.terms import terms
from factdesk.contracts.context import Context
from factdesk.contracts.documents import Block, Document
from factdesk.contracts.language import language_of
from factdesk.contracts.values import Language

Words = frozenset[str]

PRECEDING_CHARACTERS = 200
CHANGE = "±"  # stands for any word of rising or falling

_LABELLED = re.compile(r"\b(?!(?:About|Some|Only|Over|Nearly|The)\b)[A-Z][a-z]+\.? $")
_ITEM_END = re.compile(r"、| and ")
_CONDITION = re.compile(r"的[，,]$|^\W*(?:如果|若|除|(?:if|unless|where|when|except)\b)", re.I)
_HEARSAY = re.compile(r"\W*(?:据|according to\b)|.*(?:表示|指出|介绍|显示|\bsaid)\W*$", re.I)
_CHANGE = re.compile(
    r"(?:(?P<up>增[长加]|上[涨升]|提[高升]|\b(?:increased?|r[io]se|gr[eo]w|climbed|up)\b)"
    r"|(?P<down>下[降跌滑]|减少|降低|\b(?:decreased?|declined?|f[ae]ll|dropped|down)\b))"
    r"(?P<level>了?[到至]| to\b)?",
    re.IGNORECASE,
)
# Parts of speech that say nothing of what is measured: particles, prepositions, conjunctions.
_IDLE_TAGS = ("u", "p", "c", "y")
_IDLE_ZH = re.compile(
    "全[省市县区年]|[我本][省市县区国]|同比|比上年|[总共合]计|正式|达到?|实现|超过|突破|左右|以[上下内]"
    "|[今去明]年|目前|我们|[总共约为是有已也还将该多余近]"
)
_IDLE_EN = frozenset(
    terms("total about around some nearly approximately over more than reached stood fiscal year")
)


@dataclass(frozen=True, eq=False)
class Said:
    """A statement, with all that says what it is about."""

    text: str
    context: Context = field(default_factory=Context)
    source_id: str = ""
    title: str = ""  # of its document
    preceding: str = ""  # the sentence before it in its paragraph
    is_row: bool = False  # of a table
    context_at: Callable[[int, int], Context] | None = None  # of a span of `text`

    @classmethod
    def at(
        cls, document: Document, contexts: Contexts, start: int, end: int, source_id: str = ""
    ) -> "Said":
        return cls(
            document.text[start:end],
            contexts.at(start, end),
            source_id,
            document.about.title,
            sentence_before(document.text, start),
            is_row_at(document, start),
            lambda first, last: contexts.at(start + first, start + last),
        )

    @classmethod
    def alone(cls, text: str) -> "Said":
        """A sentence that has no document, such as an author's."""
        document = Document(text, (Block(0, len(text)),))
        return cls.at(document, contexts_of("", document), 0, len(text))

    def context_of(self, start: int, end: int) -> Context:
        return self.context_at(start, end) if self.context_at else self.context

    @cached_property
    def language(self) -> Language:
        return language_of(self.text)

    @cached_property
    def figures(self) -> list[Quantity]:
        unit = self.context.unit
        return [in_unit(figure, unit) if unit else figure for figure in quantities(self.text)]

    @cached_property
    def facts(self) -> list["Fact"]:
        return [fact for span in sentence_spans(self.text) for fact in _facts(self, *span)]


@dataclass(frozen=True, eq=False)
class Fact:
    """`start` and `end` are those of its value: a figure, or a whole clause that has a force."""

    said: Said
    start: int
    end: int
    clause: tuple[int, int]  # with as much before it as it needs to be read alone
    sentence: tuple[int, int]
    aspect: Words  # what the value is of
    frame: Words  # what the earlier clauses of its sentence add
    figure: Quantity | None = None  # negative for a fall
    beside: tuple[Quantity, ...] = ()  # the figures of its clause, itself too, without dates
    force: Force | None = None

    @property
    def is_condition(self) -> bool:
        """Whether its clause only says in which case the rest of the sentence holds."""
        words = self.said.text[slice(*self.clause)]
        return bool(_CONDITION.search(words)) and self.clause[1] < self.sentence[1]

    @property
    def text(self) -> str:
        return self.said.text[self.start : self.end]

    @cached_property
    def context(self) -> Context:
        return self.said.context_of(self.start, self.end)


def without_hearsay(sentence: str) -> str:
    """The entailment model doubts whatever follows 据介绍 or "according to"."""
    cut = PAUSE.search(sentence)
    is_hearsay = cut and _HEARSAY.match(sentence, 0, cut.end()) and cut.end() < len(sentence)
    return sentence[cut.end() :].lstrip() if cut and is_hearsay else sentence


def is_row_at(document: Document, start: int) -> bool:
    at = bisect_right(document.blocks, start, key=lambda block: block.start) - 1
    return at >= 0 and document.blocks[at].kind == "table_row"


def sentence_before(text: str, start: int) -> str:
    earliest = max(0, start - PRECEDING_CHARACTERS)
    spans = sentence_spans(text, max(earliest, text.rfind("\n", earliest, start) + 1), start)
    return text[slice(*spans[-1])] if spans else ""


@lru_cache(maxsize=8192)
def content_words(text: str) -> Words:
    """Stems in English. In Chinese, characters, since one phrase is cut into words in many ways."""
    text = _CHANGE.sub(lambda found: " " if found["level"] else f" {CHANGE} ", fold(text))
    change = {CHANGE} if CHANGE in text else set()
    if text.replace(CHANGE, "").isascii() or language_of(text) == "en":
        return frozenset({*terms(text), *change} - _IDLE_EN)
    tagged = jieba.tag(_IDLE_ZH.sub(" ", text))
    words = [word for word, tag in tagged if word.isalnum() and not tag.startswith(_IDLE_TAGS)]
    pieces = (terms(word) if word.isascii() else word for word in words)
    return frozenset({piece for word in pieces for piece in word} | change)


def size_of(words: Words) -> float:
    return sum(1 if word.isascii() or word == CHANGE else 0.5 for word in words)


def _facts(said: Said, start: int, end: int) -> Iterator[Fact]:
    text = said.text
    figures = [figure for figure in said.figures if start <= figure.start < end]
    frame: Words = frozenset()
    conditions: Words = frozenset()
    topic: Words = frozenset()  # the last aspect that could stand alone
    opens = topic_opens = start
    for first, last in _clauses(text, start, end, figures):
        clause, within = text[first:last], [f for f in figures if first <= f.start < last]
        if not within and _HEARSAY.match(clause) and last < end:
            opens = last
            continue
        measures = tuple(f for f in within if f.unit not in ("date", "ordinal"))
        bare = _without(text, first, last, [f for f in within if f.unit != "ordinal"])
        if said.is_row and first == start and not measures:
            bare = re.split(" — |[:：]", bare)[-1]  # its label, without the caption and the head
        own = content_words(without_force(bare))
        # 增长5% and "2019: 9,196" are of whatever the clause before was of.
        leans = size_of(own - {CHANGE}) < 1.5 and first > start
        aspect = own | conditions | (topic if leans else frozenset())
        span = (topic_opens if leans else opens if conditions else first, last)
        found = Fact(said, first, last, span, (start, end), aspect, frame - aspect, beside=measures)
        yield from _valued(found, within)
        if _CONDITION.search(clause):
            conditions |= own | {text[slice(*figure.span)] for figure in measures}
        else:
            frame |= frozenset() if measures and not (said.is_row and first == start) else own
            if not (said.context.speaker or said.is_row):  # people say "no" in passing
                yield replace_fields(found, force=force_of(clause))
        if not leans:
            topic, topic_opens = own, span[0]
        if clause.endswith((";", "；")) and conditions:
            conditions, opens = frozenset(), last


def _valued(clause: Fact, figures: list[Quantity]) -> Iterator[Fact]:
    """A clause's amounts, or else its dates."""
    changes = list(_CHANGE.finditer(clause.said.text, clause.start, clause.end))
    for figure in clause.beside or [figure for figure in figures if figure.unit == "date"]:
        before = [change for change in changes if change.end() <= figure.start]
        by = before and not before[-1]["level"] and figure is (clause.beside or [None])[0]
        fell = by and before[-1]["down"]
        value = replace(figure, value=-figure.value) if fell else figure
        if not _is_label(clause.said, figure):
            yield replace_fields(clause, start=figure.start, end=figure.end, figure=value)


def _is_label(said: Said, figure: Quantity) -> bool:
    """Note 4 and 7号 count nothing."""
    named = _LABELLED.search(said.text, max(figure.start - 20, 0), figure.start)
    return (
        not figure.unit
        and figure.scale == 1
        and bool(named or said.text.startswith("号", figure.end))
    )


def _clauses(text: str, start: int, end: int, figures: list[Quantity]) -> list[tuple[int, int]]:
    """Also cut where a list sets one figure after another: 站点620个、车辆1.8万辆."""
    cuts = {start, end, *(found.end() for found in PAUSE.finditer(text, start, end))}
    for one, other in pairwise(figures):
        joint = _ITEM_END.search(text, one.end, other.start)
        if joint and joint.end() < other.start and "date" not in (one.unit, other.unit):
            cuts.add(joint.end())
    inside = {cut for cut in cuts for figure in figures if figure.start < cut < figure.end}
    return list(pairwise(sorted(cuts - inside)))


def _without(text: str, start: int, end: int, figures: list[Quantity]) -> str:
    edges = [start, *(edge for figure in figures for edge in figure.span), end]
    return " ".join(text[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))
