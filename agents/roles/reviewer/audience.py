"""A language model reads a run's first draft as its audience would.

It only points: at sentences, at unused evidence, at words of the question. Code words each finding
and closes it, so nothing that this model makes up is ever shown.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Literal

import msgspec
from msgspec.structs import replace
from pydantic import BaseModel

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt
from factdesk.agents.llm.failures import ModelFailed
from factdesk.agents.llm.replies import parse, strict_schema
from factdesk.agents.llm.stored_steps import StepStore
from factdesk.agents.roles.reviewer import audience_faults as raised
from factdesk.contracts.claims import Claim, Shortfall
from factdesk.contracts.draft import Draft, Section, claims_cited
from factdesk.contracts.review import Finding
from factdesk.contracts.values import digest_of, shortened
from factdesk.contracts.work import Reviewed, ReviewRequest

FEWEST_SENTENCES = 6  # a shorter draft has nowhere to bury or repeat anything
MOST_FINDINGS = 5
MOST_UNUSED = 20
LONGEST_UNUSED = 300  # characters
READ = "review: read"  # the key of a stored step


class _Remark(BaseModel):
    fault: Literal["misses_question", "buried_conclusion", "repetition"]
    sentence: int | None = None
    repeats: int | None = None
    asked: str | None = ""
    evidence: list[str] = []


class _Remarks(BaseModel):
    findings: list[_Remark]


class Audience:
    def __init__(self, chat: Chat, steps: StepStore, *, may_call: bool, may_rewrite: bool) -> None:
        self._chat, self._steps = chat, steps
        self._may_call, self._may_rewrite = may_call, may_rewrite

    async def read(self, request: ReviewRequest) -> Reviewed:
        """Once in a run. An attempt after a crash gets the same findings for nothing."""
        if stored := await self._steps.get(READ):
            digest, reviewed = msgspec.json.decode(stored, type=tuple[str, Reviewed])
            return reviewed if digest == digest_of(request.draft) else Reviewed(())
        if not (self._may_call and _is_worth_reading(request.draft)):
            return Reviewed(())
        try:
            reviewed = Reviewed(tuple(await self._ask(request)), (self._chat.model,))
        except ModelFailed as failure:
            await self._chat.tell(f"{failure}; the checklist alone is used")
            reviewed = Reviewed(
                (), shortfalls=(Shortfall("reviewed_by_rules", "", failure.setback),)
            )
        kept = msgspec.json.encode((digest_of(request.draft), reviewed))
        await self._steps.put(READ, kept.decode())
        return reviewed

    async def _ask(self, request: ReviewRequest) -> Iterator[Finding]:
        cited, claims = claims_cited(request.draft.sections), request.verified.claims
        usable = [c for c in claims if not (c.id in cited or c.conflict_id or c.is_outdated)]
        unused = {f"E{number}": claim for number, claim in enumerate(usable[:MOST_UNUSED], 1)}
        prompt = _prompt(request, unused)
        remarks = await self._chat.ask(
            lambda _room: prompt, lambda text, _: parse(text, _Remarks), strict_schema(_Remarks)
        )
        found = (_finding(each, request, unused) for each in remarks.findings[:MOST_FINDINGS])
        return (
            each if self._may_rewrite or each.sentence_id else raised.for_a_person(each)
            for each in (replace(f, model=self._chat.model) for f in found if f)
        )


def _is_worth_reading(draft: Draft) -> bool:
    """Quotes cannot be rewritten, and what a person has edited is theirs to answer for."""
    prose = (section for section in draft.sections if section.model and not section.setback)
    stated = sum(s.kind != "frame" for section in prose for s in section.sentences)
    edited = any(section.edited for section in draft.sections) or draft.withdrawn
    by_hand = edited or any(s.author or s.settles for s in draft.sentences())
    return stated >= FEWEST_SENTENCES and not by_hand


def _prompt(request: ReviewRequest, unused: dict[str, Claim]) -> Prompt:
    numbers = {each.id: str(at) for at, each in enumerate(request.draft.sentences(), 1)}
    draft = [
        {"heading": section.title, "sentences": dict(_as_read(section, numbers))}
        for section in request.draft.sections
    ]
    material = prompts.material(
        question=request.task.question,
        wishes=prompts.wishes(request.task),
        draft=draft,
        unused={id_: shortened(claim.text, LONGEST_UNUSED) for id_, claim in unused.items()},
    )
    genre = prompts.genre(request.task)
    return Prompt(prompts.fill("review", genre=genre, most=MOST_FINDINGS), material)


def _as_read(section: Section, numbers: dict[str, str]) -> Iterator[tuple[str, str]]:
    """In the order of the page. Only a sentence has a number, by which it can be pointed at."""
    texts = {sentence.id: sentence.text for sentence in section.sentences}
    for at, block in enumerate(section.blocks, 1):
        if block.title:
            yield f"heading of part {at}", block.title
        for id_ in filter(None, chain(block.sentence_ids, *block.rows)):
            yield numbers[id_], texts[id_]
        if block.text:
            yield f"{block.kind} in part {at}", shortened(block.text, LONGEST_UNUSED)


def _finding(remark: _Remark, request: ReviewRequest, unused: dict[str, Claim]) -> Finding | None:
    if remark.fault == "misses_question":
        claims = [unused[id_] for id_ in remark.evidence if id_ in unused]
        return raised.missed(request, remark.asked or "", claims)
    numbered = dict(enumerate(request.draft.sentences(), 1))
    sentence, earlier = numbered.get(remark.sentence or 0), numbered.get(remark.repeats or 0)
    if not sentence or sentence.kind == "frame":
        return None
    if remark.fault == "buried_conclusion":
        return raised.buried(request, sentence)
    is_earlier = earlier and (remark.repeats or 0) < (remark.sentence or 0)
    return raised.repeated(request, sentence, earlier) if earlier and is_earlier else None
