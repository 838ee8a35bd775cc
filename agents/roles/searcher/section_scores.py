"""Finds the sections of short documents that a question asks for.

A sentence's score mostly tells how far it repeats the question's names. The sections of one
document share those names, so what counts here is how far one stands out from the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

from factdesk.agents.reading import cues
from factdesk.agents.reading.outline import Line, lines_of
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.quoting import block_at
from factdesk.agents.reading.search import reranker_for
from factdesk.agents.reading.topic import says
from factdesk.agents.roles.searcher.reading import is_byline
from factdesk.agents.text.answer_types import asks_for_list
from factdesk.agents.text.normal import fold
from factdesk.contracts.language import count_words

FEWEST_SECTIONS = 3  # to tell what is usual for the document
MOST_SECTIONS = 30
MOST_WORDS = 2_500
NAMED = 10  # for headings that have all that is asked
LISTS = 3
STANDS_OUT = 3.5  # above the document's median score
NEARLY_AS_GOOD = 0.6  # of the best section's lead


@dataclass
class Section:
    """The text under one heading, an article, or a paragraph that has neither."""

    lines: tuple[Line, ...]
    logit: float = 0  # the reranker's
    meaning: float = 0  # the cosine with the question
    named: float = 0  # the share of what is asked that its headings have
    score: float = 0
    lead: float = 0  # its score less the document's median

    @property
    def headings(self) -> tuple[str, ...]:
        return self.lines[0].context.headings

    @property
    def text(self) -> str:
        return " ".join([*self.headings, *(line.text for line in self.lines)])


def words_beside_title(query: Query, document: int) -> list[str]:
    """What a question asks of a document, without the words that only say which one is meant."""
    label = query.library.origins[document].label
    return [word.text for word in query.question.topic if says(label, word.text) < 1]


async def sections_of(query: Query, document: int) -> list[Section]:
    """Scored, in their order. None if the document is too long, or has too few."""
    library = query.library
    if not 1 < library.sizes[document] <= MOST_SECTIONS:
        return []
    opened = await library.open(document)
    lines = [n for n in lines_of(await library.read(document), opened) if not is_byline(n)]

    def place(line: Line) -> object:
        at = block_at(opened.source.document, line.spot.span[0])
        return opened.source.document.blocks[at].locator.article or line.context.headings or at

    runs = ([n for n in run if not _is_label(n)] for _, run in groupby(lines, key=place))
    sections = [Section(tuple(run)) for run in runs if run]
    words = sum(count_words(line.text) for line in lines)
    if not FEWEST_SECTIONS <= len(sections) <= MOST_SECTIONS or words > MOST_WORDS:
        return []
    await _score(query, document, sections)
    return sections


def _is_label(line: Line) -> bool:
    """A heading that is a sentence, as 一是站点难以为继。 is, says something itself."""
    return line.is_heading and not line.text.endswith("。")


async def _score(query: Query, document: int, sections: list[Section]) -> None:
    question, models = query.question.text, query.models
    label, asked = query.library.origins[document].label, words_beside_title(query, document)
    use = reranker_for(query, [sections[0].lines[0].spot])
    logits = await models.rerank(use, [(question, f"{label}. {each.text}") for each in sections])
    bodies = await models.similarity("embed", question, [each.text for each in sections])
    headings = await models.similarity(
        "embed", " ".join(asked) or question, [" ".join(each.headings) for each in sections]
    )
    # Where few sections have a heading, having one is no merit.
    is_headed = bool(asked) and 2 * sum(bool(each.headings) for each in sections) > len(sections)
    for each, logit, body, heading in zip(sections, logits, bodies, headings, strict=True):
        each.logit, each.meaning = logit, float(body)
        each.named = sum(_names(" ".join(each.headings), w) for w in asked) / (len(asked) or 1)
        each.score = logit + 6 * each.meaning + NAMED * each.named
        each.score += 4 * float(heading) * (is_headed and bool(each.headings))
        if asks_for_list(question):  # the source has done the listing itself
            each.score += LISTS * any(line.spot.statement.lead for line in each.lines)
    usual = median(each.score for each in sections)
    for each in sections:
        each.lead = each.score - usual


def _names(heading: str, word: str) -> bool:
    """One who asks for 短板 means the section on 不足."""
    is_problem = cues.PROBLEMS.fullmatch(word) and cues.PROBLEMS.search(fold(heading))
    return bool(is_problem) or (len(word) > 1 and says(heading, word) == 1)


def standing_out(sections: Sequence[Section]) -> list[Section]:
    """Of one document, best first. Several under one heading bring the rest of it, in order."""
    best = max((each.lead for each in sections), default=0)
    if best < STANDS_OUT:
        return []
    chosen = [each for each in sections if each.lead >= NEARLY_AS_GOOD * best]
    parents = [each.headings[:-1] for each in chosen if each.headings[:-1]]
    whole = {parent for parent in parents if parents.count(parent) > 1}
    chosen += [each for each in sections if each.headings[:-1] in whole and each not in chosen]

    def rank(section: Section) -> tuple[float, tuple[int, int]]:
        parent = section.headings[:-1]
        group = [e for e in chosen if e.headings[:-1] == parent] if parent in whole else [section]
        return -max(each.lead for each in group), section.lines[0].spot.span

    return sorted(chosen, key=rank)
