"""`factdesk research`."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from factdesk.contracts.errors import BadInput
from factdesk.contracts.task import Task
from factdesk.gateway.cli.options import docs_option
from factdesk.gateway.cli.outputs import check_outs, out_option

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.gateway.services.desk import Desk

WITHOUT_MODEL = (
    "With no language model, a report is made of the sources' own sentences. With one it is "
    "written as a document, and still checked: add one under Admin in `factdesk serve`, or set "
    "FACTDESK_LLM_URL, FACTDESK_LLM_MODEL and FACTDESK_LLM_KEY."
)


@click.command("research")
@click.argument("question")
@docs_option
@click.option("--web", is_flag=True, help="Also search the web.")
@click.option("--papers", is_flag=True, help="Also search arXiv, Semantic Scholar and OpenAlex.")
@click.option("--kb", "knowledge_bases", multiple=True, metavar="NAME", help="A knowledge base.")
@click.option("--from-record", multiple=True, metavar="RECORD", help="Use the passages it cites.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="QUESTION",
    help="Ask this of every document, for a grid; repeatable. QUESTION is then its title.",
)
@click.option("--mode", type=click.Choice(["quick", "deep"]), help="Default: quick.")
@click.option(
    "--template", metavar="NAME", help="report (default), briefing_outline, speech_draft, chapter."
)
@click.option("--topic", help="A title for the record, and for a briefing, speech or chapter.")
@click.option("--max-words", type=int, help="A ceiling; a Chinese character is half a word.")
@click.option("--language", type=click.Choice(["zh", "en"]), help="Default: the question's.")
@click.option("--model", metavar="NAME", help="A language model of the settings, or `none`.")
@click.option("--approve-outline", is_flag=True, help="Stop at the outline, for your approval.")
@click.option(
    "--task",
    "task_file",
    type=click.Path(path_type=Path),
    metavar="FILE.toml",
    help="Any further fields of the task, such as a chapter contract or starting papers.",
)
@out_option
def command(
    docs: tuple[Path, ...],
    from_record: tuple[str, ...],
    task_file: Path | None,
    outs: tuple[Path, ...],
    **flags: Any,
) -> None:
    """Answer QUESTION from your sources with a checked, cited report."""
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.server_session import ServerSession

    server = ServerSession(load_settings())
    click.get_current_context().with_resource(server.standing_by())
    from factdesk.gateway.cli.running import Session, in_session, sources_in

    given = {name: value for name, value in flags.items() if value is not None and value != ()}
    task = _task(task_file, {name: value for name, value in given.items() if value is not False})
    check_outs(outs)
    files = sources_in(docs, outs)
    _check_sources(task, has_own=bool(docs or from_record))

    if files:
        task.validate_grid(len(files))

    async def work(session: Session) -> None:
        desk, user = session.desk, session.user
        await desk.records.validate(user, task.changed(columns=()))  # its rows are yet to be read
        await _introduce_models(desk, user)
        library_ids = (*task.library_ids, *await session.library(docs, files))
        asked = task.changed(library_ids=library_ids)
        await session.index_for(asked)
        record = await desk.records.create(user, asked, from_records=from_record)
        await session.follow(record.id, await desk.runs.start(user, record.id))
        await session.deliver(record.id, outs)

    in_session(work, server)


async def _introduce_models(desk: "Desk", user: "User") -> None:
    """Once: before the user's first record."""
    from factdesk.gateway.services.listing import Listing
    from factdesk.store.listing import Filters

    earlier, _ = await Listing(desk.db).page(user, 1, None, Filters(archived=None))
    if not earlier and not desk.settings.research_endpoints:
        click.echo(WITHOUT_MODEL, err=True)


def _task(path: Path | None, flags: dict[str, Any]) -> Task:
    from pydantic import TypeAdapter, ValidationError

    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot read {path}: {error}") from None
    question = flags.pop("question").encode(errors="replace").decode()
    try:
        task = TypeAdapter(Task).validate_python(
            fields | flags | {"question": question}, extra="forbid"
        )
    except ValidationError as error:
        fault = error.errors()[0]
        unknown = fault["type"] == "unexpected_keyword_argument"
        problem = "a task has no such field" if unknown else fault["msg"]
        raise BadInput(f"{path}: {'.'.join(map(str, fault['loc']))}: {problem}") from None
    task.validate()
    return task


def _check_sources(task: Task, *, has_own: bool) -> None:
    """A kind of source that is not set up is a limitation, unless it is the only one."""
    import asyncio

    from factdesk.agents.settings import load_settings
    from factdesk.agents.settings.live import current_settings
    from factdesk.agents.sources.availability import missing_for

    settings = asyncio.run(current_settings(load_settings()))
    has_model = settings.endpoint_for("writer", task.model) is not None
    if has_own or task.library_ids or task.materials:
        return
    outside = task.web + bool(task.papers or task.starting_papers) + len(task.knowledge_bases)
    missing = missing_for(task, settings)
    if outside and len(missing) == outside:
        raise BadInput(f"there is no source: {missing[0]}", code="no_source")
    if not outside and not has_model:
        raise BadInput("there is no source: name a file or folder with --docs", code="no_source")
