"""`factdesk move`."""

import asyncio

import click


@click.command("move")
@click.argument("url", required=False)
def command(url: str | None) -> None:
    """Copy this data folder's database into an empty PostgreSQL database, and check the copy.

    URL is postgresql://USER@HOST/DATABASE, by default FACTDESK_DATABASE_URL. The password may be
    in PGPASSWORD. The folder is left as it is, and a failure leaves the target empty.
    """
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.services import storage_copies as copies

    copied = asyncio.run(copies.move(load_settings(), url))
    click.echo(f"Moved and checked: {copies.summary(copied)}.")
    if url:
        click.echo("To use it, set FACTDESK_DATABASE_URL to that URL.", err=True)
