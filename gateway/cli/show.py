"""`factdesk show`."""

import click

from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.options import record_argument
from factdesk.gateway.cli.standing import standing_lines


@click.command("show")
@record_argument
def command(record_id: str) -> None:
    """Show where a record stands, and what is open."""
    record = at_desk(lambda desk, user: desk.records.get(user, record_id))
    click.echo(f"{record.title}\nStatus: {record.status}")
    if record.last_error:
        click.echo(f"Last error: {record.last_error}")
    if record.package_version:
        dossier = at_desk(lambda desk, user: desk.reports.dossier(user, record_id))
        click.echo("\n".join(standing_lines(dossier)))
