"""`factdesk compare`."""

import click

from factdesk.gateway.cli.local import at_desk

_VERSION = click.IntRange(1, 2**31 - 1)


@click.command("compare")
@click.argument("record_id", metavar="RECORD")
@click.option("--version", type=_VERSION, help="RECORD's revision. Default: the newest.")
@click.option("--against", metavar="RECORD", help="The earlier record, of the same root.")
@click.option("--against-version", type=_VERSION, help="The earlier revision.")
@click.option("--json", "as_json", is_flag=True, help="JSON, as the API gives it.")
def command(
    record_id: str,
    version: int | None,
    against: str | None,
    against_version: int | None,
    as_json: bool,
) -> None:
    """Show what changed, claim by claim, since the parent record or the version before."""
    from factdesk.gateway.services.changes_text import markdown_of_changes
    from factdesk.gateway.services.comparisons import Comparisons
    from factdesk.store.values import to_json

    comparison = at_desk(
        lambda desk, user: Comparisons(desk.db).compare(
            user, record_id, version=version, against=against, against_version=against_version
        )
    )
    click.echo(to_json(comparison) if as_json else markdown_of_changes(comparison).rstrip("\n"))
