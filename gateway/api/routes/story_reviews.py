"""Story reviews, with their settings, plans and suggestions. The routes lie under /supervisor."""

from datetime import datetime
from typing import Annotated

from litestar import delete, get, patch, post, put
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from factdesk.contracts.people import User
from factdesk.contracts.story.graph import (
    Feedback,
    StoryItem,
    StorySource,
    Suggestion,
    SuggestionState,
)
from factdesk.contracts.story.reviews import (
    HeartbeatPlan,
    Limits,
    Period,
    Review,
    ReviewStatus,
    Scope,
    StoryStatus,
)
from factdesk.gateway.api.shapes import Body, Page, PageSize
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.story.plans import StoryPlans
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.gateway.services.story.suggestions import Suggestions
from factdesk.store.conversations import Message


class StoryChange(Body):
    """What is left out stays as it is."""

    enabled: bool | None = None
    scope: Scope | None = None
    period: Period | None = None
    limits: Limits | None = None
    use_model: bool | None = None


class NewReview(Body):
    """Without a scope or a period, the Supervisor's own."""

    scope: Scope | None = None
    period: Period | None = None
    reread: bool = False
    suggest: bool = True


class PlanChange(Body):
    """What is left out stays as it is. A new plan is daily, on the Supervisor's own scope."""

    name: str | None = None
    scope: Scope | None = None
    period: Period | None = None
    interval_minutes: int | None = None
    suggest: bool | None = None
    paused: bool | None = None
    next_at: datetime | None = None


class FeedbackToSend(Body):
    id: str  # of a suggestion, or of an item of the story graph


@get("/supervisor", summary="Whether the Supervisor is on, and its settings")
async def get_supervisor(desk: NamedDependency[Desk], user: NamedDependency[User]) -> StoryStatus:
    return await StoryReviews(desk).get(user)


@put("/supervisor", summary="Turn the Supervisor on or off, or change its settings")
async def set_supervisor(
    data: JSONBody[StoryChange], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> StoryStatus:
    return await StoryReviews(desk).change(user, **dict(data))


@post("/supervisor/reviews", summary="Review what is new, or re-read a period", status_code=202)
async def start_review(
    data: JSONBody[NewReview],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Review:
    return await StoryReviews(desk).start(user, **dict(data))


@get("/supervisor/reviews", summary="The activity log: one row a trigger, newest first")
async def list_reviews(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    plan_id: FromQuery[str | None] = None,
    status: FromQuery[ReviewStatus | None] = None,
    limit: PageSize = 50,
    cursor: FromQuery[str | None] = None,
) -> Page[Review]:
    return Page(*await StoryReviews(desk).activity(user, plan_id, status, limit, cursor))


@get("/supervisor/reviews/{review_id:str}", summary="How a review stands")
async def get_review(
    review_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Review:
    return await StoryReviews(desk).review(user, review_id)


@get("/supervisor/reviews/{review_id:str}/findings", summary="The events and summaries it found")
async def review_findings(
    review_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    limit: PageSize = 50,
    cursor: FromQuery[str | None] = None,
) -> Page[StoryItem]:
    return Page(*await StoryReviews(desk).findings(user, review_id, limit, cursor))


@get("/supervisor/reviews/{review_id:str}/sources", summary="What it read, and what has gone since")
async def review_sources(
    review_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    limit: PageSize = 50,
    cursor: FromQuery[str | None] = None,
) -> Page[StorySource]:
    return Page(*await StoryReviews(desk).sources(user, review_id, limit, cursor))


@post("/supervisor/reviews/{review_id:str}/pause", summary="Pause a review", status_code=200)
async def pause_review(
    review_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Review:
    return await StoryReviews(desk).pause(user, review_id)


@post(
    "/supervisor/reviews/{review_id:str}/resume",
    summary="Go on with a paused or failed review",
    status_code=200,
)
async def resume_review(
    review_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Review:
    return await StoryReviews(desk).resume(user, review_id)


@post("/supervisor/reviews/{review_id:str}/cancel", summary="Cancel a review", status_code=200)
async def cancel_review(
    review_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Review:
    return await StoryReviews(desk).cancel(user, review_id)


@get("/supervisor/plans", summary="Your heartbeat plans")
async def list_heartbeat_plans(
    desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[HeartbeatPlan]:
    return Page(await StoryPlans(desk).all(user))


@post("/supervisor/plans", summary="Have reviews start by themselves")
async def add_heartbeat_plan(
    data: JSONBody[PlanChange], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> HeartbeatPlan:
    return await StoryPlans(desk).save(user, None, **dict(data))


@patch("/supervisor/plans/{plan_id:str}", summary="Change, pause or resume a plan")
async def change_heartbeat_plan(
    plan_id: FromPath[str],
    data: JSONBody[PlanChange],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> HeartbeatPlan:
    return await StoryPlans(desk).save(user, plan_id, **dict(data))


@delete("/supervisor/plans/{plan_id:str}", summary="Delete a plan; its reviews stay in the log")
async def delete_heartbeat_plan(
    plan_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await StoryPlans(desk).remove(user, plan_id)


@get("/supervisor/suggestions", summary="Suggestions with their grounds, newest first")
async def list_suggestions(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    status: Annotated[SuggestionState | None, QueryParameter(name="state")] = None,
    review_id: FromQuery[str | None] = None,
    limit: PageSize = 50,
    cursor: FromQuery[str | None] = None,
) -> Page[Suggestion]:
    return Page(*await Suggestions(desk).page(user, status, review_id, limit, cursor))


@post(
    "/supervisor/suggestions/{suggestion_id:str}/accept",
    summary="Accept a suggestion; this decides nothing about a report",
    status_code=200,
)
async def accept_suggestion(
    suggestion_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Suggestion:
    return await Suggestions(desk).answer(user, suggestion_id, "accepted")


@post(
    "/supervisor/suggestions/{suggestion_id:str}/dismiss",
    summary="Dismiss a suggestion for good",
    status_code=200,
)
async def dismiss_suggestion(
    suggestion_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Suggestion:
    return await Suggestions(desk).answer(user, suggestion_id, "dismissed")


@get("/records/{record_id:str}/feedback", summary="What the Supervisor has to say of a record")
async def record_feedback(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Feedback:
    return await Suggestions(desk).feedback(user, record_id)


@post("/records/{record_id:str}/feedback", summary="Send feedback into the record's conversation")
async def send_feedback(
    record_id: FromPath[str],
    data: JSONBody[FeedbackToSend],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Message:
    return await Suggestions(desk).send(user, record_id, data.id)


ROUTES = [
    get_supervisor,
    set_supervisor,
    start_review,
    list_reviews,
    get_review,
    review_findings,
    review_sources,
    pause_review,
    resume_review,
    cancel_review,
    list_heartbeat_plans,
    add_heartbeat_plan,
    change_heartbeat_plan,
    delete_heartbeat_plan,
    list_suggestions,
    accept_suggestion,
    dismiss_suggestion,
    record_feedback,
    send_feedback,
]
