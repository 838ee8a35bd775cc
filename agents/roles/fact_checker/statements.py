"""What the checker is asked about each sentence of a draft."""

import dataclasses
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from factdesk.agents.evidence.advice import facts_in
from factdesk.agents.evidence.assertions import asserts
from factdesk.agents.evidence.attribution import attributed
from factdesk.agents.evidence.calculation import is_borne_out
from factdesk.agents.evidence.derivation import derive
from factdesk.agents.evidence.library import Library
from factdesk.agents.evidence.policy import edition_name
from factdesk.agents.evidence.reasons import reason
from factdesk.agents.evidence.statement import Ruling, Statement, Voice
from factdesk.agents.roles.fact_checker.cells import cell_sentences, checked_heads
from factdesk.agents.roles.fact_checker.paragraphs import InPlace, in_place
from factdesk.contracts.claims import Claim
from factdesk.contracts.context import Context
from factdesk.contracts.draft import Sentence
from factdesk.contracts.errors import BadInput
from factdesk.contracts.frames import labels
from factdesk.contracts.sources import Citation, Source
from factdesk.contracts.work import CheckRequest


class Ledger:
    """A draft with the claims that it cites."""

    def __init__(self, request: CheckRequest) -> None:
        self._draft, self._language = request.draft, request.draft.language
        self._claims = {claim.id: claim for claim in request.claims}
        self._cards = {card.id: card for card in request.sources}
        self._cells = cell_sentences(request.draft)
        self._places = in_place(request.draft, self._claims)

    def to_check(self) -> list[Sentence]:
        """The Writer's label is not trusted: whatever asserts something is checked."""
        skipped = checked_heads(self._draft) | labels(self._draft)
        return [
            each
            for each in self._draft.sentences()
            if each.id not in skipped
            if each.kind == "claim"
            or any(asserts(fact.text) for fact in facts_in(each.text, _voice(each)))
        ]

    def claims(self, sentence: Sentence) -> list[Claim]:
        """A frame cites nothing, so it may rest on whatever the draft does."""
        if sentence.kind == "frame" and not sentence.claim_ids:
            return list(self._claims.values())
        return [self._claims[id_] for id_ in sentence.claim_ids if id_ in self._claims]

    def citations(self, sentence: Sentence) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(c for claim in self.claims(sentence) for c in claim.citations))

    def statements(self, sentence: Sentence, stored: Mapping[str, Source]) -> list[Statement]:
        """All of them must hold."""
        claims = self.claims(sentence)

        def statement(text: str, cited: tuple[Citation, ...]) -> Statement:
            ids = dict.fromkeys(citation.source_id for citation in cited)
            sources = tuple(stored[id_] for id_ in ids if id_ in stored)
            return Statement(text, sources, self._language, cited)

        if len(claims) == 1 and claims[0].calculation and claims[0].text == sentence.text:
            return []
        if self._is_derived(sentence, claims):
            return [statement(claim.text, claim.citations) for claim in claims]
        asked = statement(self._cells.get(sentence.id, sentence.text), self.citations(sentence))
        if sentence.author:
            return [self._as_authored(asked, sentence, claims)]
        # A model may not pass on words that it does not cite. A person may have read on.
        only_cited = sentence.kind == "claim" or sentence.is_heading
        own = sentence.kind == "judgement"
        asked = dataclasses.replace(asked, editions=self._editions(claims), may_be_comment=own)
        after = self._places.get(sentence.id, InPlace()).after
        return [
            dataclasses.replace(asked, voice=_voice(sentence), only_cited=only_cited, after=after)
        ]

    def misread(self, sentence: Sentence) -> Ruling | None:
        """If its paragraph makes it a statement about somebody else."""
        place = self._places.get(sentence.id)
        if not (place and place.taken_for):
            return None
        why = reason("read_as_anothers", self._language, place.taken_for, place.whose)
        return Ruling("narrow", why, self.citations(sentence))

    def _editions(self, claims: list[Claim]) -> dict[Citation, str]:
        """Neither wording says by itself that it is new, or gone."""
        return {
            span: f"{side} ({self._cards[span.source_id].about.date[:4]}), {change.kind}"
            for change in (claim.amendment for claim in claims)
            if change
            for side, spans in (("earlier", change.old), ("later", change.new))
            for span in spans
            if span.source_id in self._cards
        }

    def ruling(
        self,
        sentence: Sentence,
        rulings: list[Ruling],
        reread: Callable[[Citation], tuple[str, Context]],
    ) -> Ruling:
        """From those on its statements."""
        claims = self.claims(sentence)
        recomputed = Ruling("supported", reason("recomputed", self._language), basis="worked_out")
        if not rulings and (calculation := claims[0].calculation):
            cited = [reread(citation) for citation in claims[0].citations]
            spans = claims[0].citations
            if is_borne_out(sentence.text, calculation, cited):
                return replace(recomputed, spans=spans)
            return Ruling("reject", reason("miscalculated", self._language), spans)
        if failed := next((each for each in rulings if each.verdict != "supported"), None):
            return failed
        if self._is_derived(sentence, claims):
            return replace(recomputed, spans=rulings[-1].spans)
        return rulings[-1]

    def _is_derived(self, sentence: Sentence, claims: list[Claim]) -> bool:
        """If it is not what code makes of its operands, it is checked like any other sentence."""
        if sentence.derivation is None or not claims:
            return False
        try:
            passages = {claim.id: claim.text for claim in claims}
            return derive(sentence.derivation, passages, self._language) == sentence.text
        except BadInput:
            return False

    def _as_authored(self, asked: Statement, sentence: Sentence, claims: list[Claim]) -> Statement:
        """As the audit reads it. Code's attribution has already said if its text is superseded."""
        said = attributed(asked.text, Library(asked.sources))
        old = (c for c in claims if c.superseded_by in self._cards and not c.amendment)
        superseded = {
            claim.citations[0].source_id: edition_name(self._cards[claim.superseded_by])
            for claim in old
            if not sentence.attribution
        }
        return dataclasses.replace(
            asked,
            text=said.claim,
            sources=said.sources or asked.sources,
            voice="claim" if said.sources else _voice(sentence),
            superseded=superseded,
            articles=said.articles,
        )


def _voice(sentence: Sentence) -> Voice:
    if sentence.kind == "judgement":
        return "judgement"
    return "unlabelled" if sentence.author or sentence.kind == "frame" else "claim"
