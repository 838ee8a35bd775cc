"""What roles call: a model that is retried, asked again, kept within its window, and paid for."""

import asyncio
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from factdesk.agents.llm import prompts
from factdesk.agents.llm.completions import Completion, Listener, Message, Request, Schema
from factdesk.agents.llm.connection import LlmConnection
from factdesk.agents.llm.disclosure import check_disclosure
from factdesk.agents.llm.failures import (
    BadReply,
    ModelFailed,
    PromptTooLong,
    RateLimited,
    TransientError,
)
from factdesk.agents.llm.replies import without_thinking
from factdesk.agents.ports import Caller
from factdesk.agents.settings.language_models import LanguageModelSettings, ModelRole
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.events import StatusEvent
from factdesk.contracts.usage import ModelCall

TRIES = 3  # replies asked for in one step
SENDS = 4  # of one request, while the server is busy
LIMITED_SENDS = 9  # while it limits our rate: the waits add up to more than a minute
SHRINKS = 4  # of a prompt that the server finds too long
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60
SMALLEST_REPLY = 256  # tokens; with less left in the budget, no call is made
MESSAGE_TOKENS = 8
SILENTLY_CUT = 0.4  # of our estimate: a prompt counted as less than this was not read whole

T = TypeVar("T")


def tokens_in(text: str) -> int:
    """An estimate on the high side for the common tokenizers."""
    narrow = len(text.encode("ascii", "ignore"))
    return math.ceil(narrow / 3.3) + len(text) - narrow


def _prompt_tokens(messages: list[Message], functions: Sequence[Schema] = ()) -> int:
    tools = tokens_in(prompts.quoted(functions)) if functions else 0
    return tools + sum(tokens_in(message["content"]) + MESSAGE_TOKENS for message in messages)


@dataclass(frozen=True)
class Prompt:
    instructions: str
    material: str  # JSON, so that nothing in it can pass for an instruction
    plainer: "Prompt | None" = None  # the last try, for a model that cannot write the JSON
    whole_documents: bool = False  # rather than passages selected for a question
    functions: tuple[Schema, ...] = ()  # tools, for a server that has tool calls

    @property
    def tokens(self) -> int:
        return _prompt_tokens(self.messages(), self.functions)

    def messages(self, problem: str = "") -> list[Message]:
        again = "\n\n" + prompts.fill("again", problem=problem) if problem else ""
        return [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": self.material + again},
        ]


def _room(window: int, reply_tokens: int) -> int:
    return window - min(reply_tokens, window // 3)


def _smaller(window: int, prompt: Prompt, told: int | None) -> int:
    if told and told < window:
        return told
    # The reply's allowance counts against the window too, so that gives way before the prompt.
    snug = prompt.tokens * 3 // 2 + 2
    return snug if snug < window * 0.9 else window * 3 // 5


class LlmRouter:
    """Gives a role its model for each piece of work."""

    def __init__(self, settings: LanguageModelSettings, role: ModelRole) -> None:
        self._settings, self._role = settings, role
        self._connections = [LlmConnection(each) for each in settings.research_endpoints.values()]

    def chat(self, chosen: str | None, caller: Caller) -> "Chat | None":
        """None in quote mode."""
        endpoint = self._settings.endpoint_for(self._role, chosen)
        found = next((each for each in self._connections if each.endpoint == endpoint), None)
        return Chat(found, self._role, caller) if found else None


class Chat:
    def __init__(self, connection: LlmConnection, role: str, caller: Caller) -> None:
        self._connection, self._endpoint = connection, connection.endpoint
        self._role, self._caller = role, caller

    @property
    def model(self) -> str:
        return self._endpoint.model

    @property
    def reads_whole_documents(self) -> bool:
        return self._endpoint.reads_whole_documents

    @property
    def room(self) -> int:
        """The tokens that a prompt may take."""
        return _room(self._endpoint.context_tokens, self._endpoint.reply_tokens)

    @property
    def reply_tokens(self) -> int:
        return self._endpoint.context_tokens - self.room

    async def ask(
        self,
        prompt_for: Callable[[int], Prompt],
        read: Callable[[str, bool], T],
        schema: Schema | None = None,
        listen: Callable[[], Listener] | None = None,
    ) -> T:
        """Raises ModelFailed once its tries are spent, and SetupNeeded at once.

        `prompt_for` gets the tokens that the prompt may take. `read` gets a reply and whether it is
        the last; it raises BadReply to have the model asked again. `listen` is called per send.
        """
        window, limit = self._endpoint.context_tokens, self._endpoint.reply_tokens
        problem, formless, tries, shrinks = "", False, 0, 0
        while True:
            room = _room(window, limit)
            prompt = prompt_for(room)
            if prompt.tokens > room:
                raise PromptTooLong(f"the prompt does not fit a window of {window:,} tokens")
            messages = prompt.messages(problem)
            if prompt.plainer and formless and tries == TRIES - 1:
                messages, schema = prompt.plainer.messages(), None
            allowed = min(
                limit, max(window - _prompt_tokens(messages, prompt.functions), SMALLEST_REPLY)
            )
            request = Request(messages, allowed, schema, prompt.whole_documents, prompt.functions)
            try:
                reply = await self._patiently(request, listen)
                tries += 1
                if reply.finish == "length":
                    limit *= 2
                    raise BadReply("it was cut off, so write less", "cut_off")
                if not (text := reply.calls_as_json() or without_thinking(reply.text)):
                    raise BadReply("it was empty")
                return read(text, tries == TRIES)
            except PromptTooLong as overflow:
                if (shrinks := shrinks + 1) > SHRINKS:
                    raise
                window = _smaller(window, prompt, overflow.window)
            except BadReply as bad:
                if tries == TRIES:
                    raise
                problem, formless = str(bad), bad.setback == "bad_reply"

    async def tell(self, news: str) -> None:
        await self._caller.tell(StatusEvent("running", f"{self._role} ({self.model}): {news}"))

    async def _patiently(
        self, request: Request, listen: Callable[[], Listener] | None
    ) -> Completion:
        sends = 0
        while True:
            try:
                async with self._connection.turns:
                    return await self._paid(request, listen() if listen else None)
            except TransientError as fault:
                sends += 2 if fault.setback == "slow" else 1  # each stall is a long wait
                backoff = FIRST_WAIT_SECONDS * 2 ** (sends - 1) * random.uniform(0.75, 1.25)
                wait = min(backoff, LONGEST_WAIT_SECONDS) if fault.wait is None else fault.wait
                most = LIMITED_SENDS if isinstance(fault, RateLimited) else SENDS
                if sends >= most or wait > LONGEST_WAIT_SECONDS:
                    raise
                await self.tell(f"{fault}; trying again")
                await asyncio.sleep(wait)

    async def _paid(self, request: Request, listener: Listener | None) -> Completion:
        await check_disclosure(self._endpoint, self._caller, whole=request.whole_documents)
        budget, limit = self._caller.budget, request.limit
        estimate = _prompt_tokens(request.messages, request.functions)
        affordable = await budget.left("tokens") - estimate
        call_id = None
        if affordable >= min(limit, SMALLEST_REPLY):
            limit = min(limit, affordable)
            noted = ModelCall(self._role, self.model, estimate, 0, self._endpoint.cost(estimate, 0))
            call_id = await budget.begin_call(noted, estimate + limit)
        if call_id is None:
            raise ModelFailed("budget", "the run's token budget is spent")
        received, ending = Completion(), "stopped"
        try:
            await self._connection.send(replace(request, limit=limit), received, listener)
            ending = "cut_off" if received.finish == "length" else "done"
        except FactdeskError as error:
            ending = error.setback if isinstance(error, ModelFailed) else "refused"
            raise
        finally:
            call = self._account(received, estimate, ending)
            await asyncio.shield(budget.end_call(call_id, call, estimate + limit))
        if call.prompt_tokens < SILENTLY_CUT * estimate:
            await self.tell(
                f"the server counted {call.prompt_tokens:,} tokens of a prompt of about "
                f"{estimate:,}; if it cuts long prompts, set context_tokens to its window"
            )
        return received

    def _account(self, received: Completion, estimate: int, ending: str) -> ModelCall:
        counted = received.usage
        prompt, completion = (
            estimate,
            tokens_in(received.text + received.thinking + received.calls_as_json()),
        )
        if received.turned_away:
            prompt = 0
        elif counted:
            prompt = max(counted.prompt_tokens or 0, 0) or prompt
            completion = max(counted.completion_tokens or 0, 0) or completion
        estimated = not received.turned_away and not (counted and counted.prompt_tokens)
        cost = self._endpoint.cost(prompt, completion)
        return ModelCall(self._role, self.model, prompt, completion, cost, estimated, ending)
