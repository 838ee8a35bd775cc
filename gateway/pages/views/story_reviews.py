"""Story reviews, plans and suggestions, activity and settings."""

from typing import Annotated

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, QueryParameter

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.story.graph import SuggestionState
from factdesk.contracts.story.reviews import (
    LIMIT_RANGES,
    LIVE_REVIEW,
    Review,
    ReviewStatus,
    StoryStatus,
)
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.story_names import choices_for, line_titles, newest_versions
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.story.plans import StoryPlans
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.gateway.services.story.suggestions import Suggestions

RECENT_REVIEWS = 20
FINDINGS_AT_A_GLANCE = 12


@get("/supervisor")
async def reviews(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    reviews = StoryReviews(desk)
    chosen = await reviews.get(user)
    if not chosen.enabled:
        return await turned_off(viewer, desk, user, chosen, "reviews")
    recent, _ = await reviews.activity(user, limit=RECENT_REVIEWS)
    unfinished = [each for each in recent[1:] if each.status in (*LIVE_REVIEW, "paused")]
    last_id = chosen.last_result_id
    findings, _ = (
        await reviews.findings(user, last_id, FINDINGS_AT_A_GLANCE) if last_id else ([], None)
    )
    return viewer.render(
        "story/reviews.html",
        chosen=chosen,
        reviews=recent[:1] + unfinished,
        live=_any_live(recent),
        last=await reviews.review(user, last_id) if last_id else None,
        findings=findings,
        lines=await line_titles(desk, user, (each.story_line_id for each in findings)),
        suggested=bool((await Suggestions(desk).page(user, "open", limit=1))[0]),
        plans=await _plan_names(desk, user),
        choices=await choices_for(desk, user, chosen.scope),
    )


@get("/supervisor/reviews/{review_id:str}")
async def review(
    review_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    read: FromQuery[bool] = False,
    cursor: FromQuery[str | None] = None,
) -> Html:
    """What it found, or with `read` what it read."""
    reviews = StoryReviews(desk)
    found, chosen = await reviews.review(user, review_id), await reviews.get(user)
    listing = reviews.sources if read else reviews.findings
    items, more = await listing(user, review_id, 50, cursor) if chosen.enabled else ([], None)
    return viewer.render(
        "story/review.html",
        chosen=chosen,
        review=found,
        live=_any_live([found]),
        read=read,
        items=items,
        lines=await line_titles(desk, user, (each.story_line_id for each in items)),
        cursor=cursor,
        next_cursor=more,
        plans=await _plan_names(desk, user),
        choices=await choices_for(desk, user, found.scope),
    )


@get("/supervisor/plans")
async def plans(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    shown: Annotated[SuggestionState, QueryParameter(name="state")] = "open",
    cursor: FromQuery[str | None] = None,
) -> Html:
    chosen = await StoryReviews(desk).get(user)
    suggestions, more = (
        await Suggestions(desk).page(user, shown, limit=20, cursor=cursor)
        if chosen.enabled
        else ([], None)
    )
    return viewer.render(
        "story/plans.html",
        chosen=chosen,
        plans=await StoryPlans(desk).all(user),
        shown=shown,
        suggestions=suggestions,
        lines=await line_titles(desk, user, (each.story_line_id for each in suggestions)),
        records=await newest_versions(desk, user, mine=True) if suggestions else [],
        cursor=cursor,
        next_cursor=more,
    )


@get("/supervisor/plans/{plan_id:str}")
async def plan(
    plan_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    found = next((each for each in await StoryPlans(desk).all(user) if each.id == plan_id), None)
    if found is None and plan_id != "new":
        raise NotFound(f"there is no plan {plan_id}")
    chosen = await StoryReviews(desk).get(user)
    return viewer.render(
        "story/plan.html",
        chosen=chosen,
        plan=found,
        choices=await choices_for(desk, user, (found or chosen).scope),
    )


@get("/supervisor/activity")
async def activity(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    plan_id: FromQuery[str | None] = None,
    status: FromQuery[ReviewStatus | None] = None,
    cursor: FromQuery[str | None] = None,
) -> Html:
    reviews = StoryReviews(desk)
    rows, more = await reviews.activity(user, plan_id, status, cursor=cursor)
    return viewer.render(
        "story/activity.html",
        chosen=await reviews.get(user),
        reviews=rows,
        live=_any_live(rows),
        plans=await _plan_names(desk, user),
        plan_id=plan_id,
        status=status,
        cursor=cursor,
        next_cursor=more,
    )


@get("/supervisor/settings")
async def settings(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    chosen = await StoryReviews(desk).get(user)
    return viewer.render(
        "story/settings.html",
        chosen=chosen,
        choices=await choices_for(desk, user, chosen.scope),
        ranges=LIMIT_RANGES,
    )


async def turned_off(
    viewer: Viewer, desk: Desk, user: User, chosen: StoryStatus, view: str
) -> Html:
    choices = await choices_for(desk, user, chosen.scope)
    return viewer.render("story/off.html", chosen=chosen, choices=choices, view=view)


async def _plan_names(desk: Desk, user: User) -> dict[str, str]:
    return {each.id: each.name for each in await StoryPlans(desk).all(user)}


def _any_live(reviews: list[Review]) -> bool:
    return any(each.status in LIVE_REVIEW for each in reviews)


PAGES = [reviews, review, plans, plan, activity, settings]
