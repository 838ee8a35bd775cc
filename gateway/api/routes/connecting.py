"""Routes that add and remove models and services, and that keep a library off remote models."""

from typing import Annotated

from litestar import delete, post, put
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody
from pydantic import StringConstraints

from factdesk.agents.sources.registry import AddableService
from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Body
from factdesk.gateway.services.added_connections import AddedConnections
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.local_only import set_local_only

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]

_WHOLE = "/models/{name:str}/whole-documents"
_LOCAL_ONLY = "/libraries/{library_id:str}/local-only"


class NewModel(Body):
    """No `key_variable`: it would let a caller send the server's environment anywhere."""

    name: Text
    url: Text
    model: Text
    key: Text = ""
    context_tokens: int = 32_000
    at_once: int = 6
    whole_documents: bool = False
    remote: bool | None = None
    input_price: float | None = None
    output_price: float | None = None


class NewService(Body):
    kind: AddableService
    url: Text = ""  # of a server that you run yourself
    key: Text = ""
    name: Text = ""  # of a knowledge base
    dataset_id: Text = ""  # in a form, a field named "dataset" would hide the form's own


@post("/models", summary="Add a language model; its key is never shown (admin)", status_code=204)
async def add_model(
    data: JSONBody[NewModel], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await AddedConnections(desk).add_model(user, data.name, data.model_dump(exclude={"name"}))


@delete("/models/{name:str}", summary="Remove a language model that was added here (admin)")
async def remove_model(
    name: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await AddedConnections(desk).remove(user, "model", name)


@put(_WHOLE, summary="Let a remote model read whole documents (admin)", status_code=204)
async def allow_whole_documents(
    name: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await AddedConnections(desk).allow_whole_documents(user, name, allowed=True)


@delete(_WHOLE, summary="Send a remote model selected passages only (admin)")
async def forbid_whole_documents(
    name: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await AddedConnections(desk).allow_whole_documents(user, name, allowed=False)


@post("/services", summary="Add a search service or a knowledge base (admin)", status_code=204)
async def add_service(
    data: JSONBody[NewService], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await AddedConnections(desk).add_service(user, **data.model_dump())


@delete("/services/{kind:str}", summary="Remove a search service that was added here (admin)")
async def remove_service(
    kind: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await AddedConnections(desk).remove(user, "service", kind)


@delete("/knowledge-bases/{name:str}", summary="Remove one that was added here (admin)")
async def remove_knowledge_base(
    name: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await AddedConnections(desk).remove(user, "knowledge_base", name)


@put(_LOCAL_ONLY, summary="Never send a library of yours to a remote model", status_code=204)
async def mark_local_only(
    library_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await set_local_only(desk.db, user, library_id, marked=True)


@delete(_LOCAL_ONLY, summary="Let a library of yours go to remote models again")
async def unmark_local_only(
    library_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await set_local_only(desk.db, user, library_id, marked=False)


ROUTES = [
    add_model,
    remove_model,
    allow_whole_documents,
    forbid_whole_documents,
    add_service,
    remove_service,
    remove_knowledge_base,
    mark_local_only,
    unmark_local_only,
]
