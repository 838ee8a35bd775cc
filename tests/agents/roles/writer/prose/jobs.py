"""A job that keeps its events and its budget in memory."""

from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.settings import Settings
from tests.agents.roles.writer.prose.endpoint import KEY


class MemoryJob:
    run_id = work_id = "test"

    def __init__(self, tokens=400_000):
        self.budget, self.tokens, self.calls, self.events = self, tokens, [], []

    async def left(self, meter):
        return self.tokens

    async def begin_call(self, call, tokens):
        if tokens > self.tokens:
            return None
        self.tokens -= tokens
        self.calls.append(call)
        return len(self.calls) - 1

    async def end_call(self, call_id, call, reserved):
        self.calls[call_id] = call
        self.tokens += reserved - call.prompt_tokens - call.completion_tokens

    async def tell(self, *events):
        self.events += events

    async def reads_local_only(self):
        return False

    async def next_attempt(self, section_id):
        return 1 + max((getattr(event, "attempt", 0) for event in self.events), default=0)


def chat_with(server, job=None, **endpoint):
    listed = {"one": {"url": server.url, "model": "stand-in", "key": KEY} | endpoint}
    return LlmRouter(Settings(llms=listed), "writer").chat(None, job or MemoryJob())
