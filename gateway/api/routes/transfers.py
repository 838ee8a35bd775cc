"""Routes that take a record away whole, and bring one in."""

from dataclasses import dataclass
from typing import Annotated, Any

from litestar import Response, get, post
from litestar.datastructures import UploadFile
from litestar.di import NamedDependency
from litestar.enums import RequestEncodingType
from litestar.params import Body as Form
from litestar.params import FromPath

from factdesk.contracts.people import User
from factdesk.gateway.api.downloads import download, file_stem
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.api.shapes import Page, typed
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.transfers import Transfers
from factdesk.gateway.transfer.format import MAX_PACK_BYTES
from factdesk.store.records import Record

ZIP = "application/zip"
FORM_BYTES = 2**16  # around the file


@dataclass
class PackUpload:
    file: UploadFile


async def _zip(desk: Desk, user: User, record_id: str, data: bytes, what: str) -> Response[bytes]:
    record = await desk.records.get(user, record_id)
    return download(data, f"{file_stem(record.title)}.{what}.zip", ZIP)


@get(
    "/records/{record_id:str}/pack",
    summary="The whole record as a zip file, to move it",
    opt=answers_in(ZIP),
)
async def pack_record(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Response[bytes]:
    pack = await Transfers(desk.db, desk.runs).pack(user, record_id)
    return await _zip(desk, user, record_id, pack, "pack")


@post(
    "/imports",
    summary="Make a record of yours from a pack; `latest_run` checks its report afresh",
    request_max_body_size=MAX_PACK_BYTES + FORM_BYTES,
)
async def unpack_record(
    data: Annotated[PackUpload, Form(media_type=RequestEncodingType.MULTI_PART)],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Record:
    return await Transfers(desk.db, desk.runs).unpack(user, await data.file.read())


@get(
    "/records/{record_id:str}/origin",
    summary="An imported record's history, as its pack tells it; nothing in it was checked here",
)
async def get_origin(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[dict[str, Any]]:
    return Page(await Transfers(desk.db, desk.runs).history(user, record_id))


@get(
    "/records/{record_id:str}/origin/pack",
    summary="The pack that it came in, byte for byte",
    opt=answers_in(ZIP),
)
async def get_origin_pack(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Response[bytes]:
    pack = await Transfers(desk.db, desk.runs).origin(user, record_id)
    return await _zip(desk, user, record_id, pack, "origin")


@get(
    "/records/{record_id:str}/origin/packages/{digest:str}",
    summary="The content of a package version in that history, byte for byte",
    responses=typed(dict[str, Any]),
)
async def get_origin_package(
    record_id: FromPath[str],
    digest: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Response[bytes]:
    content = await Transfers(desk.db, desk.runs).earlier_content(user, record_id, digest)
    return Response(content, media_type="application/json")


ROUTES = [pack_record, unpack_record, get_origin, get_origin_pack, get_origin_package]
