"""Routes for libraries, their documents, and source snapshots."""

from dataclasses import dataclass
from typing import Annotated

from litestar import delete, get, patch, post, put
from litestar.datastructures import UploadFile
from litestar.di import NamedDependency
from litestar.enums import RequestEncodingType
from litestar.params import Body as Form
from litestar.params import FromPath, JSONBody

from factdesk.contracts.documents import About, Block, GuideField, Span
from factdesk.contracts.people import User
from factdesk.contracts.policy import SourcePolicy
from factdesk.contracts.sources import Grade, SourceCard
from factdesk.contracts.values import Value
from factdesk.gateway.api.shapes import Body, Page
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.ingest import Offer, Outcome
from factdesk.gateway.services.libraries import Library

MAX_UPLOAD_BYTES = 1024**3
MAX_UPLOAD_FILES = 10_000
_SHARED = "/libraries/{library_id:str}/groups/{group:str}"


class NewLibrary(Body):
    name: str


class NewPolicy(Body):
    policy: SourcePolicy


@dataclass
class Upload:
    file: list[UploadFile]


class SourceView(Value, frozen=True):
    id: str
    name: str
    version: int
    digest: str
    accessed: str
    url: str | None
    grade: Grade
    about: About
    policy: SourcePolicy
    text: str
    blocks: tuple[Block, ...]
    guide: dict[GuideField, tuple[Span, ...]] | None


@post("/libraries", summary="Make a library")
async def create_library(
    data: JSONBody[NewLibrary], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Library:
    return await desk.libraries.create(user, data.name)


@get("/libraries", summary="List your libraries, and those shared with your groups")
async def list_libraries(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Page[Library]:
    return Page(await desk.libraries.all(user))


@get("/libraries/{library_id:str}", summary="A library, and how much of it awaits indexing")
async def get_library(
    library_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Library:
    return await desk.libraries.get(user, library_id)


@patch("/libraries/{library_id:str}", summary="Rename a library of yours")
async def change_library(
    library_id: FromPath[str],
    data: JSONBody[NewLibrary],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Library:
    return await desk.libraries.rename(user, library_id, data.name)


@delete(
    "/libraries/{library_id:str}",
    summary="Delete a library of yours; reports that cite its documents keep their snapshots",
)
async def delete_library(
    library_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await desk.libraries.delete(user, library_id)


@post(
    "/libraries/{library_id:str}/documents",
    summary="Upload files; each is searchable on return, and a bad one fails alone",
    request_max_body_size=MAX_UPLOAD_BYTES,
)
async def upload_documents(
    library_id: FromPath[str],
    data: Annotated[
        Upload,
        Form(media_type=RequestEncodingType.MULTI_PART, multipart_form_part_limit=MAX_UPLOAD_FILES),
    ],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Page[Outcome]:
    offers = [Offer(file.filename.replace("\\", "/"), file.read) for file in data.file]
    return Page(await desk.ingest.upload(user, library_id, offers))


@get("/libraries/{library_id:str}/documents", summary="Each document's newest version or error")
async def list_documents(
    library_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[Outcome]:
    return Page([Outcome.of(entry) for entry in await desk.libraries.documents(user, library_id)])


@delete(
    "/libraries/{library_id:str}/documents/{document_id:str}",
    summary="Withdraw a document from search; reports that cite it keep its snapshot",
)
async def withdraw_document(
    library_id: FromPath[str],
    document_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> None:
    await desk.libraries.withdraw(user, library_id, document_id)


@put(_SHARED, summary="Let a group's members search and read a library of yours")
async def share_library(
    library_id: FromPath[str],
    group: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Library:
    return await desk.libraries.share(user, library_id, group)


@delete(_SHARED, summary="Stop sharing a library with a group")
async def unshare_library(
    library_id: FromPath[str],
    group: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> None:
    await desk.libraries.unshare(user, library_id, group)


@get("/sources/{source_id:str}", summary="The snapshot that citations index into")
async def get_source(
    source_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> SourceView:
    source = await desk.libraries.source(user, source_id)
    card, document = source.card, source.document
    return SourceView(
        id=card.id,
        name=card.name,
        version=card.version,
        digest=card.digest,
        accessed=card.accessed,
        url=card.url,
        grade=card.grade,
        about=card.about,
        policy=card.policy,
        text=document.text,
        blocks=document.blocks,
        guide=document.guide,
    )


@put("/sources/{source_id:str}/policy", summary="Set a source's allowed use, as a new version")
async def set_policy(
    source_id: FromPath[str],
    data: JSONBody[NewPolicy],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> SourceCard:
    return await desk.libraries.set_policy(user, source_id, data.policy)


ROUTES = [
    create_library,
    list_libraries,
    get_library,
    change_library,
    delete_library,
    upload_documents,
    list_documents,
    withdraw_document,
    share_library,
    unshare_library,
    get_source,
    set_policy,
]
