"""The options with which `list` and `diagnostics` choose records."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from factdesk.contracts.gate import ReviewState
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import Mode

if TYPE_CHECKING:
    from factdesk.store.listing import Filters

F = TypeVar("F", bound=Callable[..., None])

_OPTIONS = (
    click.option("--search", metavar="WORDS", help="Each must be in the title."),
    click.option("--status", "statuses", multiple=True, type=click.Choice(get_args(RecordStatus))),
    click.option(
        "--review-state", "review_states", multiple=True, type=click.Choice(get_args(ReviewState))
    ),
    click.option("--mode", type=click.Choice(get_args(Mode))),
    click.option("--template", metavar="NAME"),
    click.option("--session", "session_id", metavar="ID"),
    click.option("--root", "root_record_id", metavar="RECORD", help="It and its later versions."),
    click.option("--since", metavar="DATE", help="Made on or after this ISO date or time."),
    click.option("--until", metavar="DATE", help="Made on or before it."),
    click.option("--archived", is_flag=True, help="Only archived records."),
    click.option("--all", "either", is_flag=True, help="Archived records too."),
    click.option("--mine", is_flag=True, help="Not those of your groups."),
)


def filter_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def filters_of(
    search: str | None,
    since: str | None,
    until: str | None,
    archived: bool,
    either: bool,
    **exact: Any,
) -> "Filters":
    from factdesk.gateway.services.listing import end_of, start_of, words_of
    from factdesk.store.listing import Filters

    return Filters(
        words=words_of(search),
        created_from=start_of(since, None),
        created_before=end_of(until, None),
        archived=None if either else archived,
        **exact,
    )
