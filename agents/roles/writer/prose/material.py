"""What the model is shown of a section's evidence, under short ids that it cannot mistype."""

import math
import re
from collections.abc import Iterable, Sequence

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Prompt, tokens_in
from factdesk.agents.llm.passages import described
from factdesk.agents.roles.writer.write import groups_of
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import RESTATING_FORMS, TABLE_FORMS, Form, Note
from factdesk.contracts.values import Language
from factdesk.contracts.work import WriteRequest

AIM = 0.85  # of a section's words: models overshoot, and what is over the limit is cut
# Needless in prose.
POINTERS: tuple[Note, ...] = ("answered_above", "answered_below", "see_other_sections")

_TASKS: dict[Form, Form] = {"advice": "opinion", "outlook": "opinion"}  # in stored outlines
_NUMBER = re.compile(r"\W{0,2}[Ee]?(\d{1,4})\W{0,2}")


def length(words: float, language: Language) -> str:
    whole = math.floor(words)
    return f"{2 * whole} Chinese characters" if language == "zh" else f"{whole} words"


class Material:
    def __init__(self, request: WriteRequest) -> None:
        self.request = request
        self.language = request.task.report_language
        self.groups = groups_of(request)
        self.claims = {claim.id: claim for claim in request.claims}
        self.cards = {card.id: card for card in request.sources}
        self.own = [id_ for group in self.groups for id_ in group.claim_ids]
        # Superseded text is only ever quoted, with the words that say so.
        self.offered = [claim for claim in request.claims if not claim.superseded_by]
        self.keys = {claim.id: f"E{number}" for number, claim in enumerate(self.offered, 1)}

    @property
    def reserved(self) -> set[str]:
        """Passages that another section may have to quote, and that this one must not repeat."""
        restates = self.request.section.form in RESTATING_FORMS
        return {claim.text for claim in self.offered if not restates and claim.id not in self.own}

    def cited(self, keys: Iterable[str]) -> list[Claim] | None:
        """None if one of them is unknown."""
        found = [_NUMBER.fullmatch(key) for key in keys]
        numbers = [int(each[1]) if each else 0 for each in found]
        if not all(0 < number <= len(self.offered) for number in numbers):
            return None
        return [self.offered[number - 1] for number in dict.fromkeys(numbers)]

    @property
    def may_retitle(self) -> bool:
        """Not the answer, a part that has no heading, or a heading that a person chose."""
        task, section = self.request.task, self.request.section
        chosen = task.template_source or task.approve_outline
        return bool(section.title) and section.form != "answer" and not chosen

    def setting(self, claim: Claim) -> str:
        """What a passage leaves to its document: whose it is, and about what."""
        said = described(claim, self.cards[claim.citations[0].source_id])
        return " › ".join(v for name, v in said.items() if name not in ("text", "mood", "change"))

    def instructions(self, name: str, **values: object) -> str:
        rules = prompts.fill("evidence", language=prompts.LANGUAGE_NAMES[self.language])
        return prompts.fill(name, evidence=rules, **values)

    def entry(self, claim: Claim) -> dict[str, str]:
        card = self.cards[claim.citations[0].source_id]
        return {"id": self.keys[claim.id]} | described(claim, card)

    def prompt(self, room: int) -> Prompt:
        """With as much evidence as fits `room`."""
        section = self.request.section
        instructions = self.instructions(
            "table" if section.form in TABLE_FORMS else "section",
            task=prompts.fill(f"task_{_TASKS.get(section.form, section.form)}"),
            genre=prompts.genre(self.request.task),
            heading=prompts.fill("retitle" if self.may_retitle else "keep_title"),
            length=length(AIM * section.words, self.language),
        )
        left = room - Prompt(instructions, self._with(())).tokens - len("evidence")
        shown = []
        for claim in self.offered:
            if (cost := tokens_in(prompts.material(**self.entry(claim))) + 1) < left:
                shown.append(claim)
                left -= cost
        shown = shown or self.offered[:1]
        facts_only = section.form in ("answer", "findings")
        return Prompt(instructions, self._with(shown), self._plainer(shown) if facts_only else None)

    def _plainer(self, shown: Sequence[Claim]) -> Prompt:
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

    def _with(self, shown: Sequence[Claim]) -> str:
        task, section = self.request.task, self.request.section
        return prompts.material(
            question=task.question,
            wishes=prompts.wishes(task),
            section=section.title,
            point=section.point,
            brief=section.for_author,
            other_sections=section.beside,
            evidence=[self.entry(claim) for claim in shown],
        )
