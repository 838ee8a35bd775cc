"""For commands that need the roles: joins or starts the stack, and follows runs on it."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from pathlib import Path

import click

from factdesk.agents.readers.folders import FoundFile
from factdesk.agents.settings import load_settings
from factdesk.contracts.errors import BadInput, FactdeskError, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.task import Task
from factdesk.contracts.values import one_line
from factdesk.gateway.cli.downloads import fetch_for_start
from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.outputs import write_outs
from factdesk.gateway.cli.progress import Progress
from factdesk.gateway.cli.standing import standing_lines
from factdesk.gateway.exports.formats import format_for
from factdesk.gateway.ownership import Ownership, make_home
from factdesk.gateway.server_session import ServerSession
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.exports import dossier_for
from factdesk.gateway.services.folders import source_files
from factdesk.gateway.services.indexing import across_languages, progress_line


def sources_in(
    docs: Sequence[Path], outs: Sequence[Path] = (), apart_from: Sequence[Path] = ()
) -> list[FoundFile]:
    """Without the command's own files, or any export: a report must not become evidence."""
    own = {path.resolve() for path in (*outs, *apart_from)}
    if clash := next((path for path in docs if path.resolve() in own), None):
        raise BadInput(f"{clash} cannot be both a source and this command's own file")
    files, exports = source_files(docs, apart_from=apart_from, outs=outs)
    for file in exports:
        told = f"{one_line(file.name)} is factdesk's own export; name it with --docs to cite it"
        click.echo(f"factdesk: left out: {told}", err=True)
    if docs and not files:
        named = ", ".join(map(str, docs))
        raise BadInput(f"there is no source: no file in {named}", code="no_source")
    return files


class Session:
    def __init__(self, desk: Desk, user: User, guest: ServerSession, progress: Progress) -> None:
        self.desk, self.user, self._guest, self._progress = desk, user, guest, progress

    async def library(self, docs: Sequence[Path], files: Sequence[FoundFile]) -> tuple[str, ...]:
        """The ids of the libraries that `--docs` stands for. Reads while the stack starts."""
        if not docs:
            return ()
        self._guest.ensure_served()
        library_id = await self.desk.ingest.library_for(self.user, docs)
        self._progress.doing(f"Reading {len(files):,} file(s)")
        outcomes = []
        async for outcome in self.desk.ingest.mirror(library_id, files):
            outcomes.append(outcome)
            self._progress.detail(f"{len(outcomes):,} done")
        if all(outcome.error for outcome in outcomes):
            first = outcomes[0]
            raise BadInput(f"no file could be read; {first.name}: {first.error}", code="no_source")
        return (library_id,)

    async def index_for(self, task: Task) -> None:
        async for progress in across_languages(self.desk.db, task):
            await self._guest.wait_until_ready()
            self._progress.doing("Indexing across languages, once")
            self._progress.advance(progress_line(progress, "en"), progress.done)

    async def reread(
        self, record_id: str, docs: Sequence[Path], files: Sequence[FoundFile]
    ) -> None:
        record = await self.desk.records.get(self.user, record_id)
        if (
            docs
            and await self.desk.ingest.library_for(self.user, docs) not in record.task.library_ids
        ):
            raise BadInput("these are not the --docs that the record was made from")
        await self.library(docs, files)

    def quiet(self) -> None:
        """Before printing a result, which a spinner would write over."""
        self._progress.stop()

    async def ready(self) -> None:
        starts = not self._guest.is_ready()
        self._progress.doing("Starting Ray and NATS" if starts else "Using the running server")
        await self._guest.wait_until_ready()

    async def follow(self, record_id: str, run_id: str) -> None:
        """Raises unless the run completes. Ctrl-C cancels it."""
        try:
            await self.ready()
            async with aclosing(self.desk.feed.follow(run_id)) as events:
                async for event in events:
                    if event:
                        self._progress.tell(event)
                    else:
                        self._guest.ensure_served()
        except asyncio.CancelledError:
            with suppress(WrongState):  # it had just ended
                await self.desk.runs.cancel(self.user, record_id)
            raise
        run = await self.desk.runs.get(self.user, record_id, run_id)
        if run.status != "completed":
            raise FactdeskError(
                f"{record_id} {run.status}" + (f": {run.error}" if run.error else "")
            )

    async def deliver(self, record_id: str, outs: Sequence[Path] | None) -> None:
        """Writes the report, unless `outs` is None, and says where the record stands."""
        self.quiet()
        if (await self.desk.records.get(self.user, record_id)).outline_held:
            click.echo(f"The outline awaits approval: factdesk outline {record_id}", err=True)
            return
        dossier = await dossier_for(self.desk, self.user, record_id, *map(format_for, outs or ()))
        if outs is not None:
            write_outs(dossier, outs)
        click.echo("\n".join(standing_lines(dossier)), err=outs is not None)


def in_session(
    work: Callable[[Session], Awaitable[None]], server: ServerSession | None = None
) -> None:
    """The stack is started when the work first needs it, so a refusal costs nothing."""
    settings = load_settings()
    make_home(settings)
    if not Ownership(settings.home).is_owned():
        fetch_for_start(settings)
    # A shell starts a background job with SIGINT ignored, and SIGTERM would then do nothing.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    guest = server or ServerSession(settings)

    async def with_progress(desk: Desk, user: User) -> None:
        with Progress() as progress:
            await work(Session(desk, user, guest, progress))

    with guest.visiting():
        at_desk(with_progress)
