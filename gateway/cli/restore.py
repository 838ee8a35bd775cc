"""`factdesk restore`."""

import asyncio
from pathlib import Path

import click


@click.command("restore")
@click.argument("backup", metavar="FILE", type=click.Path(path_type=Path))
def command(backup: Path) -> None:
    """Bring a backup back. It destroys nothing.

    The data folder's own database is kept under another name; stop its server first.
    A PostgreSQL database (FACTDESK_DATABASE_URL) must be empty.
    """
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.services import storage_copies as copies

    copied, aside = asyncio.run(copies.restore(load_settings(), backup))
    click.echo(f"Restored and checked: {copies.summary(copied)}.")
    if aside:
        click.echo(f"The database that was there is now {aside}")
    click.echo("Purge again whatever was purged after this backup was made.", err=True)
