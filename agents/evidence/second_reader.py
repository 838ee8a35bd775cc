"""A language model reads what the entailment model has read, or all that a model's sentence cites.

It may stop a sentence or clear a doubt, if the words that it gives for that are really there. It
is never asked what code has decided. Each batch holds false sentences: once it passes one, its
word no longer helps any sentence.
"""

import asyncio
import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from pydantic import BaseModel, ValidationError

from factdesk.agents.evidence.planted_errors import planted
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, LlmRouter, Prompt
from factdesk.agents.llm.connection import LlmConnection
from factdesk.agents.llm.failures import BadReply, PromptTooLong
from factdesk.agents.llm.replies import parse, plain, strict_schema, without_links
from factdesk.agents.ports import Caller
from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
from factdesk.agents.text.normal import fold
from factdesk.contracts.context import Context
from factdesk.contracts.errors import BadInput, FactdeskError
from factdesk.contracts.language import count_words
from factdesk.contracts.review import VerdictKind
from factdesk.contracts.sources import Citation
from factdesk.contracts.values import Language, digest_of

TOKENS_FOR_A_VERDICT = 50
SENTENCES_FOR_A_PLANT = 12
BATCHES_AT_ONCE = 4
FEWEST_DECIDING_WORDS = 2  # to clear a doubt; "the" is in every passage
LONGEST_REASON = 300


class Opinion(BaseModel):
    id: str
    verdict: VerdictKind
    words: str
    reason: str = ""


class Opinions(BaseModel):
    verdicts: list[Opinion]


@dataclass(frozen=True, eq=False)
class _Item:
    sentence: str
    passages: Mapping[Citation, dict[str, object]] = field(default_factory=dict)  # as shown
    is_comment: bool = False
    after: str = ""

    def holder(self, words: str) -> Citation | None:
        wanted = _letters(words)
        return next((s for s in self.passages if wanted and wanted in _letters(s.quote)), None)

    def bears(self, opinion: Opinion) -> bool:
        """Whether its deciding words are where they should be."""
        if opinion.verdict == "supported":
            enough = count_words(opinion.words) >= FEWEST_DECIDING_WORDS
            return enough and bool(self.holder(opinion.words))
        wanted = _letters(opinion.words)
        return bool(self.holder(opinion.words) or (wanted and wanted in _letters(self.sentence)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _item(statement: Statement, ruling: Ruling, context_of: Callable[[Citation], Context]) -> _Item:
    """The entailment model has room for a few lines only, and a summary rests on many."""
    titles = {each.card.id: each.card.title for each in statement.sources}
    by_model = statement.only_cited or statement.may_be_comment
    cited = [span for span in statement.cited if by_model and span.source_id in titles]
    spans = dict.fromkeys(
        (*cited, *(s for s in ruling.read if not any(_covers(c, s) for c in cited)))
    )
    passages = {}
    for span in (
        s for s in spans if not any(o != s and _covers(o, s) and not _covers(s, o) for o in spans)
    ):
        context, names = context_of(span), ("subject", "speaker", "years", "mood", "lead", "unit")
        said: dict[str, object] = {"text": span.quote}
        if by_model:
            said |= {"document": titles.get(span.source_id), "article": span.locator.article}
        said |= {name: getattr(context, name) for name in (*names, "headings")}
        said["edition"] = next((e for s, e in statement.editions.items() if _covers(span, s)), "")
        passages[span] = {name: value for name, value in said.items() if value}
    return _Item(statement.text, passages, statement.may_be_comment, statement.after)


def _sums_up(statement: Statement) -> bool:
    """The entailment model takes two subjects' figures, or two editions, for a contradiction."""
    return statement.only_cited and len(statement.cited) > 1


def _covers(outer: Citation, inner: Citation) -> bool:
    is_within = outer.start <= inner.start and inner.end <= outer.end
    return outer.source_id == inner.source_id and is_within


def _material(named: Mapping[str, _Item]) -> str:
    """Each passage once, however many sentences rest on it."""
    ids: dict[str, str] = {}
    passages: dict[str, dict[str, object]] = {}
    sentences = []
    for id_, item in named.items():
        own = [
            ids.setdefault(prompts.quoted(p), f"P{len(ids) + 1}") for p in item.passages.values()
        ]
        passages |= dict(zip(own, item.passages.values(), strict=True))
        kind = {"kind": "comment"} if item.is_comment else {}
        after = {"after": item.after} if item.after else {}
        sentences.append({"id": id_, **after, "sentence": item.sentence, **kind, "passages": own})
    return prompts.material(passages=passages, sentences=sentences)


class SecondReaders:
    """Gives each piece of work its second reader, if a language model is set up."""

    def __init__(self, settings: Settings) -> None:
        self._router, own = LlmRouter(settings, "checker"), _own_endpoint(settings)
        self._own = LlmConnection(own) if own else None

    def reader(self, chosen: str | None, caller: Caller) -> "SecondReader | None":
        own = Chat(self._own, "checker", caller) if self._own else None
        chat = own or self._router.chat(chosen, caller)
        return SecondReader(chat) if chat else None


def has_second_reader(settings: Settings) -> bool:
    return bool(_own_endpoint(settings) or settings.endpoint_for("checker"))


def _own_endpoint(settings: Settings) -> Endpoint | None:
    if not settings.judge_url:
        return None
    try:
        return Endpoint(url=settings.judge_url, model=settings.judge_model, key=settings.judge_key)
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"judge_{fault['loc'][0]}"
        raise BadInput(f"setting {name}: {fault['msg']}", code="bad_setting") from None


class SecondReader:
    def __init__(self, chat: Chat) -> None:
        self._chat, self.model = chat, chat.model
        self.distrusted = False
        self._failure: FactdeskError | None = None  # after one, a long draft does not wait again
        self._turns = asyncio.Semaphore(BATCHES_AT_ONCE)

    async def review(
        self,
        statements: Sequence[Statement],
        rulings: Sequence[Ruling],
        context_of: Callable[[Citation], Context],
    ) -> list[Ruling]:
        items = {
            at: _item(statements[at], ruling, context_of)
            for at, ruling in enumerate(rulings)
            if ruling.read and not ruling.incomplete
            if ruling.verdict != "reject" or _sums_up(statements[at])
        }
        batches = []
        for language in dict.fromkeys(statements[at].language for at in items):
            own = [item for at, item in items.items() if statements[at].language == language]
            calls = math.ceil(len(own) * TOKENS_FOR_A_VERDICT / self._chat.reply_tokens)
            size = math.ceil(len(own) / calls)
            batches += [
                self._read(own[at : at + size], language) for at in range(0, len(own), size)
            ]
        opinions = {k: v for found in await asyncio.gather(*batches) for k, v in found.items()}
        reviewed = list(rulings)
        for at, item in items.items():
            opinion, language = opinions.get(item), statements[at].language
            reviewed[at] = self._weighed(rulings[at], item, opinion, language)
        return reviewed

    def _weighed(
        self, local: Ruling, item: _Item, opinion: Opinion | None, language: Language
    ) -> Ruling:
        passed = local.verdict == "supported"
        if opinion is None:
            cause = self._failure or "it gave no deciding words that the passages have"
            why = local.reason + reason("second_failed", language, detail=cause)
            return replace(local, reason=why, second_reading="failed", incomplete=passed)
        words, holder = short(opinion.words), item.holder(opinion.words)
        spans = tuple(dict.fromkeys(filter(None, (holder, *local.read))))
        if opinion.verdict != "supported":
            if not passed:
                return local
            said = without_links(plain(opinion.reason[:LONGEST_REASON]))
            why = reason("second_stops", language, self.model, words, said)
            stopped = Ruling(opinion.verdict, why, spans, lacking=local.lacking)
            return replace(stopped, second_reading="stopped")
        if self.distrusted:
            return replace(local, second_reading="distrusted")
        if passed:
            why = local.reason + reason("second_agrees", language, self.model)
            return replace(local, reason=why, basis="two_readers", second_reading="agreed")
        why = reason("comment" if item.is_comment else "second_clears", language, self.model, words)
        cleared = Ruling("supported", why, spans, basis="one_reader", lacking=local.lacking)
        return replace(cleared, second_reading="cleared")

    async def _read(self, batch: list[_Item], language: Language) -> dict[_Item, Opinion]:
        try:
            async with self._turns:
                return {} if self._failure else await self._ask(batch, language)
        except FactdeskError as error:
            if isinstance(error, PromptTooLong) and len(batch) > 1:
                half = len(batch) // 2
                first = await self._read(batch[:half], language)
                return first | await self._read(batch[half:], language)
            self._failure = error
            await self._chat.tell(f"{error}; the local reader's verdicts stand")
            return {}

    async def _ask(self, batch: list[_Item], language: Language) -> dict[_Item, Opinion]:
        # Seeded by the batch, so that a step that is done again sends the same request.
        chance = random.Random(digest_of([item.sentence for item in batch]))
        models = chance.sample(batch, math.ceil(len(batch) / SENTENCES_FOR_A_PLANT))
        plants = [
            _Item(planted([s.quote for s in m.passages], chance), m.passages, m.is_comment)
            for m in models
        ]
        mixed = chance.sample([*batch, *plants], len(batch) + len(plants))
        named = {f"S{number}": item for number, item in enumerate(mixed, 1)}
        prompt = Prompt(
            prompts.fill("check", language=prompts.LANGUAGE_NAMES[language]),
            _material(named),
        )

        def read(reply: str, last: bool) -> dict[_Item, Opinion]:
            given = [(named[o.id], o) for o in parse(reply, Opinions).verdicts if o.id in named]
            if any(item in plants and o.verdict == "supported" for item, o in given):
                self.distrusted = True
            if not dict(given).keys() >= set(plants):
                raise BadReply("it lacks the verdict on a sentence")
            borne = {item: opinion for item, opinion in given if item.bears(opinion)}
            lost = [id_ for id_, item in named.items() if item not in borne and item not in plants]
            if 2 * len(lost) > len(batch) and not last:
                raise BadReply(f"the words for {', '.join(lost)} are missing or not copied exactly")
            return borne

        borne = await self._chat.ask(lambda _room: prompt, read, strict_schema(Opinions))
        # A few slips in a long reply are asked about alone.
        rest = [item for item in batch if item not in borne]
        return borne | await self._ask(rest, language) if 0 < 2 * len(rest) <= len(batch) else borne
