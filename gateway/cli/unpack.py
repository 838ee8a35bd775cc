"""`factdesk unpack`."""

from typing import IO

import click


@click.command("unpack")
@click.argument("file", metavar="FILE.zip", type=click.File("rb"))
def command(file: IO[bytes]) -> None:
    """Make a new record from a file that `factdesk pack` wrote, and print its id.

    Its report is checked afresh and needs a new acceptance: verdicts and decisions from elsewhere
    are kept as history, and count for nothing here.
    """
    from factdesk.gateway.cli.running import Session, in_session
    from factdesk.gateway.cli.standing import standing_lines
    from factdesk.gateway.services.transfers import Transfers
    from factdesk.gateway.transfer.format import MAX_PACK_BYTES

    data = file.read(MAX_PACK_BYTES + 1)

    async def work(session: Session) -> None:
        desk, user = session.desk, session.user
        record = await Transfers(desk.db, desk.runs).unpack(user, data)
        standing: list[str] = []
        if record.latest_run:
            await session.follow(record.id, record.latest_run.id)
            standing += standing_lines(await desk.reports.dossier(user, record.id))
        session.quiet()
        click.echo(record.id)
        for line in standing:
            click.echo(line, err=True)

    in_session(work)
