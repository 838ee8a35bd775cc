"""What one process keeps for an endpoint between calls."""

import asyncio
import importlib

from factdesk.agents.llm.completions import Completion, Listener, Request
from factdesk.agents.llm.failures import RequestRefused
from factdesk.agents.llm.profiles import profile_of
from factdesk.agents.settings.language_models import Endpoint


class LlmConnection:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.profile = profile_of(endpoint)
        self.turns = asyncio.Semaphore(endpoint.at_once)

    async def send(
        self, request: Request, into: Completion, listener: Listener | None = None
    ) -> None:
        """Sends a plainer request after each refusal, and remembers the form that was taken."""
        # The SDK takes 30 MB, so an actor with no model never imports it; and in a thread, so
        # that leases are renewed meanwhile.
        await asyncio.to_thread(importlib.import_module, "factdesk.agents.llm.transport")
        from factdesk.agents.llm.transport import exchange

        profile = self.profile
        while True:
            into.turned_away, body = False, profile.body(self.endpoint, request)
            try:
                await exchange(self.endpoint, body, into, listener)
            except RequestRefused as refusal:
                plainer = profile.after(str(refusal))
                if plainer is None or plainer.body(self.endpoint, request) == body:
                    raise
                profile = plainer
            else:
                self.profile = profile
                return
