"""A record that starts from a text someone has already written. Its wording is kept."""

import asyncio
import re
from collections.abc import Iterator

from msgspec.structs import replace

from factdesk.agents.models.client import Engine, Models
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.claims import Claim, Conflict, Side
from factdesk.contracts.documents import Block, Document
from factdesk.contracts.draft import Draft, Layout, Outline, OutlineSection, Section, Sentence
from factdesk.contracts.package import Content, Identity, Inputs, LibraryScope, Outputs, Unknowns
from factdesk.contracts.people import User
from factdesk.contracts.sources import Citation
from factdesk.contracts.task import MAX_REPORT_WORDS, Plan, Task
from factdesk.contracts.values import digest_of, short_id
from factdesk.gateway.audit.draft import Audit, audit_draft
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.records import admitted
from factdesk.store import libraries, records
from factdesk.store.records import Record
from factdesk.store.values import today

_REFERENCE_MARK = re.compile(r"\s?[\[［【]\^?\d{1,3}(?: ?[,，、–-] ?\d{1,3})*[\]］】]")
_LIST_MARKER = re.compile(r"^[-*•·] ")


async def import_manuscript(
    desk: Desk, engine: Engine, user: User, name: str, data: bytes, library_ids: tuple[str, ...]
) -> Record:
    """Finds each sentence's evidence, then starts the run that reviews and checks it."""
    document = await desk.reader.read(name, data)
    sources = [s for id_ in library_ids for s in await desk.libraries.current_sources(user, id_)]
    # No second reader yet: the run that follows has one, and pays for it.
    audit = await audit_draft(name, data, sources, Models(engine), None)
    title = (document.about.title or name)[:200]
    task = Task(title, max_words=MAX_REPORT_WORDS, library_ids=library_ids, language=audit.language)
    builder = _Builder(document, audit, user.name)
    sections = await asyncio.to_thread(tuple, builder.sections())
    async with desk.db.write() as connection:
        task = await admitted(connection, user, task)
        record = await records.get(connection, await records.create(connection, user.id, task))
        scopes = tuple([await libraries.scope(connection, user.id, id_) for id_ in library_ids])
        content = _content(record, scopes, builder, sections)
        await desk.runs.save(connection, record, content)
        return await records.get(connection, record.id)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _REFERENCE_MARK.sub("", text)))


def body_of(document: Document) -> list[Block]:
    """Returns the blocks less those that an export writes anew: title, contents and references."""
    kept: list[Block] = []
    emptied = False
    for block in document.blocks:
        if block.kind in ("contents", "bibliography"):
            emptied = bool(kept) and kept[-1].kind == "heading"
        elif document.text[block.start : block.end] != document.about.title:
            if emptied and block.kind == "heading":
                kept.pop()
            kept.append(block)
            emptied = False
    return kept[:-1] if emptied else kept


class _Builder:
    """Cuts the text into sections and sentences, and ties each to what the audit found for it."""

    def __init__(self, document: Document, audit: Audit, author: str) -> None:
        self.audit, self._document, self._author = audit, document, author
        self._audited = {_letters(sentence.text): sentence for sentence in audit.sentences}
        self.ledger: dict[str, Claim] = {}
        self.conflicts: dict[str, Conflict] = {}

    def sections(self) -> Iterator[Section]:
        document, section, subheading = self._document, self._section(0, ""), ""
        for block in body_of(document):
            text = document.text[block.start : block.end]
            if block.kind == "heading" and len(block.locator.headings) > 1 and not subheading:
                subheading = text
            elif block.kind == "heading":
                if section.blocks or section.title:
                    yield section
                section, subheading = self._section(block.start + 1, text), ""
            else:
                section, subheading = self._with(section, block, subheading), ""
        yield section

    def _section(self, place: int, title: str) -> Section:
        return Section(f"m{place}", title, (), (), edited=True)

    def _with(self, section: Section, block: Block, subheading: str) -> Section:
        text = self._document.text
        if block.kind == "code":
            code = Layout("code", title=subheading, text=text[block.start : block.end])
            return replace(section, blocks=(*section.blocks, code))
        whole = [(block.start, block.end)]
        spans = whole if block.kind == "table_row" else sentence_spans(text, *whole[0])
        new = [self._sentence(a, text[a:b]) for a, b in spans if _letters(text[a:b])]
        layout = Layout("paragraph", tuple(sentence.id for sentence in new), subheading)
        return replace(
            section, sentences=(*section.sentences, *new), blocks=(*section.blocks, layout)
        )

    def _sentence(self, place: int, written: str) -> Sentence:
        """A sentence that the audit passed over is a frame, still checked if it asserts."""
        text = _LIST_MARKER.sub("• ", _REFERENCE_MARK.sub("", written).strip())
        audited = self._audited.get(_letters(written))
        if audited is None:
            return Sentence(f"u{place}", "frame", text, author=self._author)
        newer = dict(audited.superseded)
        claims = [_claim(quote, newer.get(quote.source_id, "")) for quote in audited.quotes]
        if audited.against:
            sides = (Side(q.quote, (q,)) for q in (audited.quotes[0], *audited.against))
            ordered = tuple(sorted(sides, key=lambda side: side.text))
            conflict = Conflict(short_id("x", ordered), "", ordered, audited.reason)
            self.conflicts[conflict.id] = conflict
            claims[0] = replace(claims[0], standing="disputed", conflict_id=conflict.id)
        self.ledger.update((claim.id, claim) for claim in claims)
        return Sentence(
            f"u{place}", "claim", text, tuple(c.id for c in claims), author=self._author
        )


def _claim(quote: Citation, superseded_by: str) -> Claim:
    id_ = short_id("a", quote, superseded_by)
    return Claim(id_, (), quote.quote, (quote,), "unverified", 1.0, superseded_by)


def _content(
    record: Record,
    scopes: tuple[LibraryScope, ...],
    builder: _Builder,
    sections: tuple[Section, ...],
) -> Content:
    task = record.task
    sections = tuple(replace(s, title=s.title or task.question) for s in sections)
    outlined = tuple(
        OutlineSection(s.id, s.title, "author", tuple(i for x in s.sentences for i in x.claim_ids))
        for s in sections
    )
    outlined = (replace(outlined[0], conflict_ids=tuple(builder.conflicts)), *outlined[1:])
    return Content(
        identity=Identity(record.id, "", today(), digest_of(task)),
        inputs=Inputs(task, Plan(()), scopes, builder.audit.sources),
        outputs=Outputs(
            Outline(task.question, outlined), Draft(task.question, task.report_language, sections)
        ),
        ledger=tuple(builder.ledger.values()),
        execution=(),
        findings=(),
        verdicts=(),
        unknowns=Unknowns(conflicts=tuple(builder.conflicts.values()), failed_checks=("review",)),
    )
