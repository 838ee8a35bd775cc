"""`factdesk accept`."""

import click

from factdesk.gateway.cli.deciding import decide, digest_option


@click.command("accept")
@click.argument("record_id", metavar="RECORD")
@click.option("--reason", default="", help="Kept with your name.")
@digest_option
def command(record_id: str, reason: str, digest: str) -> None:
    """Sign the present version of a record, under your login name."""
    decide(record_id, "accept", digest, reason)
