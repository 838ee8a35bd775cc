"""What the model is shown of a section's evidence, under short ids that it cannot mistype."""

import math
import re
from collections.abc import Iterable, Sequence

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Prompt, tokens_in
from factdesk.agents.roles.writer.write import groups_of
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import RESTATING_FORMS, TABLE_FORMS, Group, Note
from factdesk.contracts.values import Language
from factdesk.contracts.work import WriteRequest

LONGEST_LABEL = 120  # characters of a title or a heading
POINTERS: tuple[Note, ...] = ("answered_above", "answered_below")  # needless once it is answered
LEAVE_OPEN: tuple[Note, ...] = (*POINTERS, "partly_disputed")

_NUMBER = re.compile(r"\W{0,2}[Ee]?(\d{1,4})\W{0,2}")


def length(words: float, language: Language) -> str:
    whole = math.floor(words)
    return f"{2 * whole} Chinese characters" if language == "zh" else f"{whole} words"


def is_open(group: Group) -> bool:
    """A gap or a dispute is told by code alone."""
    return all(note in LEAVE_OPEN for note in group.notes) or bool(group.claim_ids)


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

    def setting(self, claim: Claim) -> str:
        """What a passage leaves to its document: whose it is, and about what."""
        citation = claim.citations[0]
        card = self.cards[citation.source_id]
        labels = (card.title, card.about.issuer, *citation.locator.headings)
        return " › ".join(dict.fromkeys(label[:LONGEST_LABEL] for label in labels if label))

    def instructions(self, name: str, **values: object) -> str:
        rules = prompts.fill("evidence", language=prompts.LANGUAGE_NAMES[self.language])
        return prompts.fill(name, evidence=rules, **values)

    def entry(self, claim: Claim) -> dict[str, str]:
        """Without its document's date, which a model would take for that of its figures."""
        return {"id": self.keys[claim.id], "text": claim.text, "from": self.setting(claim)}

    def prompt(self, room: int) -> Prompt:
        """With as much evidence as fits `room`. Own claims that do not fit are quoted instead."""
        section = self.request.section
        instructions = self.instructions(
            "table" if section.form in TABLE_FORMS else "section",
            task=prompts.fill(f"task_{section.form}"),
            length=length(section.words, self.language),
        )
        left = room - Prompt(instructions, self._with(self.offered, entries=False)).tokens
        shown = []
        for claim in self.offered:
            if (cost := tokens_in(prompts.material(**self.entry(claim))) + 1) < left:
                shown.append(claim)
                left -= cost
        shown = shown or self.offered[:1]
        facts_only = section.form in ("answer", "findings")
        return Prompt(instructions, self._with(shown), self._plainer(shown) if facts_only else None)

    def _plainer(self, shown: Sequence[Claim]) -> Prompt:
        parts = {group.sub_question_id for group in self.groups if is_open(group)}
        asked = (part.text for part in self.request.plan.sub_questions if part.id in parts)
        return Prompt(
            prompts.fill("plain", language=prompts.LANGUAGE_NAMES[self.language]),
            prompts.fill(
                "plain_material",
                passages="\n".join(prompts.quoted(claim.text) for claim in shown),
                question=prompts.quoted(" ".join(asked)),
            ),
        )

    def _with(self, shown: Sequence[Claim], *, entries: bool = True) -> str:
        task, section = self.request.task, self.request.section
        parts = [self._part(at, group, shown) for at, group in enumerate(self.groups, 1)]
        return prompts.material(
            question=task.question,
            wishes=prompts.wishes(task),
            section=section.title,
            brief=section.for_author if section.form == "opinion" else "",
            parts=[] if section.form in TABLE_FORMS else parts,
            evidence=[self.entry(claim) for claim in shown] if entries else [{}],
        )

    def _part(self, number: int, group: Group, shown: Sequence[Claim]) -> dict[str, object]:
        asked = {part.id: part.text for part in self.request.plan.sub_questions}
        part: dict[str, object] = {
            "id": f"P{number}",
            "about": group.title or asked.get(group.sub_question_id, ""),
            "cover": [self.keys[claim.id] for claim in shown if claim.id in group.claim_ids],
            "note": ", ".join(n.replace("_", " ") for n in group.notes if n not in POINTERS),
        }
        return {name: value for name, value in part.items() if value}
