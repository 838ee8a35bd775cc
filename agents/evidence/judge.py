"""A second opinion, from a language model, on what the local model is unsure of."""

import asyncio
from typing import Protocol

from pydantic import BaseModel, ValidationError

from factdesk.agents.llm import prompts
from factdesk.agents.llm.completions import Completion, Request
from factdesk.agents.llm.connection import LlmConnection
from factdesk.agents.llm.failures import BadReply, TransientError
from factdesk.agents.llm.replies import parse, strict_schema, without_thinking
from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
from factdesk.contracts.errors import BadInput
from factdesk.contracts.review import VerdictKind
from factdesk.contracts.values import Language, one_line

ATTEMPTS = 3
CALL_SECONDS = 60
LONGEST_WAIT_SECONDS = 10
LONGEST_REASON = 300


class Opinion(BaseModel):
    verdict: VerdictKind
    reason: str = ""


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    async def decide(self, claim: str, passage: str, language: Language) -> Opinion:
        """Raises a FactdeskError, with a message that is safe to show."""


def judge_from(settings: Settings) -> Judge | None:
    if not settings.judge_url:
        return None
    url, model, key = settings.judge_url, settings.judge_model, settings.judge_key
    try:
        return ChatJudge(Endpoint(url=url, model=model, key=key, seconds=CALL_SECONDS))
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"judge_{fault['loc'][0]}"
        raise BadInput(f"setting {name}: {fault['msg']}", code="bad_setting") from None


class ChatJudge:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.model
        self._line = LlmConnection(endpoint)

    async def decide(self, claim: str, passage: str, language: Language) -> Opinion:
        instructions = prompts.fill("judge", language=prompts.LANGUAGE_NAMES[language])
        question = prompts.material(passage=passage, claim=claim)
        for attempt in range(1, ATTEMPTS):
            try:
                return await self._ask(instructions, question)
            except TransientError as fault:
                wait = attempt / 2 if fault.wait is None else fault.wait
                await asyncio.sleep(min(wait, LONGEST_WAIT_SECONDS))
        return await self._ask(instructions, question)

    async def _ask(self, instructions: str, question: str) -> Opinion:
        received = Completion()
        said = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        limit = self._line.endpoint.reply_tokens
        await self._line.send(Request(said, limit, strict_schema(Opinion)), received)
        if received.finish == "length":
            raise BadReply("its reply was cut off", "cut_off")
        opinion = parse(without_thinking(received.text), Opinion)
        return Opinion(verdict=opinion.verdict, reason=one_line(opinion.reason)[:LONGEST_REASON])
