"""`factdesk list`."""

from typing import TYPE_CHECKING, Any

import click

from factdesk.gateway.cli.filtering import filter_options, filters_of
from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.store.listing import Sort

SORTS = ("-created", "created", "-updated", "updated", "title", "-title")


@click.command("list")
@filter_options
@click.option("--sort", default=SORTS[0], show_default=True, type=click.Choice(SORTS))
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 10_000))
@click.option("--cursor", help="Go on where the last page ended.")
@click.option(
    "--json", "as_json", is_flag=True, help="One JSON record a line, as the API gives it."
)
def command(sort: "Sort", limit: int, cursor: str | None, as_json: bool, **chosen: Any) -> None:
    """List your records and those of your groups, newest first."""
    from factdesk.gateway.services.listing import Listing
    from factdesk.store.values import to_json

    filters = filters_of(**chosen)
    records, more = at_desk(
        lambda desk, user: Listing(desk.db).page(user, limit, cursor, filters, sort)
    )
    for record in records:
        state = f"{record.status:10}  {record.review_state or '-':22}"
        title = f"{record.title}  (archived)" if record.archived else record.title
        line = f"{record.id}  {record.created_at[:10]}  {state}  {title}"
        click.echo(to_json(record) if as_json else line)
    if more:
        click.echo(f"There are more; raise --limit, or add --cursor {more}", err=True)
    elif not records and any(chosen.values()):
        click.echo("No record matches.", err=True)
    elif not records:
        click.echo("There are no records; `factdesk research` makes one.", err=True)
