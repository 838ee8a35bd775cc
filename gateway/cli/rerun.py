"""`factdesk rerun`."""

from pathlib import Path

import click

from factdesk.gateway.cli.options import docs_option, record_argument
from factdesk.gateway.cli.outputs import check_outs, out_option


@click.command("rerun")
@record_argument
@click.argument("section", default="")
@click.option("--guidance", default="", help="What the section should look for or stress.")
@docs_option
@out_option
def command(
    record_id: str, section: str, guidance: str, docs: tuple[Path, ...], outs: tuple[Path, ...]
) -> None:
    """Redo one SECTION (`factdesk edit` lists them); with none, what a changed source made stale.

    Give the same --docs as before to have changed files read again first.
    """
    from factdesk.gateway.cli.running import Session, in_session, sources_in

    check_outs(outs)
    files = sources_in(docs, outs)

    async def work(session: Session) -> None:
        reruns, user = session.desk.reruns, session.user
        await session.reread(record_id, docs, files)
        run = (
            reruns.section(user, record_id, section, guidance)
            if section
            else reruns.refresh(user, record_id)
        )
        await session.follow(record_id, await run)
        await session.deliver(record_id, outs)

    in_session(work)
