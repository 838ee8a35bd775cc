"""`factdesk backup`."""

import asyncio
from pathlib import Path

import click


@click.command("backup")
@click.argument("path", metavar="[FILE_OR_FOLDER]", type=click.Path(path_type=Path), default=".")
def command(path: Path) -> None:
    """Save the whole database as one checked file, and print its name. The server may be running.

    The file can be restored into SQLite or PostgreSQL, whichever it came from.
    """
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.services import storage_copies as copies

    path = copies.backup_path(path)
    copied = asyncio.run(copies.back_up(load_settings(), path))
    click.echo(f"Saved and checked: {copies.summary(copied)}.", err=True)
    click.echo(path)
