"""`factdesk scale`."""

import re

import click

from factdesk.gateway.cli.local import at_desk


@click.command("scale")
@click.argument("changes", metavar="ROLE=COUNT...", nargs=-1, required=True)
def command(changes: tuple[str, ...]) -> None:
    """Change how many replicas roles have, as in `searcher=4 inference=2`.

    Runs go on meanwhile, and a replica finishes its items before it leaves. The counts are kept
    in the database, so they outlast a restart.
    """
    from factdesk.gateway.services.fleet import Fleet

    counts = {}
    for change in changes:
        if not (parts := re.fullmatch(r"([\w-]+)=(-?[0-9]{1,9})", change)):
            raise click.UsageError(f"{change!r} is not like searcher=4")
        counts[parts[1].lower().replace("-", "_")] = int(parts[2])
    status = at_desk(lambda desk, admin: Fleet(desk).scale(admin, counts))
    for pool in status.roles:
        if pool.role in counts:
            click.echo(f"{pool.role}: {pool.wanted} wanted, {pool.ready} ready")
    if not status.gateways:
        click.echo("No gateway is running; this takes effect when one starts.", err=True)
