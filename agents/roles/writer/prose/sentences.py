"""From what a model offers to sentences of the draft. Code writes ids and sums."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from factdesk.agents.evidence.assertions import asserts
from factdesk.agents.evidence.derivation import derive
from factdesk.agents.evidence.quoted import stray_words
from factdesk.agents.llm import prompts
from factdesk.agents.llm.headings import heading_text, is_label
from factdesk.agents.llm.replies import links_in, plain, without_links
from factdesk.agents.roles.writer.prose.guards import (
    LONGEST_CHARACTERS,
    comment_fault,
    fact_fault,
    judgement_fault,
    subject_fault,
)
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.roles.writer.prose.shapes import Calculation
from factdesk.agents.text.clauses import PAUSE, clause_spans
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import HEADING, Change, Derivation, Operand, Section, Sentence
from factdesk.contracts.errors import BadInput
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.values import short_id

LONGEST_FRAME_WORDS = 25
FEWEST_LINK_WORDS = 6  # of one that was cut short
MOST_STRAY_WORDS = 3

_WRAPPED = re.compile('["“]([^"“”]*)["”]')
_STOPS = tuple('.!?。！？”":：')


def sentence_text(text: str) -> str:
    text = plain(text[: 2 * LONGEST_CHARACTERS], code_spans=True).rstrip(",;，；")
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1]
    if not text or text.endswith(_STOPS):
        return text
    return text + ("。" if language_of(text) == "zh" else ".")


def stressed(sentence: Sentence, offered: str) -> Sentence:
    """With the first words that the model set in bold, unless that would cut a name from code."""
    _, *marked = offered[: 2 * LONGEST_CHARACTERS].split("**")
    words = plain(marked[0], code_spans=True) if len(marked) > 1 else ""
    before, found, _ = sentence.text.partition(words) if words else ("", "", "")
    return replace(sentence, stress=words) if found and not before.count("`") % 2 else sentence


def _can_frame(text: str) -> bool:
    return 0 < count_words(text) <= LONGEST_FRAME_WORDS and not links_in(text)


@dataclass
class SentenceBuilder:
    """Lets through what the guards allow, and keeps a record of the rest."""

    material: Material
    strict: bool = True  # otherwise figures are left to the FactChecker
    offered: int = 0
    refused: list[Change] = field(default_factory=list)

    def fact(self, text: str, cited: Sequence[Claim], subject: str = "") -> Sentence | None:
        """With `subject`, a table's cell."""
        fault = fact_fault(text, cited, self.material, figures=self.strict)
        fault = fault or subject_fault(subject, cited, self.material)
        if not self._passes(text, fault):
            return None
        ids = tuple(claim.id for claim in cited)
        return Sentence(self.id_for(text, ids), "claim", text, ids)

    def judgement(
        self, text: str, cited: Sequence[Claim], *, is_comment: bool = False
    ) -> Sentence | None:
        fault = comment_fault if is_comment else judgement_fault
        if not self._passes(text, fault(text, cited, self.material)):
            return None
        ids = tuple(claim.id for claim in cited)
        return Sentence(self.id_for(text, ids), "judgement", text, ids)

    def calculated(self, claim: Claim) -> Sentence:
        self.offered += 1
        return Sentence(self.id_for(claim.text, (claim.id,)), "claim", claim.text, (claim.id,))

    def link(self, text: str) -> Sentence | None:
        """It has no evidence, so it ends before the clause that says anything of the subject."""
        ends = [end for _, end in clause_spans(text, PAUSE)]
        for said in (sentence_text(text[:end]) for end in reversed(ends)):
            is_whole = said == text or count_words(said) >= FEWEST_LINK_WORDS
            if is_whole and _can_frame(said) and not (asserts(said) or self._strays(said)):
                return Sentence(self.id_for(said), "frame", said)
        return None

    def heading(self, text: str, cited: Sequence[Claim]) -> tuple[str, list[Sentence]]:
        """Empty if it cannot stand. Unless it only names a subject, with a frame to be checked."""
        text, material = heading_text(plain(text[:LONGEST_CHARACTERS])), self.material
        if not (cited and _can_frame(text)):
            return "", []
        names = [prompts.fill("headings"), material.request.task.question]
        names += (f"{claim.text} | {material.setting(claim)}" for claim in cited)
        if is_label(text, " | ".join(names)):
            return text, []
        id_ = short_id(material.request.section.id + HEADING, text)
        return text, [Sentence(id_, "frame", text, tuple(claim.id for claim in cited))]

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

    def recorded(self, section: Section) -> Section:
        return replace(section, offered=self.offered, changes=tuple(self.refused))

    def id_for(self, *parts: object) -> str:
        return short_id(f"{self.material.request.section.id}-m", *parts)

    @property
    def faults(self) -> list[Change]:
        return [change for change in self.refused if change.cause == "guard"]

    def _strays(self, link: str) -> bool:
        """Nobody checks a link, so it may name little that the request and the evidence do not."""
        task = self.material.request.task
        given = (
            task.question,
            *prompts.wishes(task).values(),
            *(c.text for c in self.material.offered),
        )
        return len(stray_words(link, " ".join(given))) > MOST_STRAY_WORDS

    def _passes(self, text: str, fault: str) -> bool:
        self.offered += 1
        if fault:
            said = without_links(text)[:LONGEST_CHARACTERS]
            self.refused.append(Change("", said, "removed", "guard", fault))
        return not fault
