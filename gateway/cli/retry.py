"""`factdesk retry`."""

from typing import TYPE_CHECKING

import click

from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.gateway.services.desk import Desk
    from factdesk.gateway.services.fleet import Retried


@click.command("retry")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every dead letter that can be retried.")
def command(ids: tuple[str, ...], everything: bool) -> None:
    """Let failed runs and reviews go on from their finished steps.

    An ID is a dead letter's, as `factdesk status` lists them, or its run's, record's or review's.
    """
    from factdesk.gateway.services.fleet import Fleet

    if bool(ids) == everything:
        raise click.UsageError("name dead letters, or give --all")

    async def retry(desk: "Desk", admin: "User") -> None:
        fleet = Fleet(desk)
        retried = await fleet.retry_all(admin) if everything else []
        for each in retried:
            _tell(each)
        for id_ in dict.fromkeys(ids):
            _tell(await fleet.retry(admin, id_))
        if not (ids or retried):
            click.echo("There is no dead letter to retry.", err=True)
        elif not (await fleet.status(admin)).gateways:
            click.echo("No gateway is running; runs go on when one starts.", err=True)

    at_desk(retry)


def _tell(each: "Retried") -> None:
    if each.review_id:
        click.echo(f"{each.review_id}  goes on from its last batch")
        return
    click.echo(f"{each.record_id}  {each.run_id}  goes on from {each.kept_steps} finished step(s)")
