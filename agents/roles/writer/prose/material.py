"""What the model is shown of a section's evidence, under short ids that it cannot mistype."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec.structs import replace

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Prompt
from factdesk.agents.llm.passages import described
from factdesk.agents.roles.writer.write import groups_of
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import RESTATING_FORMS, Form, Note
from factdesk.contracts.review import Finding
from factdesk.contracts.values import Language
from factdesk.contracts.work import WriteRequest

AIM = 0.85  # of a section's words: models overshoot, and what is over the limit is cut
# Needless in prose.
POINTERS: tuple[Note, ...] = ("answered_above", "answered_below", "see_other_sections")

_TASKS: dict[Form, Form] = {"advice": "opinion", "outlook": "opinion"}  # in stored outlines
_OF_A_SECTION = ("misses_question", "buried_conclusion")
_NUMBER = re.compile(r"\W{0,2}[Ee]?(\d{1,4})\W{0,2}")


def length(words: float, language: Language) -> str:
    whole = math.floor(words)
    return f"{2 * whole} Chinese characters" if language == "zh" else f"{whole} words"


def whole_section_findings(request: WriteRequest) -> list[Finding]:
    """What a reviewing model holds against a section, rather than against a sentence of it."""
    return [f for f in request.findings if not f.closed and f.check in _OF_A_SECTION]


def materials_of(requests: Sequence[WriteRequest]) -> list["Material"]:
    """Sections that share a prompt know a passage by the same id."""
    assigned = (c for each in requests for c in each.claims if c.id in each.section.claim_ids)
    claims = {claim.id: claim for claim in chain(assigned, *(each.claims for each in requests))}
    sources = tuple({card.id: card for each in requests for card in each.sources}.values())
    return [Material(replace(each, sources=sources), list(claims.values())) for each in requests]


class Material:
    def __init__(self, request: WriteRequest, numbered: Sequence[Claim] = ()) -> None:
        self.request = request
        self.language = request.task.report_language
        self.groups = groups_of(request)
        self.claims = {claim.id: claim for claim in request.claims}
        self.cards = {card.id: card for card in request.sources}
        self.own = [id_ for group in self.groups for id_ in group.claim_ids]
        # Superseded text is only ever quoted, with the words that say so.
        self._numbered = [claim for claim in numbered or request.claims if not claim.is_outdated]
        self.keys = {claim.id: f"E{number}" for number, claim in enumerate(self._numbered, 1)}
        self.offered = [claim for claim in self._numbered if claim.id in self.claims]
        self.assigned = [c for c in self.offered if c.id in request.section.claim_ids]

    @property
    def kind(self) -> Form:
        return _TASKS.get(self.request.section.form, self.request.section.form)

    @property
    def aim(self) -> float:
        section = self.request.section
        return min(section.aim or section.words, AIM * section.words)

    @property
    def reserved(self) -> set[str]:
        """Passages that another section may have to quote, and that this one must not repeat."""
        restates = self.request.section.form in RESTATING_FORMS
        return {claim.text for claim in self.offered if not restates and claim.id not in self.own}

    def cited(self, keys: Iterable[str]) -> list[Claim] | None:
        """None if one of them is unknown."""
        found = [_NUMBER.fullmatch(key) for key in keys]
        numbers = [int(each[1]) if each else 0 for each in found]
        if not all(0 < number <= len(self._numbered) for number in numbers):
            return None
        claims = [self._numbered[number - 1] for number in dict.fromkeys(numbers)]
        return claims if all(claim.id in self.claims for claim in claims) else None

    @property
    def may_retitle(self) -> bool:
        """Not the answer, a part that has no heading, or a heading that a person chose."""
        task, section = self.request.task, self.request.section
        chosen = task.template_source or task.approve_outline
        return bool(section.title) and section.form != "answer" and not chosen

    def setting(self, claim: Claim) -> str:
        """What a passage leaves to its document: whose it is, and about what."""
        said = described(claim, self.cards[claim.citations[0].source_id])
        return " › ".join(
            v for name, v in said.items() if name not in ("text", "is", "mood", "change")
        )

    def instructions(self, name: str, **values: object) -> str:
        rules = prompts.fill("evidence", language=prompts.LANGUAGE_NAMES[self.language])
        return prompts.fill(name, evidence=rules, **values)

    def entry(self, claim: Claim) -> dict[str, str]:
        card = self.cards[claim.citations[0].source_id]
        return {"id": self.keys[claim.id]} | described(claim, card)

    def brief(self, shown: Sequence[Claim]) -> dict[str, object]:
        """What its model is told of the section."""
        section, findings = self.request.section, whole_section_findings(self.request)
        said = {
            "kind": self.kind,
            "heading" if self.may_retitle else "fixed_heading": section.title,
            "point": section.point,
            "brief": section.for_author,
            "review": [f"{finding.reason} {finding.fix}" for finding in findings],
            "length" if section.aim else "at_most": length(self.aim, self.language),
            "evidence": " ".join(self.keys[c.id] for c in shown if c.id in section.claim_ids),
        }
        return {name: value for name, value in said.items() if value}

    def plainer(self, shown: Sequence[Claim]) -> Prompt:
        parts = {part for claim in shown for part in claim.sub_question_ids}
        asked = (part.text for part in self.request.plan.sub_questions if part.id in parts)
        return Prompt(
            prompts.fill("plain", language=prompts.LANGUAGE_NAMES[self.language]),
            prompts.fill(
                "plain_material",
                passages="\n".join(prompts.quoted(claim.text) for claim in shown),
                question=prompts.quoted(" ".join(asked)),
            ),
        )
