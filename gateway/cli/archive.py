"""`factdesk archive`."""

import click

from factdesk.gateway.cli.local import at_desk


@click.command("archive")
@click.argument("record_id", metavar="RECORD")
@click.option("--undo", is_flag=True, help="Bring it back.")
def command(record_id: str, undo: bool) -> None:
    """Take a record out of lists. Its other versions stay where they are."""
    from factdesk.gateway.services.records import Records

    change = Records.unarchive if undo else Records.archive
    at_desk(lambda desk, user: change(desk.records, user, record_id))
    told = "is back in your list" if undo else "is archived; see `factdesk list --archived`"
    click.echo(f"{record_id} {told}.", err=True)
