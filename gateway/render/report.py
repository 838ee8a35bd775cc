"""From a package and people's decisions to the report that outsiders see. No I/O."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from factdesk.agents.roles.planner.outline_order import heading_of
from factdesk.agents.roles.writer.attribution import source_name
from factdesk.contracts.claims import Amendment, Claim, Conflict, Standing
from factdesk.contracts.decisions import Decision
from factdesk.contracts.draft import Layout, Section, Sentence
from factdesk.contracts.gate import OpenItem, Ruling, rule
from factdesk.contracts.package import Content, Package
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import (
    Basis,
    Outcome,
    Report,
    ReportAmendment,
    ReportBlock,
    ReportCitation,
    ReportConflict,
    ReportDecision,
    ReportNeed,
    ReportOpenItem,
    ReportPassage,
    ReportScope,
    ReportSection,
    ReportSentence,
    ReportSide,
    ReportSource,
    SideState,
)
from factdesk.contracts.settlements import Settlement, as_decided, settlements, sides_stated
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.values import Language
from factdesk.gateway.render.charts import charted
from factdesk.gateway.render.limitations import limitations_of, searched_outside
from factdesk.gateway.render.needs import needs_of, note_on
from factdesk.gateway.render.text import clip, place_of, unwrap, without_stop

ITEM_COLUMNS = 120
ITEM_LINES = 4
LONGEST_NUMBER = 5  # characters, as in （十一）
WEAKEST_FIRST: tuple[Standing, ...] = ("disputed", "unverified", "confirmed")


def report_of(package: Package, ruling: Ruling, decisions: Sequence[Decision]) -> Report:
    content, outcomes = as_decided(package, decisions), settlements(package, decisions)
    task, draft = content.inputs.task, content.outputs.draft
    overrides = [d for d in decisions if d.item]
    settled = _overridden(package, overrides)
    kept_by = {
        item.sentence_id: d.person
        for d in overrides
        if d.action == "override"
        and (item := settled.get(d.item))
        and item.kind in ("verdict", "check_missing")
    }
    view = _View(content, kept_by, outcomes)
    conflicts = tuple(map(view.conflict, content.unknowns.conflicts))
    needs = tuple(needs_of(content, conflicts))
    sections = tuple(view.sections(needs))
    related = tuple(view.related())
    sources = tuple(view.sources(sections, conflicts, related))
    outside = searched_outside(content)
    return Report(
        title=draft.title,
        language=draft.language,
        sections=sections,
        conflicts=conflicts,
        limitations=limitations_of(content, sections, conflicts, sources, needs),
        sources=sources,
        question=task.question,
        template=task.template,
        date=content.identity.date,
        scope=ReportScope(
            content.inputs.libraries,
            task.web and outside,
            bool(task.papers or task.starting_papers) and outside,
            task.knowledge_bases if outside else (),
        ),
        record_id=content.identity.record_id,
        version=package.version,
        digest=package.digest,
        review_state=ruling.state,
        open_items=tuple(
            ReportOpenItem(i.key, i.kind, describe(i, draft.language), i.sentence_id or None)
            for i in ruling.open_items
        ),
        accepted=_decision(ruling.accepted) if ruling.accepted else None,
        overrides=tuple(
            replace(
                _decision(d, _subject(d, settled.get(d.item), draft.language)),
                lapsed=_has_lapsed(d, settled.get(d.item), outcomes, content),
            )
            for d in overrides
        ),
        returned=_decision(ruling.returned) if ruling.returned else None,
        needs=needs,
        related=related,
    )


def describe(item: OpenItem, language: Language) -> str:
    """One readable line."""
    say = Phrases("report", language)
    if item.kind == "check_missing":
        return say("item_check_missing" if item.text else "item_review_missing", text=_q(item.text))
    if item.kind == "conflict" or item.conflict_id:
        text = _sides(item.text.splitlines(), say)
    elif item.kind in ("must_fix", "for_person"):
        text = without_stop(item.text)
    else:
        text = _q(item.text)
    return say.aside(say(f"item_{item.kind}", text=text), without_stop(item.reason))


def _q(text: str) -> str:
    return f"“{clip(text, ITEM_COLUMNS)}”"


def _sides(lines: Sequence[str], say: Phrases) -> str:
    """More than two lines may be more sides, or the items of one side."""
    if len(lines) == 2:
        return say.join("against", map(_q, lines))
    return " / ".join([*map(_q, lines[:ITEM_LINES]), *["…"] * (len(lines) > ITEM_LINES)])


def _decision(d: Decision, subject: str = "") -> ReportDecision:
    return ReportDecision(
        *(d.id, d.person, d.time, d.reason, d.package_digest, subject, d.action, d.text),
        *(d.scope, d.reservations, d.ai_disclosure, d.refresh_on),
    )


def _overridden(package: Package, overrides: Sequence[Decision]) -> dict[str, OpenItem]:
    """The items that overrides still settle, by key. One lapses when its sentence changes."""
    keys = {decision.item for decision in overrides}
    return {item.key: item for item in rule(package).open_items if item.key in keys} if keys else {}


def _has_lapsed(
    decision: Decision, item: OpenItem | None, outcomes: dict[str, Settlement], content: Content
) -> bool:
    if item and item.kind == "conflict" and decision.settles(item.kind):
        return all(each.decision != decision for each in outcomes.values())
    if decision.action == "rewrite":
        return unwrap(decision.text) not in {
            unwrap(s.text) for s in content.outputs.draft.sentences()
        }
    return decision.settles("") and item is None


def _outcome(conflict: Conflict, settlement: Settlement | None) -> Outcome:
    if settlement is None:
        return "open" if conflict.needs_person else "superseded"
    if settlement.chosen is not None:
        return "chosen"
    return "reworded" if settlement.decision.action == "rewrite" else "kept"


def _side_state(conflict: Conflict, at: int, chosen: int | None) -> SideState:
    if at == chosen:
        return "chosen"
    if conflict.sides[at].superseded:
        return "superseded"
    if chosen is not None:
        return "set_aside"
    return "open" if conflict.needs_person else "current"


def _subject(override: Decision, item: OpenItem | None, language: Language) -> str:
    return describe(item, language) if item else unwrap(override.item_text)


def _is_quoted(text: str, citations: Sequence[Citation]) -> bool:
    """Whether each line stands in the quotes, white space and marked omissions aside."""
    quotes = "".join("".join(citation.quote.split()) for citation in citations)
    pieces = ["".join(piece.split()) for piece in re.split("[\n…]", text)]
    return any(pieces) and all(piece in quotes for piece in pieces)


def _in_prose(sentence: ReportSentence) -> ReportSentence:
    """Those who write for an office repeat its official wording without quotation marks."""
    is_bare = not (sentence.attribution or sentence.amendment)
    is_repeated = is_bare and sentence.basis == "official_text"
    return replace(sentence, quoted=False) if is_repeated else sentence


class _View:
    def __init__(
        self, content: Content, kept_by: dict[str, str], settled: dict[str, Settlement]
    ) -> None:
        self.content = content
        self.kept_by = kept_by
        self.settled = settled
        self.chosen_in = {
            sentence_id: conflict.id
            for conflict in content.unknowns.conflicts
            if conflict.id in settled
            for sentence_id, side in sides_stated(
                content.outputs.draft, content.ledger, conflict
            ).items()
            if side == settled[conflict.id].chosen
        }
        self.say = Phrases("report", content.outputs.draft.language)
        self.claims = {claim.id: claim for claim in content.ledger}
        self.cards = {card.id: card for card in content.inputs.sources}
        self.verdicts = {verdict.sentence_id: verdict for verdict in content.verdicts}
        self.stated_in: dict[str, str] = {}
        for sentence in content.outputs.draft.sentences():
            if sentence.kind == "claim":
                for claim_id in sentence.claim_ids:
                    self.stated_in.setdefault(claim_id, sentence.id)
        facts = {need.id for need in content.inputs.plan.sub_questions if need.way == "fact"}
        stated = [self.claims[id_] for id_ in self.stated_in if id_ in self.claims]
        self.leads = {
            n: c.id for c in reversed(stated) for n in facts.intersection(c.sub_question_ids)
        }

    def sections(self, needs: Sequence[ReportNeed]) -> Iterator[ReportSection]:
        number = 1
        for section in self.content.outputs.draft.sections:
            blocks = []
            for b in _layouts(section):
                numbered = b.kind == "list" and b.numbered
                first = number if numbered else None
                kind = "table" if b.kind == "grid" else b.kind
                block = ReportBlock(kind, b.sentence_ids, b.title, numbered, first, b.rows, b.text)
                blocks.append(replace(block, grid=b.kind == "grid"))
                number += len(b.sentence_ids) if numbered else 0
            sentences = tuple(map(self.sentence, section.sentences))
            if section.model and not section.setback:
                sentences = tuple(map(_in_prose, sentences))
            note = note_on(section, self.content, needs, self.say)
            yield charted(ReportSection(section.id, section.title, sentences, tuple(blocks), note))

    def sentence(self, sentence: Sentence) -> ReportSentence:
        is_claim = sentence.kind == "claim"
        claims = [self.claims[id_] for id_ in sentence.claim_ids if id_ in self.claims]
        cited = tuple(dict.fromkeys(c for claim in claims for c in claim.citations))
        verdict = self.verdicts.get(sentence.id)
        standings: list[Standing] = [claim.standing for claim in claims] or ["unverified"]
        standing = min(standings, key=WEAKEST_FIRST.index)
        rests_on = (self.stated_in[id_] for id_ in sentence.claim_ids if id_ in self.stated_in)
        basis = self.basis(claims, standing) if is_claim and cited else None
        contested = next((c.conflict_id for c in claims if c.conflict_id), None)
        shown = ReportSentence(
            id=sentence.id,
            kind=sentence.kind,
            text=sentence.text,
            verdict=verdict.verdict if verdict else "unknown" if is_claim else None,
            standing=standing if is_claim else None,
            citations=tuple(map(self.citation, cited)),
            rests_on=tuple(dict.fromkeys(rests_on)) if sentence.kind == "judgement" else (),
            attribution=sentence.attribution,
            quoted=is_claim and _is_quoted(sentence.text, cited),
            basis="chosen" if sentence.id in self.chosen_in else basis,
            verdict_reason=verdict.reason if verdict else "",
            verdict_basis=verdict.basis if verdict else "",
            lacking=verdict.lacking if verdict else (),
            overridden_by=self.kept_by.get(sentence.id),
            superseded_by=next((c.superseded_by for c in claims if c.superseded_by), None),
            conflict_id=self.chosen_in.get(sentence.id, contested),
            claim_ids=sentence.claim_ids,
            author=sentence.author or None,
            derived=bool(sentence.derivation) and not sentence.author,
            attributed_to=sentence.attribution,
            stress=sentence.stress if sentence.stress in sentence.text else "",
        )
        # What is known of a claim's words holds only while nobody has reworded them.
        if is_claim and len(claims) == 1 and claims[0].text == sentence.text and cited:
            return self._as_found(shown, claims[0])
        return shown

    def _as_found(self, sentence: ReportSentence, claim: Claim) -> ReportSentence:
        name = source_name(claim, self.cards[claim.citations[0].source_id], self.say.language)
        name = name if sentence.attribution.startswith(name) else sentence.attribution
        return replace(
            sentence,
            quoted=sentence.quoted and not claim.calculation,
            derived=sentence.derived or bool(claim.calculation),
            attributed_to=name,
            setting=sentence.attribution.removeprefix(name).lstrip(",， "),
            answer=claim.answer if self._answers(claim) else "",
            code=claim.context.is_code and claim.text == claim.citations[0].quote,
            part=heading_of(claim),
            heading=_opening_heading(claim),
            corrects=claim.corrects if sentence.verdict == "supported" else "",
            amendment=self.amendment(claim.amendment) if claim.amendment else None,
        )

    def _answers(self, claim: Claim) -> bool:
        """Of a fact's claims only the first: a figure stressed in another would pass for it."""
        leads = (self.leads.get(id_, claim.id) for id_ in claim.sub_question_ids)
        return claim.id in leads or bool(claim.corrects)

    def amendment(self, amendment: Amendment) -> ReportAmendment:
        old, new = (tuple(map(self.citation, side)) for side in (amendment.old, amendment.new))
        was, now = ("\n".join(citation.quote for citation in side) for side in (old, new))
        return ReportAmendment(amendment.kind, was, now, old, new)

    def related(self) -> Iterator[ReportPassage]:
        asked = {need.id: need.text for need in self.content.inputs.plan.sub_questions}
        for each in self.content.unknowns.related:
            cited = tuple(map(self.citation, each.citations))
            quoted = _is_quoted(each.text, each.citations)
            yield ReportPassage(each.text, cited, quoted, asked.get(each.sub_question_id, ""))

    def basis(self, claims: Sequence[Claim], standing: Standing) -> Basis:
        if any(claim.is_outdated for claim in claims):
            return "superseded"
        settled = {c.id for c in self.content.unknowns.conflicts if not c.needs_person}
        if any(c.standing == "disputed" and c.conflict_id not in settled for c in claims):
            return "disputed"
        quoted_from = (self.cards[c.citations[0].source_id] for c in claims if c.citations)
        if all(card.about.official for card in quoted_from):
            return "official_text"
        return "confirmed" if standing == "confirmed" else "single_source"

    def citation(self, c: Citation) -> ReportCitation:
        place = place_of(c.locator, self.say)
        return ReportCitation(c.source_id, c.start, c.end, c.quote, c.locator, place, c.ocr)

    def conflict(self, conflict: Conflict) -> ReportConflict:
        settlement = self.settled.get(conflict.id)
        sides = tuple(
            ReportSide(
                text=side.text,
                citations=tuple(map(self.citation, side.citations)),
                quoted=_is_quoted(side.text, side.citations),
                superseded=side.superseded,
                state=_side_state(conflict, at, settlement.chosen if settlement else None),
            )
            for at, side in enumerate(conflict.sides)
        )
        asked = {q.id: q.text for q in self.content.inputs.plan.sub_questions}
        question = asked.get(conflict.sub_question_id, "")
        return ReportConflict(
            *(conflict.id, sides, question, conflict.reason, conflict.needs_person),
            outcome=_outcome(conflict, settlement),
            decision=_decision(settlement.decision) if settlement else None,
        )

    def sources(
        self,
        sections: Sequence[ReportSection],
        conflicts: Sequence[ReportConflict],
        related: Sequence[ReportPassage],
    ) -> Iterator[ReportSource]:
        sentences = [sentence for section in sections for sentence in section.sentences]
        sides = [side for conflict in conflicts for side in conflict.sides]
        ids = [c.source_id for sentence in sentences for c in sentence.citations]
        ids += [c.source_id for side in sides for c in side.citations]
        ids += [s.superseded_by for s in sentences if s.superseded_by in self.cards]
        ids += [c.source_id for passage in related for c in passage.citations]
        old = [c.citations for c in self.content.ledger if c.is_outdated]
        superseded = {citations[0].source_id for citations in old if citations}
        superseded |= {s.citations[0].source_id for s in sides if s.superseded and s.citations}
        for id_ in dict.fromkeys(ids):
            yield _source(self.cards[id_], id_ in superseded)


def _opening_heading(claim: Claim) -> str:
    """In a survey. Its number or a dash may stand before it."""
    headings = claim.context.headings if claim.part else ()
    return next((h for h in headings if 0 <= claim.text.find(h) <= LONGEST_NUMBER), "")


def _layouts(section: Section) -> Iterator[Layout]:
    """A sentence that no block places is still shown: what was checked is what is read."""
    yield from section.blocks
    placed = {id_ for b in section.blocks for ids in (b.sentence_ids, *b.rows) for id_ in ids}
    if rest := tuple(s.id for s in section.sentences if s.id not in placed and not s.is_heading):
        yield Layout("paragraph", rest)


def _source(card: SourceCard, superseded: bool) -> ReportSource:
    return ReportSource(
        id=card.id,
        name=card.name,
        url=card.url,
        grade=card.grade,
        title=card.title,
        path=card.path,
        issuer=card.about.issuer,
        authors=card.about.authors,
        number=card.about.number,
        date=card.about.date,
        official=card.about.official,
        version=card.version,
        accessed=card.accessed,
        digest=card.digest,
        superseded=superseded,
        abstract_only=card.abstract_only,
        retracted=card.retracted,
        location_unknown=card.location_unknown,
    )
