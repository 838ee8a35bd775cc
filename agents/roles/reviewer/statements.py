"""A draft's claim sentences, each with its place and what it cites."""

from dataclasses import dataclass
from functools import cached_property

from factdesk.agents.roles.reviewer.faults import Fault
from factdesk.agents.text.quantities import Quantity, quantities
from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Claim
from factdesk.contracts.documents import Locator
from factdesk.contracts.draft import GRID, RESTATING_FORMS, Sentence
from factdesk.contracts.review import Finding
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import Language
from factdesk.contracts.work import ReviewRequest

EXCERPT_CHARACTERS = 60


@dataclass(frozen=True)
class Statement:
    section_id: str
    sentence: Sentence
    claims: tuple[Claim, ...]
    card: SourceCard | None  # the source that it is quoted from
    locator: Locator
    language: Language  # of the report
    restates: bool = False  # a table or a summary in prose says again what other sections do

    @property
    def text(self) -> str:
        return self.sentence.text

    @property
    def superseded(self) -> bool:
        return any(claim.is_outdated for claim in self.claims)

    @property
    def excerpt(self) -> str:
        text = " ".join(self.text.split())
        return text if len(text) <= EXCERPT_CHARACTERS else text[:EXCERPT_CHARACTERS] + "…"

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities(self.text)

    def has(self, fault: Fault, **details: str) -> Finding:
        parts = (part for claim in self.claims for part in claim.sub_question_ids)
        return fault.found(
            self.language,
            section_id=self.section_id,
            sentence_id=self.sentence.id,
            sub_question_id=next(parts, ""),
            text=self.excerpt,
            **details,
        )


def statements(request: ReviewRequest) -> list[Statement]:
    ledger = {claim.id: claim for claim in request.verified.claims}
    cards = {card.id: card for card in request.sources}
    language = request.task.report_language
    restating = {s.id for s in request.outline.sections if s.form in RESTATING_FORMS}
    restating.add(GRID)
    found = []
    for section in request.draft.sections:
        for sentence in section.sentences:
            # A derived figure only works with those beside it, which are reviewed.
            # No Writer can mend what an editor's decision has put in.
            if sentence.kind != "claim" or sentence.derivation or sentence.settles:
                continue
            claims = tuple(ledger[id_] for id_ in sentence.claim_ids if id_ in ledger)
            quote = next((citation for claim in claims for citation in claim.citations), None)
            card = cards.get(quote.source_id) if quote else None
            locator = quote.locator if quote else Locator()
            restates = section.id in restating
            found.append(Statement(section.id, sentence, claims, card, locator, language, restates))
    return found
