"""`factdesk pack`."""

from pathlib import Path

import click

from factdesk.contracts.errors import BadInput
from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.written import write_export


@click.command("pack")
@click.argument("record_id", metavar="RECORD")
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE.zip",
    help="Default: RECORD-pack.zip, in this folder.",
)
def command(record_id: str, out: Path | None) -> None:
    """Save a record whole, for `factdesk unpack`, and print the file's name.

    The file holds every version, decision and message, and the full text of each cited source.
    """
    from factdesk.gateway.services.transfers import Transfers

    data = at_desk(lambda desk, user: Transfers(desk.db, desk.runs).pack(user, record_id))
    out = out or Path(f"{record_id}-pack.zip")
    try:
        write_export(out, data)
    except OSError as error:
        raise BadInput(f"cannot write {out}: {error.strerror}") from None
    click.echo(out)
