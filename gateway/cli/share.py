"""`factdesk share`."""

import click

from factdesk.gateway.cli.local import at_desk


@click.command("share")
@click.argument("record_id", metavar="RECORD")
@click.option("--version", type=click.IntRange(1, 2**31 - 1), help="Show only this revision.")
@click.option("--days", type=float, help="Let the link expire.")
@click.option("--list", "listing", is_flag=True, help="List the record's links instead.")
@click.option("--revoke", metavar="LINK", help="Revoke the link with this id instead.")
def command(
    record_id: str, version: int | None, days: float | None, listing: bool, revoke: str | None
) -> None:
    """Print the path, on your server, of a new read-only link. It cannot be shown again."""
    from factdesk.gateway.services.sharing import Sharing

    if listing + bool(revoke) + (version is not None or days is not None) > 1:
        raise click.UsageError("--list and --revoke take no other option")
    if revoke:
        at_desk(lambda desk, user: Sharing(desk.db).revoke(user, record_id, revoke))
        click.echo(f"{revoke} is revoked.", err=True)
    elif listing:
        for link in at_desk(lambda desk, user: Sharing(desk.db).links(user, record_id)):
            shows = f"revision {link.version}" if link.version else "newest revision"
            click.echo(f"{link.id}  {shows}  expires {link.expires_at or 'never'}  {link.made_by}")
    else:
        new = at_desk(lambda desk, user: Sharing(desk.db).share(user, record_id, version, days))
        click.echo(new.path)
        click.echo(f"To revoke it: factdesk share {record_id} --revoke {new.id}", err=True)
