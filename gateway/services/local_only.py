"""Marking a library as never sent to a remote model, and the model that its runs then get."""

from collections.abc import Collection
from typing import get_args

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import NO_MODEL, ModelRole
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.people import User
from factdesk.store import allowances, libraries, local_only
from factdesk.store.database import Database
from factdesk.store.local_only import Reads


async def set_local_only(db: Database, user: User, library_id: str, *, marked: bool) -> None:
    async with db.write() as connection:
        await libraries.check_open(connection, user.id, library_id)
        await local_only.mark(connection, library_id, local_only=marked)


async def model_instead(
    connection: AsyncConnection,
    settings: Settings,
    user_id: str,
    chosen: str | None,
    reads: Reads,
) -> tuple[str | None, Collection[Shortfall]]:
    """A local model that the user may use, or quote mode, where `Chat` would refuse `chosen`."""
    offered = settings.research_endpoints
    if chosen and chosen not in offered:
        return chosen, ()
    used = (settings.endpoint_for(role, chosen) for role in get_args(ModelRole))
    is_remote = any(endpoint and endpoint.is_remote for endpoint in used)
    if not is_remote or not (names := await local_only.among(connection, reads)):
        return chosen, ()
    told = [Shortfall("local_only", name) for name in names]
    for name, endpoint in offered.items():
        if not endpoint.is_remote and await allowances.may_use(connection, user_id, name):
            return name, told
    return NO_MODEL, told
