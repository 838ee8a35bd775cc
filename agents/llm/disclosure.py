"""What may go to a remote model. `Chat` asks before every send, whoever the caller is."""

from factdesk.agents.llm.failures import Withheld
from factdesk.agents.ports import Caller
from factdesk.agents.settings.language_models import Endpoint


async def check_disclosure(endpoint: Endpoint, caller: Caller, *, whole: bool) -> None:
    """Raises Withheld. `whole` is for documents, rather than passages chosen for a question."""
    if whole and not endpoint.reads_whole_documents:
        raise Withheld(f"{endpoint.model} is remote, and may not read whole documents")
    if endpoint.is_remote and await caller.reads_local_only():
        raise Withheld(f"{endpoint.model} is remote, and a library here is never sent to one")
