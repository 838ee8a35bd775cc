"""The second reader for a draft that is checked outside any run."""

from factdesk.agents.evidence.second_reader import SecondReader, SecondReaders
from factdesk.agents.llm.budget import UserCaller, name_of
from factdesk.agents.settings.language_models import NO_MODEL
from factdesk.contracts.errors import Forbidden
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.store.local_only import Reads


async def second_reader_for(
    desk: Desk, user: User, library_id: str | None = None
) -> SecondReader | None:
    """The user pays for it. One who may not use the model gets the local reader alone."""
    settings, chosen = desk.settings, None
    reads = Reads((library_id,) if library_id else ())
    caller = UserCaller(desk.db, user.id, reads, settings.token_budget)
    if endpoint := settings.endpoint_for("checker"):
        try:
            await caller.require_allowance(name_of(endpoint, settings))
        except Forbidden:
            chosen = NO_MODEL
    return SecondReaders(settings).reader(chosen, caller)
