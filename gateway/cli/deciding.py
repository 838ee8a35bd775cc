"""What `accept` and `decide` share."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from factdesk.gateway.cli.options import digest_option

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.gateway.services.decisions import Decided
    from factdesk.gateway.services.desk import Desk

_TERMS = (
    digest_option,
    click.option("--reason", default="", help="Kept with your name, and shown in exports."),
    click.option("--scope", default="", help="What the decision covers."),
    click.option("--reservations", default=""),
    click.option("--ai-disclosure", default="", help="How AI was used, in your words."),
    click.option("--refresh-on", type=click.DateTime(["%Y-%m-%d"]), help="When to look again."),
)


def terms_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_TERMS):
        command = option(command)
    return command


def decide(record_id: str, digest: str, refresh_on: datetime | None, **terms: Any) -> None:
    from factdesk.gateway.cli.local import at_desk
    from factdesk.gateway.cli.running import Session, in_session
    from factdesk.gateway.cli.standing import standing_lines
    from factdesk.gateway.services.decisions import Resolve

    async def record_it(desk: "Desk", user: "User") -> "Decided":
        dossier = await desk.reports.dossier(user, record_id)
        newest = dossier.package.digest
        resolve = Resolve(
            package_digest=newest if newest.startswith(digest) else digest,
            refresh_on=refresh_on and refresh_on.date(),
            after=dossier.decisions[-1].id if dossier.decisions else "",
            **terms,
        )
        return await desk.decisions.decide(user, record_id, resolve)

    if run_id := at_desk(record_it).run_id:

        async def check(session: Session) -> None:
            await session.follow(record_id, run_id)

        in_session(check)
    dossier = at_desk(lambda desk, user: desk.reports.dossier(user, record_id))
    click.echo("\n".join(standing_lines(dossier)))
