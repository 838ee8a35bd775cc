"""`factdesk export`."""

from pathlib import Path

import click

from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.options import record_argument
from factdesk.gateway.cli.outputs import check_outs, out_option, write_outs


@click.command("export")
@record_argument
@out_option
def command(record_id: str, outs: tuple[Path, ...]) -> None:
    """Write a record's report as it stands now."""
    check_outs(outs)
    dossier = at_desk(lambda desk, user: desk.reports.dossier(user, record_id, with_sources=True))
    write_outs(dossier, outs)
