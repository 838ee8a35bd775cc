"""The list of records."""

from typing import Literal, get_args

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromQuery

from factdesk.contracts.gate import ReviewState
from factdesk.contracts.people import User
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import Mode
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.listing import Listing, colleagues_of, end_of, start_of, words_of
from factdesk.gateway.services.records import is_deletable
from factdesk.gateway.services.templates import Templates
from factdesk.store.listing import Filters, Sort

CARDS = 24
STATUSES: tuple[RecordStatus, ...] = get_args(RecordStatus)
REVIEW_STATES: tuple[ReviewState, ...] = get_args(ReviewState)

Standing = Literal[RecordStatus, ReviewState]  # one menu offers both


@get("/research")
async def research(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    q: FromQuery[str] = "",
    status: FromQuery[Standing | None] = None,
    template: FromQuery[str | None] = None,
    mode: FromQuery[Mode | None] = None,
    since: FromQuery[str] = "",
    until: FromQuery[str] = "",
    mine: FromQuery[bool] = False,
    archived: FromQuery[bool] = False,
    sort: FromQuery[Sort] = "-created",
    cursor: FromQuery[str | None] = None,
) -> Html:
    filters = Filters(
        words=words_of(q),
        statuses=tuple(each for each in STATUSES if each == status),
        review_states=tuple(each for each in REVIEW_STATES if each == status),
        mode=mode,
        template=template,
        archived=archived,
        mine=mine,
        created_from=start_of(since, viewer.zone),
        created_before=end_of(until, viewer.zone),
    )
    listing = Listing(desk.db)
    records, next_cursor = await listing.page(user, CARDS, cursor, filters, sort)
    any_at_all = records or (await listing.page(user, 1, None, Filters(archived=None)))[0]
    return viewer.render(
        "desk/research.html" if any_at_all else "desk/first_report.html",
        records=records,
        has_model=bool(desk.settings.research_endpoints),
        colleagues=await colleagues_of(desk.db, user, records),
        cursor=cursor,
        next_cursor=next_cursor,
        asked={"q": q, "status": status, "since": since, "until": until, "sort": sort},
        filters=filters,
        filtered=filters != Filters(archived=archived),
        statuses=STATUSES,
        review_states=REVIEW_STATES,
        sorts=get_args(Sort),
        templates=[each.name for each in await Templates(desk.db).all(user)],
        is_deletable=is_deletable,
    )


PAGES = [research]
