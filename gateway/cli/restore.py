"""`factdesk restore`."""

import asyncio
from pathlib import Path

import click


@click.command("restore")
@click.argument("backup", metavar="FILE", type=click.Path(path_type=Path))
@click.option(
    "--replace", is_flag=True, help="Replace the data of a database that is served, or not empty."
)
def command(backup: Path, *, replace: bool) -> None:
    """Bring a backup back. Whatever it displaces is kept as a file in the data folder.

    Without --replace, the data folder's server must be stopped, and a PostgreSQL database
    (FACTDESK_DATABASE_URL) must be empty.
    """
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.services import storage_copies as copies

    restore = copies.replace if replace else copies.restore
    copied, aside = asyncio.run(restore(load_settings(), backup))
    click.echo(f"Restored and checked: {copies.summary(copied)}.")
    if aside:
        click.echo(f"The database that was there is now {aside}")
    else:
        click.echo("Revoke again any token or link that was revoked after this backup.", err=True)
    click.echo("Purge again whatever was purged after this backup was made.", err=True)
