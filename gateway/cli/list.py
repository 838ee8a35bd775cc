"""`factdesk list`."""

import click

from factdesk.gateway.cli.local import at_desk


@click.command("list")
@click.option("--limit", default=50, show_default=True, type=click.IntRange(1, 100_000))
@click.option(
    "--json", "as_json", is_flag=True, help="One JSON record a line, as the API gives it."
)
def command(limit: int, as_json: bool) -> None:
    """List your records, newest first."""
    from factdesk.gateway.services.listing import Listing
    from factdesk.store.values import to_json

    records, more = at_desk(lambda desk, user: Listing(desk.db).page(user, limit))
    for record in records:
        state = f"{record.status:9}  {record.review_state or '-':22}"
        line = f"{record.id}  {record.created_at[:10]}  {state}  {record.title}"
        click.echo(to_json(record) if as_json else line)
    if not records:
        click.echo("There are no records yet; `factdesk research` makes one.", err=True)
    elif more:
        click.echo("There are older ones; raise --limit to see them.", err=True)
