"""Routes that change a report: the author's edits, a held outline, reruns and a refresh."""

from litestar import get, patch, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from factdesk.contracts.editing import Edit
from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Body, Started
from factdesk.gateway.services.authoring import ApprovedSection, HeldOutline, Saved
from factdesk.gateway.services.desk import Desk
from factdesk.store.records import Record

_RECORD = "/records/{record_id:str}"
_SECTION = _RECORD + "/sections/{section_id:str}"


class Edits(Body):
    package_digest: str
    edits: tuple[Edit, ...]


class Approval(Body):
    sections: tuple[ApprovedSection, ...] | None = None


class Guidance(Body):
    guidance: str = ""


@patch(f"{_RECORD}/draft", summary="Save edits as a new version, and check them", status_code=202)
async def edit_draft(
    record_id: FromPath[str],
    data: JSONBody[Edits],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Saved:
    return await desk.authoring.edit(user, record_id, data.package_digest, data.edits)


@get(f"{_RECORD}/outline", summary="The outline that awaits approval, with its claims")
async def get_outline(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> HeldOutline:
    return await desk.authoring.held_outline(user, record_id)


@post(f"{_RECORD}/outline/approve", summary="Approve the outline and write", status_code=202)
async def approve_outline(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    data: JSONBody[Approval | None] = None,
) -> Started:
    sections = data.sections if data else None
    return Started(await desk.authoring.approve_outline(user, record_id, sections))


@post(f"{_SECTION}/rerun", summary="Search and write one section again", status_code=202)
async def rerun_section(
    record_id: FromPath[str],
    section_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    data: JSONBody[Guidance | None] = None,
) -> Started:
    guidance = data.guidance if data else ""
    return Started(await desk.reruns.section(user, record_id, section_id, guidance))


@post(f"{_SECTION}/task", summary="Make a new record that asks what this section is about")
async def section_to_task(
    record_id: FromPath[str],
    section_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Record:
    return await desk.records.from_section(user, record_id, section_id)


@post(f"{_RECORD}/refresh", summary="Redo what a changed source has made stale", status_code=202)
async def refresh_record(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Started:
    return Started(await desk.reruns.refresh(user, record_id))


ROUTES = [edit_draft, get_outline, approve_outline, rerun_section, section_to_task, refresh_record]
