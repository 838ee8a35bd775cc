"""`factdesk delete`."""

import click

from factdesk.gateway.cli.local import at_desk


@click.command("delete")
@click.argument("record_id", metavar="RECORD")
def command(record_id: str) -> None:
    """Delete a draft, planned or failed record, with all that hangs on it."""

    at_desk(lambda desk, user: desk.records.delete(user, record_id))
    click.echo(f"{record_id} is deleted.", err=True)
