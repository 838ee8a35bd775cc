"""`factdesk supervisor`: story reviews and the story graph."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

import click

from factdesk.contracts.errors import NotFound
from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.contracts.story.graph import StoryItem
    from factdesk.contracts.story.reviews import Period, Review, Scope
    from factdesk.gateway.services.desk import Desk
    from factdesk.gateway.services.story.reviews import StoryReviews

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

SHOWN = 20  # of a review's findings

_DAY = click.DateTime(["%Y-%m-%d"])
_BASES = {
    "source_fact": "source",
    "inference": "inferred",
    "to_check": "to check",
    "confirmed": "confirmed",
}
review_argument = click.argument("review_id", metavar="REVIEW")


def _scoped(function: F) -> F:
    for option in (
        click.option("--until", type=_DAY, help="The period's last day."),
        click.option("--since", type=_DAY, help="The period's first day."),
        click.option("--days", type=int, help="Only the last so many days."),
        click.option("--all", "everything", is_flag=True, help="Everything, at any time."),
        click.option("--record", "records", multiple=True, help="A record's id; repeatable."),
        click.option("--library", "libraries", multiple=True, help="A library's id; repeatable."),
    ):
        function = option(function)
    return function


def _chosen(
    libraries: tuple[str, ...],
    records: tuple[str, ...],
    everything: bool,
    days: int | None,
    since: datetime | None,
    until: datetime | None,
) -> "tuple[Scope | None, Period | None]":
    """None where no option names it."""
    from factdesk.contracts.story.reviews import Period, Scope

    scope = Scope(libraries, records)
    period = Period(days, since.date() if since else None, until.date() if until else None)
    return (
        scope if everything or scope != Scope() else None,
        period if everything or period != Period() else None,
    )


def _with_reviews(work: "Callable[[StoryReviews, User], Awaitable[T]]") -> T:
    from factdesk.gateway.services.story.reviews import StoryReviews

    return at_desk(lambda desk, user: work(StoryReviews(desk), user))


@click.group("supervisor", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """What did we decide, why, and what has changed since? Alone, it shows the settings."""
    if context.invoked_subcommand is None:
        now = _with_reviews(lambda service, user: service.get(user))
        model = now.model if now.use_model else None
        click.echo(f"{'on' if now.enabled else 'off'}  {_extent(now.scope, now.period)}")
        click.echo(f"language model: {model or 'none, so rules alone'}")
        for name, value in vars(now.limits).items():
            click.echo(f"{name}: {value}")


@command.command("on")
@_scoped
@click.option("--model/--no-model", default=None, help="Whether reviews use a language model.")
@click.option("--timeout-seconds", type=int, help="For one batch at the model.")
@click.option("--concurrency", type=int, help="Batches at the model at once.")
@click.option("--page-size", type=int, help="Records and documents taken at a time.")
@click.option("--batch-characters", type=int, help="Text in one batch.")
@click.option("--reply-tokens", type=int, help="The longest reply of the model.")
def turn_on(model: bool | None, **options: Any) -> None:
    """Turn it on, or change its settings."""
    import dataclasses

    from factdesk.contracts.story.reviews import LIMIT_RANGES

    given = {name: value for name in LIMIT_RANGES if (value := options.pop(name)) is not None}
    scope, period = _chosen(**options)

    async def work(service: "StoryReviews", user: "User") -> str:
        limits = dataclasses.replace((await service.get(user)).limits, **given)
        now = await service.change(
            user, enabled=True, scope=scope, period=period, limits=limits, use_model=model
        )
        return _extent(now.scope, now.period)

    click.echo(f"On, for {_with_reviews(work)}. Next: factdesk supervisor review", err=True)


@command.command("off")
def turn_off() -> None:
    """Turn it off. Plans and history are kept."""
    _with_reviews(lambda service, user: service.change(user, enabled=False))
    click.echo("Off. Plans and history are kept.", err=True)


@command.command("review")
@_scoped
@click.option("--reread", is_flag=True, help="Read the period again, new or not.")
@click.option("--quiet", is_flag=True, help="Update the story graph, and suggest nothing.")
def review(reread: bool, quiet: bool, **options: Any) -> None:
    """Read what is new, and print the first findings, decisions first. Needs no server."""
    scope, period = _chosen(**options)
    _wait_for(
        lambda service, user: service.start(
            user, scope=scope, period=period, reread=reread, suggest=not quiet
        )
    )


@command.command("resume")
@review_argument
def resume(review_id: str) -> None:
    """Go on with a paused, failed or interrupted review."""

    async def again(service: "StoryReviews", user: "User") -> "Review":
        was = await service.review(user, review_id)
        live = was.status in ("queued", "running")
        return was if live else await service.resume(user, review_id)

    _wait_for(again)


@command.command("pause")
@review_argument
def pause(review_id: str) -> None:
    """Pause a review. Its finished batches are kept."""
    click.echo(_row(_with_reviews(lambda service, user: service.pause(user, review_id))))


@command.command("cancel")
@review_argument
def cancel(review_id: str) -> None:
    """Cancel a review. The last result is kept."""
    click.echo(_row(_with_reviews(lambda service, user: service.cancel(user, review_id))))


@command.command("log")
@click.option("--plan", "plan_id", help="Only this plan's reviews.")
@click.option("--limit", default=20, show_default=True)
def log(plan_id: str | None, limit: int) -> None:
    """List reviews, the newest first."""
    for each in _with_reviews(lambda service, user: service.activity(user, plan_id, None, limit))[
        0
    ]:
        click.echo(_row(each))


@command.command("search")
@click.argument("query", default="")
@click.option("--type", "types", multiple=True, help="Such as decision, change or story_line.")
@click.option("--since", help="An ISO date.")
@click.option("--until", help="An ISO date.")
@click.option("--limit", default=10, show_default=True)
def search(query: str, types: tuple[str, ...], since: str, until: str, limit: int) -> None:
    """Search the story graph. Without a query, the newest come first."""
    from factdesk.gateway.services.story.graph import StoryGraph

    found, more = at_desk(
        lambda desk, user: StoryGraph(desk).search(
            user, query, types=types, time_from=since, time_to=until, limit=limit
        )
    )
    for item in found:
        _print(item)
    if more or not found:
        click.echo("There is more; raise --limit." if more else "Nothing found.", err=True)


@command.command("show")
@click.argument("id_", metavar="ITEM_OR_RECORD")
@click.option("--timeline", is_flag=True, help="How it came about, not what holds now.")
def show(id_: str, timeline: bool) -> None:
    """Print the context of an item of the story graph, or of a record."""
    from factdesk.contracts.story.graph import MAX_CONTEXT_PAGE, Context
    from factdesk.gateway.services.story.graph import StoryGraph
    from factdesk.gateway.services.story.suggestions import Suggestions

    async def work(desk: "Desk", user: "User") -> Context:
        about = await Suggestions(desk).feedback(user, id_) if id_.startswith("rec_") else None
        if about and about.enabled and not about.story_line_id:
            raise NotFound("no review has read this record yet; run `factdesk supervisor review`")
        item_id = (about and about.story_line_id) or id_
        mode: Any = "timeline" if timeline else "current"
        return await StoryGraph(desk).context(user, item_id, mode, limit=MAX_CONTEXT_PAGE)

    context = at_desk(work)
    for item in dict.fromkeys((context.item, *context.items)):
        _print(item)
    seen = context.coverage
    click.echo(
        f"{len(context.items)} of {seen.items_total} items, from {seen.sources_read} sources; "
        f"{seen.sources_gone} gone, {seen.unread} not yet reviewed.",
        err=True,
    )


@command.command("suggestions")
@click.option("--accept", metavar="ID", help="Accept this one instead.")
@click.option("--dismiss", metavar="ID", help="Dismiss this one instead.")
def suggestions(accept: str | None, dismiss: str | None) -> None:
    """List the open suggestions."""
    from factdesk.gateway.services.story.paging import MAX_PAGE
    from factdesk.gateway.services.story.suggestions import Suggestions

    if accept:
        at_desk(lambda desk, user: Suggestions(desk).answer(user, accept, "accepted"))
    if dismiss:
        at_desk(lambda desk, user: Suggestions(desk).answer(user, dismiss, "dismissed"))
    if not (accept or dismiss):
        found, _ = at_desk(lambda desk, user: Suggestions(desk).page(user, "open", None, MAX_PAGE))
        for each in found:
            _entry(f"{each.id}  {each.kind}  {each.title}", each.text)


@command.command("plan")
@_scoped
@click.option("--id", "plan_id", help="Change this plan, instead of making one.")
@click.option("--name")
@click.option("--every", "minutes", type=int, metavar="MINUTES", help="At first, daily.")
@click.option("--suggest/--quiet", default=None, help="Quiet plans only update the story graph.")
@click.option("--pause/--resume", "paused", default=None)
def plan(
    plan_id: str | None,
    name: str | None,
    minutes: int | None,
    suggest: bool | None,
    paused: bool | None,
    **options: Any,
) -> None:
    """Have reviews start by themselves while `factdesk serve` runs."""
    from factdesk.gateway.services.story.plans import StoryPlans

    scope, period = _chosen(**options)
    given: dict[str, Any] = {"scope": scope, "period": period, "suggest": suggest, "paused": paused}
    saved = at_desk(
        lambda desk, user: StoryPlans(desk).save(
            user, plan_id, name=name, interval_minutes=minutes, **given
        )
    )
    click.echo(saved.id)
    click.echo("It is paused." if saved.paused else f"It fires next at {saved.next_at}.", err=True)


@command.command("plans")
@click.option("--delete", "doomed", metavar="PLAN", help="Delete this one instead.")
def plans(doomed: str | None) -> None:
    """List the heartbeat plans."""
    from factdesk.gateway.services.story.plans import StoryPlans

    if doomed:
        at_desk(lambda desk, user: StoryPlans(desk).remove(user, doomed))
        return
    for each in at_desk(lambda desk, user: StoryPlans(desk).all(user)):
        when = "paused" if each.paused else f"next {each.next_at}"
        extent = _extent(each.scope, each.period)
        click.echo(f"{each.id}  every {each.interval_minutes} min  {when}  {extent}  {each.name}")


def _wait_for(begin: "Callable[[StoryReviews, User], Awaitable[Review]]") -> None:
    from factdesk.gateway.services.story.reviews import StoryReviews

    async def work(desk: "Desk", user: "User") -> "tuple[Review, list[StoryItem]]":
        ended = await StoryReviews(desk).finish(user, (await begin(StoryReviews(desk), user)).id)
        if ended.status != "completed":
            return ended, []
        return ended, (await StoryReviews(desk).findings(user, ended.id, SHOWN))[0]

    ended, found = at_desk(work)
    for item in found:
        _print(item)
    click.echo(_row(ended), err=True)
    if ended.result and ended.result.suggestions:
        click.echo("To see what it suggests: factdesk supervisor suggestions", err=True)
    if ended.status != "completed":
        if ended.status != "cancelled":
            click.echo(f"To go on: factdesk supervisor resume {ended.id}", err=True)
        raise click.exceptions.Exit(1)


def _row(review: "Review") -> str:
    from msgspec.structs import asdict

    counts = asdict(review.result) if review.result else {}
    found = ", ".join(f"{name.replace('_', ' ')} {n}" for name, n in counts.items() if n)
    nothing = "nothing new" if review.status == "completed" else ""
    progress = f"{review.progress.done}/{review.progress.total or 0}"
    told = (review.id, review.created_at, review.trigger, review.status, progress)
    return "  ".join([*told, f"read {review.sources_read}", review.error or found or nothing])


def _extent(scope: "Scope", period: "Period") -> str:
    what = ", ".join([*scope.library_ids, *scope.record_ids]) or "everything"
    if period.days:
        return f"{what}, the last {period.days} days"
    if period.start or period.end:
        return f"{what}, {period.start or 'the beginning'} to {period.end or 'now'}"
    return f"{what}, at any time"


def _print(item: "StoryItem") -> None:
    marks = _BASES[item.basis] + ("" if item.current else ", replaced")
    text = "" if item.text in item.title else item.text
    _entry(f"{item.time[:10]}  {item.kind} ({marks})  {item.title}  [{item.id}]", text)


def _entry(head: str, text: str) -> None:
    from factdesk.contracts.values import one_line

    click.echo(head)
    for line in text.splitlines():
        click.echo(f"    {one_line(line)}")
