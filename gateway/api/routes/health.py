"""Whether the server is there, and whether it can take work."""

from litestar import get
from litestar.di import NamedDependency

from factdesk.agents.runtime.stack import ActorHealth, Stack
from factdesk.contracts.errors import Forbidden, TryLater
from factdesk.contracts.people import User
from factdesk.contracts.values import Value


class StackStatus(Value, frozen=True):
    bus: bool
    actors: list[ActorHealth]


@get("/healthz", summary="The process answers")
async def healthz() -> dict[str, str]:
    return {"status": "ok"}


@get("/readyz", summary="Every role can take work")
async def readyz(stack: NamedDependency[Stack]) -> dict[str, str]:
    if not await stack.is_ready():
        raise TryLater("not every role can take work", code="not_ready")
    return {"status": "ready"}


@get("/status", summary="The bus and each actor (admin)")
async def get_status(stack: NamedDependency[Stack], user: NamedDependency[User]) -> StackStatus:
    if user.role != "admin":
        raise Forbidden("only an admin may see this")
    return StackStatus(stack.bus_is_ready, await stack.actors())


OPEN_ROUTES = [healthz, readyz]
ROUTES = [get_status]
