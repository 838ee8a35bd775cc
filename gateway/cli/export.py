"""`factdesk export`."""

from pathlib import Path

import click

from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.options import record_argument
from factdesk.gateway.cli.outputs import check_outs, out_option, write_outs
from factdesk.gateway.exports.formats import format_for


@click.command("export")
@record_argument
@out_option
@click.option("--clean", is_flag=True, help="The text alone, without references; .docx and .md.")
def command(record_id: str, outs: tuple[Path, ...], clean: bool) -> None:
    """Write a record's report as it stands now."""
    from factdesk.gateway.services.exports import dossier_for

    check_outs(outs)
    formats = [format_for(out) for out in outs]
    dossier = at_desk(lambda desk, user: dossier_for(desk, user, record_id, *formats, clean=clean))
    write_outs(dossier, outs)
