"""`factdesk decide`."""

from typing import Any, get_args

import click

from factdesk.contracts.decisions import Action
from factdesk.gateway.cli.deciding import decide, terms_options
from factdesk.gateway.cli.options import record_argument


@click.command("decide")
@record_argument
@click.argument("action", type=click.Choice(get_args(Action)), metavar="ACTION")
@click.argument("item", default="")
@click.option("--side", default=0, help="For choose_side: 1 or 2, as `factdesk inbox` shows them.")
@click.option("--text", default="", help="For rewrite: the new wording, which is checked again.")
@click.option(
    "--sentence", "sentence_ids", multiple=True, help="For trim. Default: all that is open."
)
@terms_options
def command(**terms: Any) -> None:
    """Decide on a record, or on one of the open items that `factdesk show` lists.

    \b
    On an ITEM:    choose_side, keep_both, rewrite, remove, keep_unverified, override, send_back
    On the record: accept, return, trim, defer
    """
    decide(**terms)
