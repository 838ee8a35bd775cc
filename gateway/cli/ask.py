"""`factdesk ask`."""

from pathlib import Path

import click

from factdesk.contracts.task import Task
from factdesk.gateway.cli.options import docs_option


@click.command("ask")
@click.argument("question")
@click.option("--record", "record_id", metavar="RECORD", help="Follow up on this record.")
@click.option("--about", multiple=True, metavar="ID", help="A sentence of it; repeatable.")
@click.option("--wish", is_flag=True, help="Do not answer: keep it for the next version.")
@docs_option
def command(
    question: str, record_id: str | None, about: tuple[str, ...], wish: bool, docs: tuple[Path, ...]
) -> None:
    """Get a short, cited, checked answer: from a record's sources, or once from --docs."""
    from factdesk.gateway.cli.running import Session, in_session, sources_in
    from factdesk.gateway.exports.markdown import markdown_of
    from factdesk.store.conversations import MessageKind

    if bool(record_id) == bool(docs) or (docs and (about or wish)):
        raise click.UsageError("give either --record, with --about or --wish, or --docs")
    Task(question).validate()
    files = sources_in(docs)

    async def work(session: Session) -> None:
        desk, user = session.desk, session.user
        if record_id is None:
            task = Task(question, library_ids=await session.library(docs, files))
            await session.index_for(task)
            await session.ready()
            report = await desk.conversation.ask_once(user, task)
        else:
            kind: MessageKind = "wish" if wish else "question"
            said = await desk.conversation.say(user, record_id, question, kind, about)
            if not said.answer_record_id or not said.run_id:
                return
            await session.follow(said.answer_record_id, said.run_id)
            report = await desk.reports.report(user, said.answer_record_id)
        session.quiet()
        click.echo(markdown_of(report), nl=False)

    in_session(work)
