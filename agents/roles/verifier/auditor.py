"""Asks a language model about needs and pairs of passages: one call, and nothing twice in a run.

Each call holds items whose right answer is known. A model that gets one wrong changes nothing.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace
from pydantic import BaseModel

from factdesk.agents.evidence.planted_errors import contradiction_of
from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt, tokens_in
from factdesk.agents.llm.failures import BadReply, ModelFailed
from factdesk.agents.llm.replies import parse, strict_schema
from factdesk.agents.llm.stored_steps import StepStore
from factdesk.agents.roles.verifier.audit import Item, Opinion, audited, items_in
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.values import digest_of
from factdesk.contracts.work import Verified, VerifyRequest

MOST_TOKENS = 8_000  # of passages in one call
MOST_ITEMS = 40
CALLS_FOR_A_DISPUTE = 3  # its own, and those to write and check; it is worth the outline's
GAVE_UP = "audit: gave up"  # the key of a stored step, which holds why


class _NeedOpinion(BaseModel):
    id: str
    answered: Literal["yes", "partly", "no"]


class _PairOpinion(BaseModel):
    id: str
    verdict: Literal["disagree", "compatible"]
    words: list[str] = []


class _Opinions(BaseModel):
    needs: list[_NeedOpinion] = []
    pairs: list[_PairOpinion] = []


class Auditor:
    def __init__(self, chat: Chat, steps: StepStore, *, calls_left: int, has_read: bool) -> None:
        """`has_read`: the Searcher's model chose the passages, and so has judged what answers."""
        self._chat, self._steps = chat, steps
        self._calls_left, self._has_read = calls_left, has_read

    async def audit(
        self, request: VerifyRequest, verified: Verified, answers: Mapping[str, Sequence[str]]
    ) -> Verified:
        items = _fitting(items_in(request, verified, answers), MOST_TOKENS)
        stored = {item: await self._steps.get(_key(item)) for item in items}
        opinions = {i: msgspec.json.decode(s, type=Opinion) for i, s in stored.items() if s}
        new = [item for item in items if stored[item] is None]
        setback = await self._steps.get(GAVE_UP)
        if not setback and self._is_worth_a_call(request, verified, new):
            try:
                opinions |= await self._ask(new)
            except ModelFailed as failure:
                await self._steps.put(GAVE_UP, setback := failure.setback)
                await self._chat.tell(f"{failure}; the rules' findings stand")
        if setback:
            told = Shortfall("verified_by_rules", "", setback)
            verified = replace(verified, shortfalls=(*verified.shortfalls, told))
        if not opinions or setback == "unreliable":
            return verified
        in_order = {item: opinions[item] for item in items if item in opinions}
        verified = audited(request, verified, in_order, self._chat.model)
        return replace(verified, models=(*verified.models, self._chat.model))

    def _is_worth_a_call(self, request: VerifyRequest, verified: Verified, new: list[Item]) -> bool:
        if any(item.conflict for item in new):
            return self._calls_left >= CALLS_FOR_A_DISPUTE
        if not new or self._calls_left <= CALLS_FOR_A_DISPUTE:
            return False
        if request.task.mode == "deep" or not self._has_read:
            return True
        said = {each.sub_question_id for each in request.coverage if each.state == "answered"}
        doubted = said & {
            each.sub_question_id for each in verified.coverage if each.state == "thin"
        }
        return any(item.need_id in doubted for item in new)

    async def _ask(self, items: list[Item]) -> dict[Item, Opinion]:
        """Raises ModelFailed, with the setback "unreliable" if it fails a planted item."""
        # Seeded by the items, so that a step that is done again sends the same request.
        chance = random.Random(digest_of([*map(_key, items)]))
        plants, named = _plants(items, chance), dict[str, Item]()

        def prompt_for(room: int) -> Prompt:
            asked = [*_fitting(iter(items), room // 2), *plants]
            named.clear()
            for number, item in enumerate(chance.sample(asked, len(asked)), 1):
                named[f"{'N' if item.kind == 'need' else 'D'}{number}"] = item
            return Prompt(prompts.fill("audit"), _material(named))

        def read(text: str, _last: bool) -> dict[Item, Opinion]:
            reply = parse(text, _Opinions)
            given = {o.id: Opinion(o.answered) for o in reply.needs if o.id.startswith("N")}
            given |= {o.id: Opinion(o.verdict, (*o.words,)) for o in reply.pairs if o.id[:1] == "D"}
            if any(id_ not in given for id_, item in named.items() if item in plants):
                raise BadReply("it lacks the entry for an id")
            return {item: given[id_] for id_, item in named.items() if id_ in given}

        opinions = await self._chat.ask(prompt_for, read, strict_schema(_Opinions))
        if any(opinions.pop(plant).verdict != right for plant, right in plants.items()):
            raise ModelFailed("unreliable", "it misjudged an item whose answer is known")
        for item in items:  # one that it skipped is not asked again either
            opinion = msgspec.json.encode(opinions[item]).decode() if item in opinions else ""
            await self._steps.put(_key(item), opinion)
        return opinions


def _key(item: Item) -> str:
    return digest_of(("audit", item.kind, item.asked, item.passages))


def _fitting(items: Iterator[Item], tokens: int) -> list[Item]:
    kept: list[Item] = []
    for item in items:
        tokens -= tokens_in(prompts.quoted([item.asked, item.passages]))
        if kept and (tokens < 0 or len(kept) == MOST_ITEMS):
            break
        kept.append(item)
    return kept


def _plants(items: Sequence[Item], chance: random.Random) -> dict[Item, str]:
    """One for each way in which the model could do harm here, with its right verdict."""
    plants = {}
    if needs := [item for item in items if item.kind == "need"]:
        passage = chance.choice(needs).passages[0]
        plants[Item("need", _whether(passage), [passage])] = "yes"
    if pairs := [item for item in items if item.kind == "pair"]:
        one, other = chance.choice(pairs).passages
        same = one | {"from": other.get("from", "")}
        plants[Item("pair", _whether(one), [one, same])] = "compatible"
        opposed = same | {"text": contradiction_of(one["text"])}
        plants[Item("pair", _whether(one), [one, opposed])] = "disagree"
    return plants


def _whether(passage: Mapping[str, str]) -> str:
    return f"What do the sources say on this: {passage['text']}"


def _material(named: Mapping[str, Item]) -> str:
    ids: dict[str, str] = {}
    passages: dict[str, Mapping[str, str]] = {}
    listed = {"need": list[object](), "pair": list[object]()}
    for id_, item in named.items():
        own = [ids.setdefault(digest_of(each), f"P{len(ids) + 1}") for each in item.passages]
        passages |= dict(zip(own, item.passages, strict=True))
        listed[item.kind].append({"id": id_, "need": item.asked, "passages": own})
    return prompts.material(passages=passages, needs=listed["need"], pairs=listed["pair"])
