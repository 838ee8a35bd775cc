"""Whether each endpoint answers, for `factdesk doctor`."""

import asyncio
from dataclasses import dataclass

from factdesk.agents.llm.completions import Completion, Request
from factdesk.agents.llm.connection import LlmConnection
from factdesk.agents.settings.language_models import Endpoint, LanguageModelSettings
from factdesk.contracts.errors import FactdeskError

PROBE_SECONDS = 20
PROBE_TOKENS = 16


@dataclass(frozen=True)
class Health:
    name: str
    model: str
    url: str
    problem: str  # empty if it answers; never holds the key


async def check_endpoints(
    settings: LanguageModelSettings, seconds: float = PROBE_SECONDS
) -> list[Health]:
    """Asks each for a few tokens: a list of models proves neither the key nor the name."""
    probes = (_probe(name, endpoint, seconds) for name, endpoint in settings.endpoints.items())
    return list(await asyncio.gather(*probes))


async def _probe(name: str, endpoint: Endpoint, seconds: float) -> Health:
    request = Request([{"role": "user", "content": "Say OK."}], PROBE_TOKENS)
    connection = LlmConnection(endpoint.model_copy(update={"seconds": seconds}))
    try:
        await connection.send(request, Completion())
    except FactdeskError as error:
        return Health(name, endpoint.model, endpoint.url, str(error))
    return Health(name, endpoint.model, endpoint.url, "")
