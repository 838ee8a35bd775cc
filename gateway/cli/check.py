"""`factdesk check`: audit a draft against sources, or claims against their own evidence."""

import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from factdesk.contracts.errors import BadInput, Unreadable
from factdesk.gateway.cli.written import require_unedited, write_export

if TYPE_CHECKING:
    from factdesk.agents.evidence.second_reader import SecondReader
    from factdesk.agents.models.client import Models
    from factdesk.agents.settings import Settings

_PATH = click.Path(path_type=Path, readable=False)


@click.command("check")
@click.argument("paths", nargs=-1, type=_PATH, metavar="[DRAFT]")
@click.option("--docs", multiple=True, type=_PATH, help="Files or folders of sources.")
@click.option("--claims", type=_PATH, help='Rows {"id", "claim", "evidence": [text]}; - for stdin.')
@click.option("--out", multiple=True, type=_PATH, help="Also write a .json, or a commented .docx.")
def command(
    paths: tuple[Path, ...], docs: tuple[Path, ...], claims: Path | None, out: tuple[Path, ...]
) -> int:
    """Check each sentence of DRAFT (Markdown, Word or text) against the sources in --docs.

    Exits with 1 if any sentence is not supported. With --claims it prints one JSON verdict a row,
    and exits with 0 whatever they are.
    """
    if claims and (paths or docs or out):
        raise click.UsageError("--claims takes no DRAFT, --docs or --out")
    if not claims and not (paths and docs):
        raise click.UsageError("give a DRAFT and --docs PATH, or --claims FILE.jsonl")
    for target in out:
        _check_target(target, paths[0])

    import asyncio

    from factdesk.agents.models.client import Models
    from factdesk.agents.models.engine import LocalEngine
    from factdesk.agents.settings import load_settings

    settings = load_settings()
    models = Models(LocalEngine(settings))

    async def check() -> int:
        async with _second_reader(settings) as second:
            if claims:
                return await _check_claims(claims, models, second)
            # A shell turns `--docs *.pdf` into one option and more arguments.
            return await _audit(paths[0], [*docs, *paths[1:]], out, models, second)

    return asyncio.run(check())


@asynccontextmanager
async def _second_reader(settings: "Settings") -> "AsyncIterator[SecondReader | None]":
    """The data folder is opened only to record a language model's calls."""
    from factdesk.agents.evidence.second_reader import has_second_reader

    if not has_second_reader(settings):
        yield None
        return
    from factdesk.gateway.services.desk import open_desk
    from factdesk.gateway.services.second_reader import second_reader_for

    async with open_desk(settings) as desk:
        yield await second_reader_for(desk, await desk.accounts.local_user())


def _check_target(target: Path, draft: Path) -> None:
    if target.suffix.lower() not in (".json", ".docx"):
        raise BadInput(f"--out {target}: the name must end in .json or .docx")
    if not target.parent.is_dir():
        raise BadInput(f"--out {target}: there is no folder {target.parent}")
    if os.path.realpath(target) == os.path.realpath(draft):
        raise BadInput(f"--out {target} would overwrite the draft")
    require_unedited(target)


async def _check_claims(path: Path, models: "Models", second: "SecondReader | None") -> int:
    from datetime import UTC, datetime

    from factdesk.agents.evidence.reasons import reason
    from factdesk.agents.readers.decoding import decode
    from factdesk.agents.readers.folders import load
    from factdesk.gateway.audit.claims import check_rows, read_rows

    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else load(path)
        rows = read_rows(decode(data) if data.strip() else "")
    except BadInput as error:
        raise BadInput(f"{path}: {error}", code=error.code) from error
    warned = False
    async for row, ruling in check_rows(rows, models, second, datetime.now(UTC).date()):
        quotes = [span.quote for span in ruling.spans]
        found = {"id": row.id, "verdict": ruling.verdict, "reason": ruling.reason, "quotes": quotes}
        found |= {"basis": ruling.basis, "lacking": list(ruling.lacking)}
        click.echo(json.dumps(found, ensure_ascii=False))
        if ruling.incomplete and not warned:
            click.echo(f"factdesk: {ruling.reason}", err=True)
            warned = True
    if second and second.distrusted:
        click.echo(f"factdesk: {reason('second_distrusted', 'en')}", err=True)
    return 0


async def _audit(
    draft: Path,
    docs: list[Path],
    out: tuple[Path, ...],
    models: "Models",
    second: "SecondReader | None",
) -> int:
    import msgspec

    from factdesk.agents.readers.folders import load
    from factdesk.gateway.audit.draft import audit_draft
    from factdesk.gateway.audit.folder import read_sources
    from factdesk.gateway.audit.summary import lines_of, printable
    from factdesk.gateway.audit.word_copy import word_copy
    from factdesk.gateway.services.folders import source_files

    # Among its sources, the draft or an earlier copy of it would support every word of itself.
    files, _ = source_files(docs, apart_from=[draft], outs=out)
    try:
        data = load(draft)
        sources, unread = await read_sources(files)
        if not sources:
            raise BadInput(f"--docs holds no readable source{f' ({unread[0]})' if unread else ''}")
        for problem in unread:
            click.echo(f"factdesk: not read: {printable(problem)}", err=True)
        name = os.fsencode(draft.name).decode(errors="replace")
        audit = await audit_draft(name, data, sources, models, second)
    except Unreadable as error:
        raise Unreadable(f"{draft}: {error}", code=error.code) from error
    for target in out:
        as_word = target.suffix.lower() == ".docx"
        _write(
            target,
            word_copy(audit, data) if as_word else msgspec.json.format(msgspec.json.encode(audit)),
        )
    for line in lines_of(audit):
        click.echo(line)
    return 0 if audit.all_supported else 1


def _write(target: Path, content: bytes) -> None:
    try:
        write_export(target, content)
    except OSError as error:
        raise BadInput(f"cannot write {target}: {error.strerror or error}") from error
