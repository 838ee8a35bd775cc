"""From what a model offers to sentences of the draft. Code writes ids, attributions and sums."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from factdesk.agents.evidence.derivation import derive
from factdesk.agents.llm.replies import plain, without_links
from factdesk.agents.roles.writer.attribution import short_attribution
from factdesk.agents.roles.writer.prose.guards import (
    LONGEST_CHARACTERS,
    fact_fault,
    judgement_fault,
    subject_fault,
)
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.roles.writer.prose.shapes import Calculation
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Change, Derivation, Operand, Sentence
from factdesk.contracts.errors import BadInput
from factdesk.contracts.language import language_of
from factdesk.contracts.values import short_id

_WRAPPED = re.compile('["“]([^"“”]*)["”]')
_STOPS = tuple('.!?。！？”"')


def sentence_text(text: str) -> str:
    text = plain(text[: 2 * LONGEST_CHARACTERS]).rstrip(",;，；")
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1]
    if not text or text.endswith(_STOPS):
        return text
    return text + ("。" if language_of(text) == "zh" else ".")


@dataclass
class Sieve:
    """Lets through what the guards allow, and keeps a record of the rest."""

    material: Material
    offered: int = 0
    refused: list[Change] = field(default_factory=list)

    def fact(self, text: str, cited: Sequence[Claim], subject: str = "") -> Sentence | None:
        """With `subject`, a table's cell."""
        fault = fact_fault(text, cited, self.material) or subject_fault(
            subject, cited, self.material
        )
        if not self._passes(text, fault):
            return None
        ids = tuple(claim.id for claim in cited)
        return Sentence(self.id_for(text, ids), "claim", text, ids, self._whose(cited))

    def judgement(self, text: str, cited: Sequence[Claim]) -> Sentence | None:
        if not self._passes(text, judgement_fault(text, cited, self.material)):
            return None
        ids = tuple(claim.id for claim in cited)
        return Sentence(self.id_for(text, ids), "judgement", text, ids)

    def derived(self, wanted: Calculation, cited: Sequence[Claim]) -> Sentence | None:
        """A sum that cannot be done costs nothing but itself."""
        operands = tuple(
            Operand(next((c.id for c in cited if figure in c.text), ""), figure)
            for figure in (plain(figure[:LONGEST_CHARACTERS]) for figure in wanted.figures[:3])
        )
        derivation = Derivation(wanted.operation, operands)
        try:
            text = derive(derivation, {c.id: c.text for c in cited}, self.material.language)
        except BadInput as error:
            self.refused.append(Change("", "", "removed", "other", without_links(str(error))))
            return None
        ids = tuple(dict.fromkeys(operand.claim_id for operand in operands))
        return Sentence(self.id_for(text, ids), "claim", text, ids, derivation=derivation)

    def id_for(self, *parts: object) -> str:
        return short_id(f"{self.material.request.section.id}-m", *parts)

    @property
    def faults(self) -> list[Change]:
        return [change for change in self.refused if change.cause == "guard"]

    def _passes(self, text: str, fault: str) -> bool:
        self.offered += 1
        if fault:
            said = without_links(text)[:LONGEST_CHARACTERS]
            self.refused.append(Change("", said, "removed", "guard", fault))
        return not fault

    def _whose(self, cited: Sequence[Claim]) -> str:
        """Names each source that alone, or officially, stands behind a part of the sentence."""
        cards, language = self.material.cards, self.material.language
        leads = (short_attribution(c, cards[c.citations[0].source_id], language) for c in cited)
        first, *others = [*dict.fromkeys(filter(None, leads))] or [""]
        if language == "zh":
            return "、".join([first, *(o.removeprefix("根").removeprefix("据") for o in others)])
        return " and ".join([first, *(other.removeprefix("According to ") for other in others)])
