"""The course of `factdesk research`: read the files while the stack starts, run, write."""

import asyncio
import dataclasses
import signal
from collections.abc import Sequence
from contextlib import aclosing, suppress
from pathlib import Path

import click

from factdesk.agents.settings import load_settings
from factdesk.agents.tools.readers.folders import FoundFile, find_files
from factdesk.contracts.errors import BadInput, FactdeskError, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.task import Task
from factdesk.gateway.cli.downloads import fetch_missing
from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.outputs import check_outs, write_outs
from factdesk.gateway.cli.progress import Progress
from factdesk.gateway.cli.standing import standing_lines
from factdesk.gateway.exports.formats import Dossier
from factdesk.gateway.guest import Guest
from factdesk.gateway.ownership import Ownership
from factdesk.gateway.services.desk import Desk, make_home
from factdesk.gateway.services.records import validate_task


def research(task: Task, docs: Sequence[Path], outs: Sequence[Path]) -> None:
    validate_task(task)
    check_outs(outs)
    files = _files(docs, outs)
    settings = load_settings()
    make_home(settings)
    if not Ownership(settings.home).is_owned():
        fetch_missing(settings)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    guest = Guest(settings)

    async def work(desk: Desk, user: User) -> Dossier:
        with Progress() as progress:
            library_id = await desk.ingest.library_for(user, docs)
            await _read(desk, library_id, files, progress)
            progress.doing("Starting Ray and NATS")
            await guest.wait_until_ready()
            asked = dataclasses.replace(task, library_ids=(library_id,))
            record = await desk.records.create(user, asked)
            await _run(desk, user, record.id, guest, progress)
        return await desk.reports.dossier(user, record.id, with_sources=True)

    with guest.visiting():
        dossier = at_desk(work)
        write_outs(dossier, outs)
        click.echo("\n".join(standing_lines(dossier)), err=True)


def _files(docs: Sequence[Path], outs: Sequence[Path]) -> list[FoundFile]:
    if not docs:
        raise BadInput("there is no source: name a file or folder with --docs", code="no_source")
    # A report written into the folder that it is about must not become its own evidence.
    written = {out.resolve() for out in outs}
    if clash := next((path for path in docs if path.resolve() in written), None):
        raise BadInput(f"--out would overwrite the source {clash}")
    files = [file for file in find_files(docs) if file.path.resolve() not in written]
    if not files:
        named = ", ".join(map(str, docs))
        raise BadInput(f"there is no source: no file in {named}", code="no_source")
    return files


async def _read(desk: Desk, library_id: str, files: list[FoundFile], progress: Progress) -> None:
    progress.doing(f"Reading {len(files):,} file(s)")
    outcomes = []
    async for outcome in desk.ingest.mirror(library_id, files):
        outcomes.append(outcome)
        progress.detail(f"{len(outcomes):,} done")
    if all(outcome.error for outcome in outcomes):
        first = outcomes[0]
        raise BadInput(f"no file could be read; {first.name}: {first.error}", code="no_source")


async def _run(desk: Desk, user: User, record_id: str, guest: Guest, progress: Progress) -> None:
    try:
        run_id = await desk.runs.start(user, record_id)
        async with aclosing(desk.feed.follow(run_id)) as events:
            async for event in events:
                if event:
                    progress.tell(event)
                else:
                    guest.ensure_served()
    except asyncio.CancelledError:  # Ctrl-C
        with suppress(WrongState):  # it had just ended, or not begun
            await desk.runs.cancel(user, record_id)
        raise
    run = await desk.runs.get(user, record_id, run_id)
    if run.status != "completed":
        raise FactdeskError(f"{record_id} {run.status}" + (f": {run.error}" if run.error else ""))
