"""Routes that take a record away whole, and bring one in."""

from dataclasses import dataclass
from typing import Annotated, Any

from litestar import Response, get, post
from litestar.datastructures import UploadFile
from litestar.enums import RequestEncodingType
from litestar.params import Body as Form

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Page
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.transfers import Transfers
from factdesk.gateway.transfer.format import MAX_PACK_BYTES
from factdesk.store.records import Record

FORM_BYTES = 2**16  # around the file


@dataclass
class PackUpload:
    file: UploadFile


def _zip(data: bytes, name: str) -> Response[bytes]:
    disposition = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
    return Response(data, media_type="application/zip", headers=disposition)


@get("/records/{record_id:str}/pack", summary="The whole record as a zip file, to move it")
async def pack_record(record_id: str, desk: Desk, user: User) -> Response[bytes]:
    return _zip(await Transfers(desk.db, desk.runs).pack(user, record_id), f"{record_id}-pack")


@post(
    "/imports",
    summary="Make a record of yours from a pack; `latest_run` checks its report afresh",
    request_max_body_size=MAX_PACK_BYTES + FORM_BYTES,
)
async def unpack_record(
    data: Annotated[PackUpload, Form(media_type=RequestEncodingType.MULTI_PART)],
    desk: Desk,
    user: User,
) -> Record:
    return await Transfers(desk.db, desk.runs).unpack(user, await data.file.read())


@get(
    "/records/{record_id:str}/origin",
    summary="An imported record's history, as its pack tells it; nothing in it was checked here",
)
async def get_origin(record_id: str, desk: Desk, user: User) -> Page[dict[str, Any]]:
    return Page(await Transfers(desk.db, desk.runs).history(user, record_id))


@get("/records/{record_id:str}/origin/pack", summary="The pack that it came in, byte for byte")
async def get_origin_pack(record_id: str, desk: Desk, user: User) -> Response[bytes]:
    return _zip(await Transfers(desk.db, desk.runs).origin(user, record_id), f"{record_id}-origin")


@get(
    "/records/{record_id:str}/origin/packages/{digest:str}",
    summary="The content of a package version in that history, byte for byte",
)
async def get_origin_package(
    record_id: str, digest: str, desk: Desk, user: User
) -> Response[bytes]:
    content = await Transfers(desk.db, desk.runs).earlier_content(user, record_id, digest)
    return Response(content, media_type="application/json")


ROUTES = [pack_record, unpack_record, get_origin, get_origin_pack, get_origin_package]
