"""`factdesk override`."""

import click

from factdesk.gateway.cli.deciding import decide, digest_option


@click.command("override")
@click.argument("record_id", metavar="RECORD")
@click.argument("item")
@click.option("--reason", required=True, help="Kept with your name, and shown in exports.")
@digest_option
def command(record_id: str, item: str, reason: str, digest: str) -> None:
    """Settle one open ITEM, as `factdesk show` lists them. The text stays as it is."""
    decide(record_id, "override", digest, reason, item)
