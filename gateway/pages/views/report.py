"""A record's page: its run while that lasts, then the report and all that stands behind it."""

from typing import Any, Literal, get_args

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery
from litestar.response import Redirect

from factdesk.contracts.claims import Claim
from factdesk.contracts.package import Content
from factdesk.contracts.people import User
from factdesk.gateway.api.routes.reports import Version
from factdesk.gateway.pages.viewer import HEADERS, Html, Viewer
from factdesk.gateway.pages.views.report_reading import Reading, family_of, read
from factdesk.gateway.render.layout import Layout
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.record_history import Progress, RecordHistory, Timeline
from factdesk.gateway.services.sharing import Sharing
from factdesk.store.records import Record

View = Literal["report", "evidence", "gaps", "plan", "timeline", "usage"]

BEFORE_A_RUN = ("draft", "clarifying", "planned")


@get("/research/{record_id:str}")
async def record_page(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    view: FromQuery[View] = "report",
    version: Version = None,
) -> Response[Any]:
    record = await desk.records.get(user, record_id)
    if record.package_version is None and record.status in BEFORE_A_RUN:
        return Redirect(f"/research/{record.id}/plan", status_code=303)
    values = await live_values(viewer, desk, user, record)
    values["family"] = await family_of(desk, user, record)
    if record.package_version is None:
        return viewer.render("report/waiting.html", **values)
    reading = await read(desk, user, record, version, with_figures=view == "report")
    return viewer.render(
        "report/page.html",
        view=view,
        views=get_args(View),
        reading=reading,
        layout=reading.layout,
        links=await Sharing(desk.db).links(user, record.id),
        readers=await Sharing(desk.db).readers(user, record.id),
        **values,
        **await _redoing(desk, user, reading, values["progress"]),
        **await _values_of(view, desk, user, record, reading),
    )


@get("/research/{record_id:str}/figures/{figure_id:str}")
async def figure(
    record_id: FromPath[str],
    figure_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    version: Version = None,
) -> Response[bytes]:
    found = await desk.figures.one(await desk.reports.dossier(user, record_id, version), figure_id)
    return Response(found.data, media_type=found.media_type, headers=HEADERS)


@get("/research/{record_id:str}/live")
async def live_panel(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    record = await desk.records.get(user, record_id)
    return viewer.render("report/live.html", **await live_values(viewer, desk, user, record))


@get("/research/{record_id:str}/conversation")
async def conversation(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    exchanges = await desk.conversation.history(user, record_id)
    return viewer.render(
        "report/conversation.html",
        record_id=record_id,
        exchanges=[(each, each.answer and Layout(each.answer)) for each in exchanges],
        waiting=any(each.status == "running" for each in exchanges),
    )


async def live_values(viewer: Viewer, desk: Desk, user: User, record: Record) -> dict[str, Any]:
    return {
        "record": record,
        "progress": await RecordHistory(desk.db).progress(user, record.id),
        "mine": record.owner_id == user.id or user.role == "admin",
    }


async def _redoing(
    desk: Desk, user: User, reading: Reading, progress: Progress | None
) -> dict[str, Any]:
    if not (progress and progress.kind in ("rerun", "refresh")):
        return {"redone": {}, "version_before": None}
    history, package = RecordHistory(desk.db), reading.dossier.package
    return {
        "redone": await history.rewritten_sections(user, package.content.identity.record_id),
        "version_before": await history.version_before(user, package),
    }


async def _values_of(
    view: View, desk: Desk, user: User, record: Record, reading: Reading
) -> dict[str, Any]:
    match view:
        case "evidence":
            stated = {
                id_: s for s in reading.layout.statements.sentences.values() for id_ in s.claim_ids
            }
            return {"ledger": _by_source(reading.content), "stated": stated}
        case "timeline":
            return {"moments": _moments(await RecordHistory(desk.db).timeline(user, record.id))}
        case "usage":
            runs = await desk.runs.of_record(user, record.id)
            return {"runs": [r for r in runs if r.kind not in ("plan", "check") or r.usage.calls]}
    return {}


def _by_source(content: Content) -> dict[str, list[Claim]]:
    claims: dict[str, list[Claim]] = {card.id: [] for card in content.inputs.sources}
    for claim in content.ledger:
        for source_id in {citation.source_id for citation in claim.citations}:
            claims[source_id].append(claim)
    return claims


def _moments(timeline: Timeline) -> list[tuple[str, Any]]:
    """Newest first; within a second, a cause counts as earlier than what it brings about.

    The check of an edit shows as the version that it makes.
    """
    moments: list[tuple[str, Any]] = [
        *(("decision", each) for each in timeline.decisions),
        *(("run", r) for r in timeline.runs if r.kind != "check" or r.status == "failed"),
        *(("version", each) for each in timeline.versions),
    ]
    return sorted(moments, key=lambda moment: moment[1].time)[::-1]


PAGES = [record_page, figure, live_panel, conversation]
