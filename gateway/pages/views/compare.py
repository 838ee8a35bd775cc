"""Two versions of a report, side by side."""

from typing import Annotated, Any

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, QueryParameter

from factdesk.contracts.people import User
from factdesk.gateway.api.routes.reports import Version
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.report_reading import family_of, read
from factdesk.gateway.render.marks import differences
from factdesk.gateway.services.comparisons import Comparisons
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.record_history import RecordHistory

Against = Annotated[str | None, QueryParameter(pattern=r"^\w+(?:@[1-9][0-9]{0,8})?$")]


@get("/research/{record_id:str}/compare")
async def compare_page(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    against: Against = None,
    version: Version = None,
) -> Html:
    """`against` is a record of the same root, or `RECORD@N` for one of its package versions."""
    record = await desk.records.get(user, record_id)
    after = await read(desk, user, record, version)
    family = await family_of(desk, user, record)
    others = [each for each in family if each.id != record.id and each.package_version]
    others.sort(key=lambda each: (each.id != record.parent_record_id, -each.version_no))
    earlier = range(after.layout.report.version - 1, 0, -1)
    values: dict[str, Any] = {
        "record": record,
        "after": after.layout,
        "revision": after.layout.report.version,
        "others": others,
        "earlier": earlier,
    }
    against = against or next((each.id for each in others), None)
    if against is None and earlier:
        before = await RecordHistory(desk.db).version_before(user, after.dossier.package)
        against = f"{record.id}@{before}"
    if against is None:
        return viewer.render("report/compare.html", comparison=None, **values)
    other_id, _, number = against.partition("@")
    comparison = await Comparisons(desk.db).compare(
        user,
        record.id,
        version=after.layout.report.version,
        against=other_id,
        against_version=int(number) if number else None,
    )
    other = await desk.records.get(user, other_id)
    older, newer = other, record
    if (comparison.after.record_id, comparison.after.version) != (
        record.id,
        after.layout.report.version,
    ):
        older, newer = record, other
        values["after"] = (await read(desk, user, other, comparison.after.version)).layout
    return viewer.render(
        "report/compare.html",
        comparison=comparison,
        against=against,
        older=older,
        newer=newer,
        before=(await read(desk, user, older, comparison.before.version)).layout,
        differences=differences,
        **values,
    )


PAGES = [compare_page]
