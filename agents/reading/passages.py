"""Groups a document's statements into the passages that keyword search finds."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from factdesk.agents.reading.context.subjects import same_subject, subject_of
from factdesk.agents.reading.statements import statements_in
from factdesk.agents.text.dates import RECENT_YEAR
from factdesk.agents.text.places import place_of
from factdesk.agents.text.terms import search_terms
from factdesk.contracts.documents import Block, Document
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.passages import Excerpt, Origin, Passage, Statement

MAX_PASSAGE_WORDS = 160
MIN_PASSAGE_WORDS = 20  # a shorter paragraph is read with the next
MAX_TITLE_CHARACTERS = 200
MIN_ARTICLES = 2

_YEAR = re.compile(rf"(?<![\da-z]){RECENT_YEAR}(?![\da-z])")
_NOT_THE_NAME = re.compile(r"中华人民共和国|中華人民共和國|[(（][^()（）]*[)）]|[《》]|\d{4}年?版?")
_MACHINE_NAME = re.compile(r"[0-9a-f-]{8,}|[a-z_ -]{0,10}\d*", re.IGNORECASE)


def passages_of(name: str, document: Document) -> list[Passage]:
    origin = _origin(name, document)
    title_terms = " ".join(dict.fromkeys(search_terms(origin.label)))
    passages = []
    for block, statements in _groups(document):
        headings = [heading[:MAX_TITLE_CHARACTERS] for heading in block.locator.headings]
        excerpt = Excerpt(
            tuple(statements),
            heading=headings[-1] if headings else block.locator.sheet,
            article=block.locator.article,
        )
        # A lead-in that lies before this passage still says what its items are.
        leads = {s.lead.quote: 0 for s in statements if s.lead and not _holds(statements, s)}
        words = [excerpt.heading, excerpt.article, *leads, *(s.text for s in statements)]
        passages.append(
            Passage(origin, excerpt, title_terms, " ".join(search_terms("\n".join(words))))
        )
    return passages


def _holds(statements: list[Statement], item: Statement) -> bool:
    return item.lead is not None and statements[0].start <= item.lead.start


def _origin(name: str, document: Document) -> Origin:
    about = document.about
    title = about.title[:MAX_TITLE_CHARACTERS]
    stem = PurePosixPath(name).stem[:MAX_TITLE_CHARACTERS]
    if _MACHINE_NAME.fullmatch(stem) and (title or any(map(str.isdigit, stem))):
        stem = ""
    label = " ".join(filter(None, dict.fromkeys([title, stem.replace("_", " "), about.issuer])))
    year = _YEAR.search(f"{about.date} {label}")
    has_articles = sum(bool(block.locator.article) for block in document.blocks) >= MIN_ARTICLES
    return Origin(
        title=title,
        label=label,
        language=language_of(document.text[:5000]),
        year=int(year.group()) if year else None,
        guide=bool(document.guide),
        place=_place(name, document, label, is_rule=has_articles or bool(document.guide)),
        law=_NOT_THE_NAME.sub("", title or stem).strip(" _-") if has_articles else "",
    )


def _place(name: str, document: Document, label: str, *, is_rule: bool) -> str:
    """A title may only mention a place. It is the document's own if the text speaks as it."""
    place = place_of(label)
    is_own = is_rule or document.about.official or same_subject(subject_of(name, document), place)
    return place if place and is_own else ""


def _groups(document: Document) -> Iterator[tuple[Block, list[Statement]]]:
    first = before = None
    group: list[Statement] = []
    words = 0.0
    for block, statement in statements_in(document.text, document.blocks):
        size = count_words(statement.text)
        full = words + size > MAX_PASSAGE_WORDS
        if first and before and (full or _parted(before, block, statement, words)):
            yield first, group
            group, words = [], 0
        if not group:
            first = block
        group.append(statement)
        before, words = block, words + size
    if first:
        yield first, group


def _parted(before: Block, block: Block, statement: Statement, words: float) -> bool:
    if block is before:
        return False
    here, there = block.locator, before.locator
    if (here.headings, here.article, here.sheet) != (there.headings, there.article, there.sheet):
        return True
    if "table_row" in (block.kind, before.kind):
        return True
    return not (here.article or statement.lead) and words >= MIN_PASSAGE_WORDS
