"""`factdesk regenerate`."""

from pathlib import Path

import click

from factdesk.contracts.task import Mode
from factdesk.gateway.cli.options import docs_option, record_argument
from factdesk.gateway.cli.outputs import check_outs, out_option


@click.command("regenerate")
@record_argument
@click.option("--mode", type=click.Choice(["quick", "deep"]), help="Default: as before.")
@click.option("--feedback", default="", help="A wish for this version.")
@docs_option
@out_option
def command(
    record_id: str, mode: Mode | None, feedback: str, docs: tuple[Path, ...], outs: tuple[Path, ...]
) -> None:
    """Make and run the next version of a record, with its task, plan and sources.

    Give the same --docs as before to have changed files read again first.
    """
    from factdesk.gateway.cli.running import Session, in_session, sources_in

    check_outs(outs)
    files = sources_in(docs, outs)

    async def work(session: Session) -> None:
        desk, user = session.desk, session.user
        await session.reread(record_id, docs, files)
        new = await desk.records.regenerate(user, record_id, mode, feedback)
        await session.follow(new.id, await desk.runs.start(user, new.id))
        await session.deliver(new.id, outs)

    in_session(work)
