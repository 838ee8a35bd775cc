"""The second reader for a draft that is checked outside any run."""

from factdesk.agents.evidence.second_reader import SecondReader, SecondReaders
from factdesk.agents.settings.language_models import NO_MODEL
from factdesk.contracts.errors import Forbidden
from factdesk.contracts.people import User
from factdesk.gateway.services import errands
from factdesk.gateway.services.desk import Desk
from factdesk.store.local_only import Reads


async def second_reader_for(desk: Desk, user: User, library_id: str) -> SecondReader | None:
    """The user pays for it. One who may not use the model gets the local reader alone."""
    settings, chosen = desk.settings, None
    if endpoint := settings.endpoint_for("checker"):
        name = next(name for name, each in settings.research_endpoints.items() if each == endpoint)
        try:
            async with desk.db.read() as connection:
                await errands.check_quota(connection, user.id, name)
        except Forbidden:
            chosen = NO_MODEL
    errand = errands.Errand(desk.db, user.id, Reads((library_id,)), settings.token_budget)
    return SecondReaders(settings).reader(chosen, errand)
