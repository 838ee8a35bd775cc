"""`factdesk references`."""

from typing import TYPE_CHECKING

import click

from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.gateway.exports.bibliography import Style


@click.command("references")
@click.argument("record_id", metavar="RECORD")
@click.option(
    "--style", type=click.Choice(["bibtex", "gbt7714"]), default="bibtex", show_default=True
)
def command(record_id: str, style: "Style") -> None:
    """Print a report's references as BibTeX or in the style of GB/T 7714-2015."""
    from factdesk.gateway.exports.bibliography import references_of

    text = references_of(at_desk(lambda desk, user: desk.reports.dossier(user, record_id)), style)
    click.echo(text, nl=False)
    if not text:
        click.echo("This report cites no source.", err=True)
