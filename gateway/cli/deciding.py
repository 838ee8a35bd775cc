"""What `accept` and `override` share."""

from typing import TYPE_CHECKING

import click

from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.standing import standing_lines

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.gateway.exports.formats import Dossier
    from factdesk.gateway.services.decisions import Action
    from factdesk.gateway.services.desk import Desk

digest_option = click.option(
    "--digest",
    default="",
    help="The start of the digest of the version that you read; refused if there is a newer one.",
)


def decide(record_id: str, action: "Action", digest: str, reason: str, item: str = "") -> None:
    async def work(desk: "Desk", user: "User") -> "Dossier":
        newest = (await desk.reports.dossier(user, record_id)).package.digest
        named = newest if newest.startswith(digest) else digest
        await desk.decisions.decide(user, record_id, action, named, reason, item)
        return await desk.reports.dossier(user, record_id)

    click.echo("\n".join(standing_lines(at_desk(work))))
