"""`factdesk inbox`."""

import click

from factdesk.contracts.values import one_line
from factdesk.gateway.cli.local import at_desk


@click.command("inbox")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 1000))
def command(limit: int) -> None:
    """List what waits for a decision, with both sides of each open item."""
    from factdesk.gateway.services.inbox import Inbox

    waiting, more = at_desk(lambda desk, user: Inbox(desk.db).page(user, limit))
    for record in waiting:
        names = {card.id: card.name for card in record.sources}
        click.echo(f"{record.record_id}  {record.review_state}  {record.title}")
        click.echo(f"  by {record.author}, {record.updated_at}")
        for item in record.items:
            click.echo(f"  {item.key}  {one_line(item.description)}")
            for number, side in enumerate(item.sides, 1):
                cited = ", ".join(dict.fromkeys(names.get(c.source_id, "") for c in side.citations))
                click.echo(f"      {number}. {one_line(side.text)} [{cited}]")
    if more or not waiting:
        click.echo("More wait; raise --limit." if more else "Nothing waits.", err=True)
