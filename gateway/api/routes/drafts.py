"""Routes that take somebody's own text: to audit it, or to start a record from it."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal

from litestar import Response, post
from litestar.datastructures import UploadFile
from litestar.di import NamedDependency
from litestar.enums import RequestEncodingType
from litestar.params import Body as Form
from litestar.params import FromPath, FromQuery

from factdesk.agents.models.client import Engine, Models
from factdesk.agents.readers.limits import MAX_FILE_BYTES, MEGABYTE
from factdesk.agents.runtime.stack import Stack
from factdesk.contracts.errors import TryLater
from factdesk.contracts.people import User
from factdesk.gateway.api.disconnects import stop_on_disconnect
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.api.shapes import typed
from factdesk.gateway.audit.draft import Audit, audit_draft
from factdesk.gateway.exports.formats import FORMATS
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.manuscripts import import_manuscript
from factdesk.gateway.services.second_reader import second_reader_for
from factdesk.store.records import Record

MAX_BODY_BYTES = MAX_FILE_BYTES + MEGABYTE


@dataclass
class DraftFile:
    file: UploadFile


Upload = Annotated[DraftFile, Form(media_type=RequestEncodingType.MULTI_PART)]


@post(
    "/libraries/{library_id:str}/check",
    summary="Audit a draft against this library, sentence by sentence",
    status_code=200,
    request_max_body_size=MAX_BODY_BYTES,
    middleware=[stop_on_disconnect],
    responses=typed(Audit),
    opt=answers_in("application/json", FORMATS["docx"].media_type),
)
async def check_draft(
    library_id: FromPath[str],
    data: Upload,
    desk: NamedDependency[Desk],
    stack: NamedDependency[Stack],
    user: NamedDependency[User],
    format: FromQuery[Literal["json", "docx"]] = "json",
) -> Response[Audit | bytes]:
    sources = await desk.libraries.current_sources(user, library_id)
    draft, second = await data.file.read(), await second_reader_for(desk, user, library_id)
    audit = await audit_draft(data.file.filename, draft, sources, Models(_engine(stack)), second)
    if format == "json":
        return Response(audit)
    from factdesk.gateway.audit.word_copy import word_copy  # slow to import

    copy = await asyncio.to_thread(word_copy, audit, draft)
    return Response(copy, media_type=FORMATS["docx"].media_type)


@post(
    "/libraries/{library_id:str}/manuscripts",
    summary="Start a record from a manuscript that rests on this library; its wording is kept",
    request_max_body_size=MAX_BODY_BYTES,
    middleware=[stop_on_disconnect],
)
async def create_from_manuscript(
    library_id: FromPath[str],
    data: Upload,
    desk: NamedDependency[Desk],
    stack: NamedDependency[Stack],
    user: NamedDependency[User],
) -> Record:
    name, text = data.file.filename, await data.file.read()
    return await import_manuscript(desk, _engine(stack), user, name, text, (library_id,))


def _engine(stack: Stack) -> Engine:
    if stack.engine is None:
        raise TryLater("the models are still starting", code="not_ready")
    return stack.engine


ROUTES = [check_draft, create_from_manuscript]
