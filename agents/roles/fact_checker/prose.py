"""A language model's sentence is checked in two links: source to passage, and passage to sentence.

The first reads each cited passage in its whole source, with what surrounds it. The second reads
the sentence against those passages alone. So a sentence cannot pass on words that it does not
cite, and the entailment model is not misled by the figures of the lines around them.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.derivation import derive
from factdesk.agents.evidence.reasons import reason
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.weighing import unchecked
from factdesk.agents.models.client import Models
from factdesk.agents.text.dating import dated_figures, is_date
from factdesk.agents.text.quantities import implies
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Draft, Sentence
from factdesk.contracts.errors import BadInput, FactdeskError
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import Citation, Source
from factdesk.contracts.tables import Cell, cells_of, mid_sentence
from factdesk.contracts.templates import Words
from factdesk.contracts.values import Language, short_id
from factdesk.contracts.work import CheckRequest

LIKELY = 0.5  # of entailment
SURE = 0.9  # where the rules have objected

_APART = "\n"  # between a source's id and the name of an excerpt of it
_RECOMPUTED = Words(
    "已用原文中的数字重新计算，结果一致。", "This was worked out again from the source's figures."
)
# Entailment models misread a table's shorthand both ways.
_CELL = Words("{subject}的{aspect}为{value}。", "The {aspect} of {subject} was {value}.")
_DATED_CELL = Words("{aspect}，{subject}为{value}。", "In {aspect}, {subject} was {value}.")


def checked_heads(draft: Draft) -> set[str]:
    """The table heads whose every word is part of a cell's claim."""
    heads = set()
    for section in draft.sections:
        texts = {sentence.id: sentence.text for sentence in section.sentences}
        kinds = {sentence.id: sentence.kind for sentence in section.sentences}
        for rows in (block.rows for block in section.blocks):
            for cell in (c for c in cells_of(rows, texts) if kinds[c.sentence_id] == "claim"):
                above_and_beside = (rows[0][cell.column], rows[cell.row][0])
                heads |= {id_ for id_ in above_and_beside if kinds[id_] == "frame"}
    return heads


async def rulings_on(
    request: CheckRequest,
    asked: Sequence[tuple[Sentence, Statement]],
    checker: Checker,
    models: Models,
    today: date,
) -> list[Ruling]:
    """Quotes, and whatever a person wrote, are checked as they stand."""
    language = request.draft.language
    by_model = {s.id for each in request.draft.sections if each.model for s in each.sentences}
    passages = [_passages(request, sentence, by_model) for sentence, _ in asked]
    sums = [_adds_up(s, cited, language) for (s, _), cited in zip(asked, passages, strict=True)]
    cells = {cell.sentence_id: _spelled_out(cell) for cell in _cells(request.draft)}
    chains = [
        _links(statement, cells.get(sentence.id, sentence.text), cited, is_sum)
        for (sentence, statement), cited, is_sum in zip(asked, passages, sums, strict=True)
    ]
    answers = iter(await checker.check([link for chain in chains for link in chain], today))
    rulings = []
    for chain, cited, is_sum in zip(chains, passages, sums, strict=True):
        *before, last = (next(answers) for _ in chain)
        if broken := next((each for each in before if each.verdict != "supported"), None):
            last = broken
        elif is_sum and last.verdict == "supported":
            last = replace(last, reason=_RECOMPUTED.of(language))
        elif cited and not is_sum:
            second_look = _entailed if last.verdict == "supported" else _across_years
            try:
                last = await second_look(chain[-1], last, models)
            except FactdeskError as error:
                last = unchecked(language, error)
        rulings.append(replace(last, spans=tuple(map(_in_source, last.spans))))
    return rulings


def _cells(draft: Draft) -> Iterator[Cell]:
    for section in draft.sections:
        texts = {sentence.id: sentence.text for sentence in section.sentences}
        yield from (cell for block in section.blocks for cell in cells_of(block.rows, texts))


def _spelled_out(cell: Cell) -> str:
    language = language_of(f"{cell.subject} {cell.aspect} {cell.value}")
    words = (_DATED_CELL if is_date(cell.aspect) else _CELL).of(language)
    subject, aspect = map(mid_sentence, (cell.subject, cell.aspect))
    return words.format(subject=subject, aspect=aspect, value=cell.value)


def _passages(request: CheckRequest, sentence: Sentence, by_model: set[str]) -> list[Claim]:
    cited = [claim for claim in request.claims if claim.id in sentence.claim_ids]
    worded = sentence.id in by_model and all(claim.text != sentence.text for claim in cited)
    linked = sentence.kind == "claim" and not sentence.author and (worded or sentence.derivation)
    return cited if linked else []


def _adds_up(sentence: Sentence, cited: Sequence[Claim], language: Language) -> bool:
    if sentence.derivation is None:
        return False
    try:
        return derive(sentence.derivation, {c.id: c.text for c in cited}, language) == sentence.text
    except BadInput:
        return False  # it is then checked like any other sentence


def _links(
    statement: Statement, text: str, cited: Sequence[Claim], is_sum: bool
) -> list[Statement]:
    if not cited:
        return [statement]
    links = [dataclasses.replace(statement, text=c.text, cited=c.citations) for c in cited]
    return links if is_sum else [*links, _on_excerpts(dataclasses.replace(statement, text=text))]


def _on_excerpts(statement: Statement) -> Statement:
    """Under ids of their own, since the checker keeps what it has read of a source by its id."""
    sources, cited = [], []
    for source in statement.sources:
        spans = [each for each in statement.cited if each.source_id == source.card.id]
        id_ = source.card.id + _APART + short_id("", [(each.start, each.end) for each in spans])
        sources.append(replace(_excerpt(source, spans), card=replace(source.card, id=id_)))
        cited += [replace(each, source_id=id_) for each in spans]
    return dataclasses.replace(statement, sources=tuple(sources), cited=tuple(cited))


def _excerpt(source: Source, spans: Sequence[Citation]) -> Source:
    """The same text, so offsets hold, with blocks over the cited spans alone."""
    blocks, done = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        for block in source.document.blocks:
            start, end = max(block.start, span.start, done), min(block.end, span.end)
            if start < end:
                blocks.append(replace(block, start=start, end=end))
                done = end
    return replace(source, document=replace(source.document, blocks=tuple(blocks)))


def _in_source(span: Citation) -> Citation:
    return replace(span, source_id=span.source_id.partition(_APART)[0])


async def _entailed(statement: Statement, ruling: Ruling, models: Models) -> Ruling:
    """In English the checker also counts shared words, and a model's falsehoods share them all."""
    titles = (f"{source.card.about.title}." for source in statement.sources)
    lines = (span.quote for span in sorted(ruling.spans, key=lambda s: (s.source_id, s.start)))
    premise = " ".join((*titles, *lines)).lstrip(". ")
    if not language_of(premise) == language_of(statement.text) == "en":
        return ruling
    (scores,) = await models.entail("entail_en", [(premise, statement.text)])
    if scores.entails >= LIKELY:
        return ruling
    return Ruling("unknown", reason("not_shown", statement.language), ruling.spans)


async def _across_years(statement: Statement, ruling: Ruling, models: Models) -> Ruling:
    """The rules compare figures by their place, which misreads a line that gives several years.

    If each figure is the line's own for the same year, the entailment model is asked instead.
    """
    if ruling.incomplete or ruling.beyond_use or not ruling.spans:
        return ruling
    line, claimed = ruling.spans[0].quote, list(dated_figures(statement.text))
    stated = [(figure, year) for figure, year in dated_figures(line) if year]
    if len({year for _, year in stated}) < 2 or not claimed:
        return ruling
    if not all(any(y == year and implies(s, c) for s, y in stated) for c, year in claimed):
        return ruling
    english = language_of(line) == language_of(statement.text) == "en"
    use = "entail_en" if english else "entail_multi"
    (scores,) = await models.entail(use, [(line, statement.text)])
    if scores.entails < SURE:
        return ruling
    return Ruling("supported", reason("follows", statement.language), ruling.spans[:1])
