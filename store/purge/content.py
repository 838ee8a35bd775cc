"""Takes purged sources out of a package's content. No I/O.

Ids and layout stay, so the report still reads, with a mark wherever something was taken out.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from factdesk.contracts.claims import Candidate, Claim, Conflict, Shortfall, Side
from factdesk.contracts.draft import Change, Layout, OutlineSection, Section, Sentence
from factdesk.contracts.package import Content
from factdesk.contracts.phrases import phrase
from factdesk.contracts.review import Finding, Verdict
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.values import Language, digest_of, text_digest
from factdesk.store.purge.words import Mask, strings_in


class Marks(NamedTuple):
    short: str
    sentence: str
    cause: str


def marks_in(language: Language) -> Marks:
    return Marks(*(phrase(f"record.purged.{name}", language) for name in Marks._fields))


def blank_card(card: SourceCard, language: Language = "en") -> SourceCard:
    """Returns what is left of a purged snapshot: its ids, and an empty text."""
    name = marks_in(language).short
    return SourceCard(card.id, name, text_digest(""), card.accessed, card.document_id, card.version)


class Redaction:
    def __init__(self, content: Content, purged: Collection[str]) -> None:
        self._content, self._purged = content, purged
        self._language = content.outputs.draft.language
        self._marks = marks_in(self._language)
        ledger, sentences = content.ledger, list(content.outputs.draft.sentences())
        # Lost: quoted from a purged source. Touched: also those that one merely agreed with.
        self._lost_claims = {
            c.id for c in ledger if self._cites(c.citations if c.calculation else c.citations[:1])
        }
        touched = {c.id for c in ledger if self._cites(c.citations)}
        self._lost = {s.id for s in sentences if self._lost_claims.intersection(s.claim_ids)}
        self._touched = {s.id for s in sentences if touched.intersection(s.claim_ids)}
        self._present = {sentence.id for sentence in sentences}
        self._sections = {
            section.id
            for section in content.outputs.outline.sections
            if touched.intersection(section.claim_ids)
        }
        self._asked = {question.text for question in content.inputs.plan.sub_questions}

    def removed(self) -> Iterator[str]:
        content = self._content
        yield from (s.text for s in content.outputs.draft.sentences() if s.id in self._lost)
        yield from (each.text for each in self._quoting() if self._cites(each.citations[:1]))
        yield from (c.quote for c in self._citations() if self._cites([c]))

    def kept(self) -> Iterator[str]:
        cards = [card for card in self._content.inputs.sources if card.id not in self._purged]
        citations = [c for c in self._citations() if not self._cites([c])]
        return strings_in(msgspec.to_builtins((cards, citations)))

    def own(self) -> Iterator[str]:
        inputs = self._content.inputs
        yield from strings_in(msgspec.to_builtins((inputs.task, inputs.plan)))
        for sentence in self._content.outputs.draft.sentences():
            if sentence.claim_ids and sentence.id not in self._touched:
                yield sentence.text

    def result(self, mask: Mask) -> Content:
        """First by what cites the sources, then by their words, wherever else those stand."""
        before = self._content
        content = msgspec.convert(mask.json(msgspec.to_builtins(self._by_citation())), Content)
        if content.inputs.task != before.inputs.task:
            identity = replace(content.identity, task_digest=digest_of(content.inputs.task))
            content = replace(content, identity=identity)
        checked = {sentence.id: sentence.text for sentence in before.outputs.draft.sentences()}
        altered = {s.id for s in content.outputs.draft.sentences() if s.text != checked[s.id]}
        verdicts = (self._verdict(v, altered | self._touched) for v in content.verdicts)
        return replace(content, verdicts=tuple(verdicts))

    def _by_citation(self) -> Content:
        content = self._content
        inputs, unknowns = content.inputs, content.unknowns
        outline, draft = content.outputs.outline, content.outputs.draft
        cards = tuple(
            blank_card(card, self._language) if card.id in self._purged else card
            for card in inputs.sources
        )
        shortfalls = unknowns.shortfalls
        if cards != inputs.sources:
            told = Shortfall("file_unread", self._marks.short, self._marks.cause)
            shortfalls = tuple(dict.fromkeys((*shortfalls, told)))
        # Later searches follow the names that earlier ones found.
        planned = set(strings_in(msgspec.to_builtins(inputs.plan)))
        execution = tuple(
            replace(
                step,
                queries=tuple(q for q in step.queries if q in planned),
                calculations=(),
                programs=(),
            )
            for step in content.execution
        )
        return replace(
            content,
            inputs=replace(inputs, sources=cards),
            outputs=replace(
                content.outputs,
                outline=replace(outline, sections=tuple(map(self._outlined, outline.sections))),
                draft=replace(draft, sections=tuple(map(self._section, draft.sections))),
            ),
            ledger=tuple(map(self._claim, content.ledger)),
            execution=content.execution if cards == inputs.sources else execution,
            findings=tuple(map(self._finding, content.findings)),
            unknowns=replace(
                unknowns,
                conflicts=tuple(map(self._conflict, unknowns.conflicts)),
                set_aside=tuple(map(self._conflict, unknowns.set_aside)),
                shortfalls=shortfalls,
                related=tuple(c for c in unknowns.related if not self._cites(c.citations)),
            ),
        )

    def _claim(self, claim: Claim) -> Claim:
        if not self._cites(claim.citations):
            return claim
        citations = self._emptied(claim.citations)
        standing = "unverified" if claim.standing == "confirmed" else claim.standing
        if claim.id in self._lost_claims:  # built afresh, so that no field keeps its words
            return Claim(
                *(claim.id, claim.sub_question_ids, self._marks.sentence, citations, standing),
                *(claim.relevance, claim.superseded_by, claim.conflict_id),
            )
        return replace(claim, citations=citations, standing=standing, amendment=None)

    def _conflict(self, conflict: Conflict) -> Conflict:
        if not any(self._cites(side.citations) for side in conflict.sides):
            return conflict
        sides = tuple(
            replace(
                side,
                text=self._marks.sentence if self._cites(side.citations[:1]) else side.text,
                citations=self._emptied(side.citations),
            )
            for side in conflict.sides
        )
        return replace(conflict, sides=sides, reason=self._marks.short)

    def _finding(self, finding: Finding) -> Finding:
        """A finding on a sentence since gone may have quoted any source of its section."""
        gone = finding.sentence_id and finding.sentence_id not in self._present
        quotes_draft = gone or finding.model
        lost = not self._lost_claims.isdisjoint(finding.claim_ids)
        in_reach = quotes_draft and finding.section_id in self._sections
        if finding.sentence_id in self._touched or lost or in_reach:
            return replace(finding, reason=self._marks.sentence, fix="", closes_on="", closed_on="")
        return finding

    def _verdict(self, verdict: Verdict, doubted: Collection[str]) -> Verdict:
        """Redacts a verdict. A sentence that can no longer be checked is `unknown`."""
        if verdict.sentence_id in doubted or (verdict.span and self._cites([verdict.span])):
            return Verdict(verdict.sentence_id, "unknown", self._marks.cause, verdict.checker)
        return verdict

    def _outlined(self, section: OutlineSection) -> OutlineSection:
        groups = tuple(
            replace(group, title=self._heading(group.title))
            if group.claim_ids and self._lost_claims.issuperset(group.claim_ids)
            else group
            for group in section.groups
        )
        return replace(section, groups=groups)

    def _section(self, section: Section) -> Section:
        """A sub-heading or a table's head may be the document's, if all beneath it was."""
        by_id = {sentence.id: sentence for sentence in section.sentences}
        blocks = []
        heads: set[str] = set()
        for block in section.blocks:
            emptied = self._all_lost(_placed(block), by_id)
            blocks.append(self._block(block) if emptied else block)
            for line in (*block.rows, *zip(*block.rows, strict=False)):
                if self._all_lost(line, by_id):
                    heads.update(line)
        sentences = tuple(self._sentence(each, each.id in heads) for each in section.sentences)
        changes = section.changes
        if section.id in self._sections:  # a model's stopped sentences name no claims
            mark = self._marks.short
            changes = tuple(Change(c.sentence_id, mark, c.action, c.cause, mark) for c in changes)
        return replace(section, sentences=sentences, blocks=tuple(blocks), changes=changes)

    def _block(self, block: Layout) -> Layout:
        text = block.text and self._marks.short
        return replace(block, title=self._heading(block.title), text=text)

    def _sentence(self, sentence: Sentence, in_lost_line: bool) -> Sentence:
        if sentence.id in self._lost:
            return replace(sentence, text=self._marks.sentence, attribution="", derivation=None)
        if in_lost_line:
            return replace(sentence, text=self._heading(sentence.text))
        return replace(sentence, attribution="") if sentence.id in self._touched else sentence

    def _heading(self, title: str) -> str:
        return title if not title or title in self._asked else self._marks.short

    def _all_lost(self, ids: Iterable[str], by_id: Mapping[str, Sentence]) -> bool:
        citing = {id_ for id_ in ids if id_ in by_id and by_id[id_].claim_ids}
        return bool(citing) and citing <= self._lost

    def _cites(self, citations: Iterable[Citation]) -> bool:
        return any(citation.source_id in self._purged for citation in citations)

    def _emptied(self, citations: Iterable[Citation]) -> tuple[Citation, ...]:
        """An empty citation stays, so the gate sees that the source has changed."""
        left = (Citation(c.source_id, 0, 0, "") if self._cites([c]) else c for c in citations)
        return tuple(dict.fromkeys(left))

    def _quoting(self) -> Iterator[Claim | Candidate | Side]:
        yield from self._content.ledger
        yield from self._content.unknowns.related
        for conflict in (*self._content.unknowns.conflicts, *self._content.unknowns.set_aside):
            yield from conflict.sides

    def _citations(self) -> Iterator[Citation]:
        yield from (citation for each in self._quoting() for citation in each.citations)
        yield from (verdict.span for verdict in self._content.verdicts if verdict.span)


def _placed(block: Layout) -> list[str]:
    return [*block.sentence_ids, *(id_ for row in block.rows for id_ in row)]
