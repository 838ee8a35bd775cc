"""`factdesk archive`."""

import click

from factdesk.gateway.cli.local import at_desk


@click.command("archive")
@click.argument("record_id", metavar="RECORD")
@click.option("--undo", is_flag=True, help="Bring it back.")
def command(record_id: str, undo: bool) -> None:
    """Take a record out of lists. Its other versions stay where they are."""
    from factdesk.gateway.services.archiving import Archiving

    change = Archiving.unarchive if undo else Archiving.archive
    at_desk(lambda desk, user: change(Archiving(desk.db), user, record_id))
    told = "is back in your list" if undo else "is archived; see `factdesk list --archived`"
    click.echo(f"{record_id} {told}.", err=True)
