"""Audits a draft, sentence by sentence."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

from factdesk.agents.evidence.assertions import is_recommendation
from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.judge import Judge
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.models.client import Models
from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.agents.text.quantities import quantities
from factdesk.contracts.documents import Document, Locator
from factdesk.contracts.errors import BadInput
from factdesk.contracts.language import language_of
from factdesk.contracts.review import VerdictKind
from factdesk.contracts.sources import Citation, Source, SourceCard
from factdesk.contracts.values import Language, Value
from factdesk.gateway.audit.library import Library
from factdesk.gateway.audit.marks import MARK, Pointer, with_marks
from factdesk.gateway.audit.sentences import DraftSentence, draft_sentences

MOST_SENTENCES = 10_000


class AuditedSentence(Value, frozen=True):
    text: str
    verdict: VerdictKind
    reason: str
    quotes: tuple[Citation, ...]  # the one that decided it first
    cites: tuple[str, ...]  # ids of the sources that the draft cites for it
    locator: Locator  # in the draft


class Audit(Value, frozen=True):
    name: str
    language: Language
    all_supported: bool
    sentences: tuple[AuditedSentence, ...]  # those that assert something
    sources: tuple[SourceCard, ...]  # those quoted or cited
    checker: str
    text: str  # of the draft, as it was read
    unread: tuple[str, ...] = ()  # parts of the draft, such as scanned pages


async def audit_draft(
    name: str, data: bytes, sources: Sequence[Source], models: Models, judge: Judge | None
) -> Audit:
    """Raises BadInput if the draft cannot be read or is too long."""
    draft, pointers = await _read(name, data)
    language, library = language_of(draft.text), Library(sources)
    sentences = await asyncio.to_thread(_to_check, draft, pointers, library)
    uncited = [s for s in sentences if not s.cited and not s.absent]
    likely = iter(await asyncio.to_thread(library.likeliest, [s.claim for s in uncited]))
    statements = [
        Statement(
            s.claim,
            s.cited if s.cited or s.absent else tuple(next(likely)),
            language,
            advice=is_recommendation(s.claim),
        )
        for s in sentences
    ]
    checker = Checker(models, judge)
    rulings = await checker.check(statements, datetime.now(UTC).astimezone().date())
    audited = tuple(_audited(s, r, language) for s, r in zip(sentences, rulings, strict=True))
    used = {id_ for s in audited for id_ in (*s.cites, *(quote.source_id for quote in s.quotes))}
    return Audit(
        name,
        language,
        all(sentence.verdict == "supported" for sentence in audited) and not draft.skipped,
        audited,
        tuple(source.card for source in sources if source.card.id in used),
        checker.version,
        MARK.sub("", draft.text),
        draft.skipped,
    )


async def _read(name: str, data: bytes) -> tuple[Document, list[Pointer]]:
    reader = IsolatedReader()
    try:
        draft = await reader.read(name, data)
        marked, pointers = await asyncio.to_thread(with_marks, name, data)
        return await reader.read(name, marked) if pointers else draft, pointers
    finally:
        await reader.aclose()


def _to_check(draft: Document, pointers: list[Pointer], library: Library) -> list[DraftSentence]:
    found = []
    for sentence in draft_sentences(draft, pointers, library):
        if not is_recommendation(sentence.claim) or quantities(sentence.claim):
            found.append(sentence)
        if len(found) > MOST_SENTENCES:
            raise BadInput(f"the draft has more than {MOST_SENTENCES:,} sentences; split it")
    return found


def _audited(sentence: DraftSentence, ruling: Ruling, language: Language) -> AuditedSentence:
    if sentence.absent and ruling.verdict not in ("supported", "reject"):
        why = reason("cited_absent", language, short(sentence.absent[0]))
        ruling = Ruling("unknown", why, ruling.spans)
    found = [span.locator.article for span in ruling.spans if span.locator.article]
    misplaced = sentence.articles and found and not _numbers(found) & _numbers(sentence.articles)
    if ruling.verdict == "supported" and misplaced:
        why = reason("other_article", language, found[0], sentence.articles[0])
        ruling = Ruling("narrow", why, ruling.spans)
    cites = tuple(source.card.id for source in sentence.cited)
    return AuditedSentence(
        sentence.text, ruling.verdict, ruling.reason, ruling.spans, cites, sentence.locator
    )


def _numbers(articles: Sequence[str]) -> set[float]:
    return {figure.value for article in articles for figure in quantities(article)}
