"""The units that two editions are compared in: sentences, list items and table rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from factdesk.agents.reading.context.subjects import has_articles
from factdesk.agents.reading.statements import statements_in
from factdesk.agents.text import jieba
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import quantities
from factdesk.contracts.documents import Block, Document, Span
from factdesk.contracts.language import HAN, count_words

CAPTION_WORDS = 5  # "4.2 Late payment." is read with the sentence after it
FIGURE = "#"  # opens the token of a figure, which is the same however the figure is written
REFERENCE = "§"  # the token of a reference to another provision

_COUNT = r"[零〇一二两三四五六七八九十百千\d]{1,8}"
_NUMBER = re.compile(
    rf"(?:第(?P<zh>{_COUNT})[条條](?:之{_COUNT})?(?=\s)"
    r"|(?:(?:Article|Section|Clause|ARTICLE|SECTION) )?(?P<en>\d{1,3}(?:\.\d{1,3}){0,3})"
    rf"(?:[.、)）](?!\d)|(?<!^\d)(?<!^\d\d)(?<!^\d\d\d)(?= [A-Z(“\"{HAN}]))"
    rf"|[（(](?:{_COUNT}|[a-z]|[ivx]{{1,4}})[）)]"
    r"|[一二三四五六七八九十]{1,3}[、是]|[a-z]\)|[•·▪*-] )\s*"
)
_CITED = r"\d{1,3}(?:\.\d{1,3})*(?:\(\w{1,4}\))*"
_REFERENCE = re.compile(
    rf"(?:第{_COUNT}[条款项章节](?:[、和或者至]{{1,2}}(?=第))?)+"
    rf"|\b(?:article|section|clause|paragraph|schedule|annex|appendix|§)s? ?{_CITED}"
    rf"(?:(?:,| and| or| to) {_CITED}(?! ?(?:%|days?|months?|years?)))*"
)
_TARGET = re.compile(rf"第({_COUNT})条|(?<![(\d.])(\d+(?:\.\d+)*)")
_WORDS = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+")


@dataclass(frozen=True, eq=False)
class Unit:
    place: int  # among its edition's units
    span: Span
    block: Block
    lead: Span | None
    number: str  # of the article or clause that it lies in

    @cached_property
    def _body(self) -> str:
        text = self.span.quote
        numbered = _NUMBER.match(text) if self.span.start == self.block.start else None
        return fold(text[numbered.end() :] if numbered else text)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """Its words, without its own number, its punctuation or the numbers that it refers to."""
        pieces = [tuple(_tokens(piece)) for piece in _REFERENCE.split(self._body)]
        return tuple(token for piece in pieces for token in (REFERENCE, *piece))[1:]

    @cached_property
    def references(self) -> tuple[str, ...]:
        cited = " ".join(_REFERENCE.findall(self._body))
        return tuple(zh or en for zh, en in _TARGET.findall(cited))

    @property
    def headings(self) -> tuple[str, ...]:
        locator = self.block.locator
        return locator.headings or ((locator.sheet,) if locator.sheet else ())

    @property
    def provision(self) -> object:
        """The same for all units of one article, or else of one paragraph with its list."""
        own = self.lead.start if self.lead else self.block.start
        return self.block.locator.article or (self.number and (self.headings, self.number)) or own

    @cached_property
    def words(self) -> float:
        return count_words(self.span.quote)


def units_of(document: Document) -> list[Unit]:
    """Without the lines above a law's first article, which tell its history."""
    text, blocks = document.text, document.blocks
    if has_articles(document):
        first = next(at for at, block in enumerate(blocks) if block.locator.article)
        blocks = (*(b for b in blocks[:first] if text[b.end - 1] in "。."), *blocks[first:])
    units: list[Unit] = []
    number, headings = "", None
    for block, statement in statements_in(text, blocks):
        start, lead = statement.start, statement.lead
        if block.locator.headings != headings:
            number, headings = "", block.locator.headings
        if start == block.start and not lead and (numbered := _NUMBER.match(statement.text)):
            number = numbered["zh"] or numbered["en"] or number
        before = units[-1] if units and units[-1].block is block else None
        if before and before.span.start == block.start and _is_caption(before):
            start = units.pop().span.start
        span = Span(start, statement.end, text[start : statement.end])
        units.append(Unit(len(units), span, block, lead, number))
    return units


def _is_caption(unit: Unit) -> bool:
    return (
        unit.span.quote.endswith(".")
        and len(unit.tokens) <= CAPTION_WORDS
        and (bool(_NUMBER.match(unit.span.quote)) or unit.span.quote.istitle())
    )


def _tokens(text: str) -> Iterator[str]:
    at = 0
    for figure in quantities(text):
        yield from _words(text[at : figure.start])
        yield f"{FIGURE}{figure.value:.12g}{figure.unit}"
        at = figure.end
    yield from _words(text[at:])


def _words(text: str) -> Iterator[str]:
    for run in _WORDS.findall(text):
        yield from [run] if run.isascii() else jieba.cut(run, guess=False)
