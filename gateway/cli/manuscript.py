"""`factdesk manuscript`."""

from pathlib import Path

import click

from factdesk.contracts.errors import Unreadable
from factdesk.gateway.cli.options import docs_option


@click.command("manuscript")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@docs_option
def command(file: Path, docs: tuple[Path, ...]) -> None:
    """Start a record from FILE, keeping its wording, and review and check it against --docs."""
    from factdesk.agents.models.engine import LocalEngine
    from factdesk.agents.readers.folders import load
    from factdesk.gateway.cli.running import Session, in_session, sources_in
    from factdesk.gateway.services.manuscripts import import_manuscript

    if not docs:
        raise click.UsageError("there is no source: name a file or folder with --docs")
    files = sources_in(docs, apart_from=[file])

    async def work(session: Session) -> None:
        desk, user = session.desk, session.user
        try:
            data = load(file)
            library_ids = await session.library(docs, files)
            engine = LocalEngine(desk.settings)
            record = await import_manuscript(desk, engine, user, file.name, data, library_ids)
        except Unreadable as error:
            raise Unreadable(f"{file}: {error}", code=error.code) from error
        assert record.latest_run is not None
        await session.follow(record.id, record.latest_run.id)
        await session.deliver(record.id, None)

    in_session(work)
