"""Audits a draft, sentence by sentence."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice

from msgspec.structs import replace

from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.disputes import disputes
from factdesk.agents.evidence.library import Library
from factdesk.agents.evidence.policy import edition_name, speaks_of_old_text
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.second_reader import SecondReader
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.models.client import Models
from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.agents.readers.left_out import may_hold_statements
from factdesk.agents.reading.editions import Edition, successors
from factdesk.contracts.documents import Document, Locator
from factdesk.contracts.errors import BadInput
from factdesk.contracts.failures import worded
from factdesk.contracts.language import language_of
from factdesk.contracts.review import SecondReading, VerdictBasis, VerdictKind
from factdesk.contracts.sources import Citation, Source, SourceCard
from factdesk.contracts.values import Language, Value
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
    basis: VerdictBasis = ""
    lacking: tuple[str, ...] = ()  # its words that the passages do not have
    second_reading: SecondReading = ""
    against: tuple[Citation, ...] = ()  # passages that disagree with the one that supports it
    superseded: tuple[tuple[str, str], ...] = ()  # ids of old editions that it quotes, and of new

    @property
    def needs_a_look(self) -> bool:
        return self.verdict != "supported" or bool(self.against)


class Audit(Value, frozen=True):
    name: str
    language: Language
    all_supported: bool
    sentences: tuple[AuditedSentence, ...]  # those that assert something
    sources: tuple[SourceCard, ...]  # those quoted or cited
    checker: str
    text: str  # of the draft, as it was read
    unread: tuple[str, ...] = ()  # parts of the draft, such as scanned pages
    notice: str = ""  # what holds for all of the verdicts


async def audit_draft(
    name: str, data: bytes, sources: Sequence[Source], models: Models, second: SecondReader | None
) -> Audit:
    """Raises BadInput if the draft cannot be read or is too long."""
    draft, pointers = await _read(name, data)
    language, library = language_of(draft.text), Library(sources)
    sentences = await asyncio.to_thread(_to_check, draft, pointers, library)
    likely = await asyncio.to_thread(library.likeliest, [s.claim for s in sentences])
    read = {s.card.id for own in (*likely, *(each.cited for each in sentences)) for s in own}
    newer = await asyncio.to_thread(_successors, sources, read)
    by_id = {source.card.id: source for source in sources}
    statements = [
        _statement(s, s.cited if s.cited or s.absent else near, language, newer, by_id)
        for s, near in zip(sentences, likely, strict=True)
    ]
    checker = Checker(models, second)
    rulings = await checker.check(statements, datetime.now(UTC).astimezone().date())
    audited = tuple(
        _audited(*each, newer) for each in zip(sentences, statements, rulings, strict=True)
    )
    in_force = [[source for source in near if source.card.id not in newer] for near in likely]
    audited = await asyncio.to_thread(_with_disputes, audited, in_force, checker, by_id, language)
    quoted = (quote.source_id for s in audited for quote in (*s.quotes, *s.against))
    unchecked = any(map(may_hold_statements, draft.skipped))
    used = {*quoted, *(id_ for s in audited for ids in (s.cites, *s.superseded) for id_ in ids)}
    return Audit(
        name,
        language,
        not any(sentence.needs_a_look for sentence in audited) and not unchecked,
        audited,
        tuple(source.card for source in sources if source.card.id in used),
        checker.version,
        MARK.sub("", draft.text),
        tuple(worded(part, language) for part in draft.skipped),
        reason("second_distrusted", language) if second and second.distrusted else "",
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
    found = list(islice(draft_sentences(draft, pointers, library), MOST_SENTENCES + 1))
    if len(found) > MOST_SENTENCES:
        raise BadInput(f"the draft has more than {MOST_SENTENCES:,} sentences; split it")
    return found


def _successors(sources: Sequence[Source], read: set[str]) -> dict[str, str]:
    """Editions are compared pair by pair, so only those that could replace one that is read."""
    editions = [Edition(source) for source in sources]
    names = [{e.title, e.file_title, e.card.document_id} - {""} for e in editions]
    uses = Counter(name for own in names for name in own)
    any_repeals = any(edition.repeals for edition in editions)
    return successors(
        [
            edition
            for edition, own in zip(editions, names, strict=True)
            if any(uses[name] > 1 for name in own)
            or (any_repeals and (edition.repeals or edition.card.id in read))
        ]
    )


def _statement(
    sentence: DraftSentence,
    sources: Sequence[Source],
    language: Language,
    newer: Mapping[str, str],
    by_id: Mapping[str, Source],
) -> Statement:
    """An old edition counts only for a sentence that means it. The one in force is read too."""
    old = [s.card for s in sources if s.card.id in newer]
    stale = [card.id for card in old if not speaks_of_old_text(sentence.text, card)]
    ids = dict.fromkeys([*(source.card.id for source in sources), *(newer[id_] for id_ in stale)])
    return Statement(
        sentence.claim,
        tuple(by_id[id_] for id_ in ids),
        language,
        voice=sentence.voice,
        superseded={id_: edition_name(by_id[newer[id_]].card) for id_ in stale},
        articles=sentence.articles,
    )


def _audited(
    sentence: DraftSentence, statement: Statement, ruling: Ruling, newer: Mapping[str, str]
) -> AuditedSentence:
    if sentence.absent and ruling.verdict not in ("supported", "reject"):
        why = reason("cited_absent", statement.language, short(sentence.absent[0]))
        ruling = Ruling("unknown", why, ruling.spans)
    old = {span.source_id for span in ruling.spans} & statement.superseded.keys()
    return AuditedSentence(
        sentence.text,
        ruling.verdict,
        ruling.reason,
        ruling.spans,
        tuple(source.card.id for source in sentence.cited),
        sentence.locator,
        ruling.basis,
        ruling.lacking,
        ruling.second_reading,
        superseded=tuple((id_, newer[id_]) for id_ in sorted(old)),
    )


def _with_disputes(
    audited: Sequence[AuditedSentence],
    others: Sequence[Sequence[Source]],
    checker: Checker,
    by_id: Mapping[str, Source],
    language: Language,
) -> tuple[AuditedSentence, ...]:
    """Also of sources that a sentence does not cite: a reader would want to know."""
    read, found = checker.comparison.reading, []
    for sentence, sources in zip(audited, others, strict=True):
        quotes = sentence.quotes if sentence.verdict == "supported" else ()
        own = [x for q in quotes for x in read(by_id[q.source_id]).lines_at(q.start, q.end)]
        pairs = list(disputes(sentence.text, own, list(map(read, sources)))) if own else []
        if not pairs:
            found.append(sentence)
            continue
        against = tuple(other.cite() for line, other in pairs if line is pairs[0][0])
        why = sentence.reason + reason("disputed", language, short(against[0].quote))
        first = pairs[0][0]
        ordered = sorted(quotes, key=lambda q: not first.start <= q.start < first.end)
        found.append(replace(sentence, reason=why, quotes=tuple(ordered), against=against))
    return tuple(found)
