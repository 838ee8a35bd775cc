"""`factdesk accept`."""

from typing import Any

import click

from factdesk.gateway.cli.deciding import decide, terms_options
from factdesk.gateway.cli.options import record_argument


@click.command("accept")
@record_argument
@terms_options
def command(**terms: Any) -> None:
    """Sign the present version of a record, under your login name."""
    decide(action="accept", **terms)
