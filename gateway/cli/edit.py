"""`factdesk edit`."""

from typing import IO, TYPE_CHECKING

import click

from factdesk.contracts.errors import BadInput
from factdesk.contracts.values import one_line
from factdesk.gateway.cli.local import at_desk
from factdesk.gateway.cli.options import record_argument

if TYPE_CHECKING:
    from factdesk.contracts.editing import Edit


@click.command("edit")
@record_argument
@click.option("--set", "rewordings", nargs=2, multiple=True, metavar="ID TEXT", help="Reword one.")
@click.option("--delete", "deletions", multiple=True, metavar="ID", help="Delete a sentence.")
@click.option("--from", "file", type=click.File("rb"), help="A JSON list of edits, as in the API.")
def command(
    record_id: str,
    rewordings: tuple[tuple[str, str], ...],
    deletions: tuple[str, ...],
    file: IO[bytes] | None,
) -> None:
    """Save edits as a new version and check them. With no edit, list the ids to name."""
    from factdesk.contracts.editing import Edit
    from factdesk.gateway.cli.running import Session, in_session

    edits = [Edit("edit_sentence", *rewording) for rewording in rewordings]
    edits += [Edit("delete_sentence", id_) for id_ in deletions]
    edits += _read(file) if file else []
    report = at_desk(lambda desk, user: desk.reports.report(user, record_id))

    async def work(session: Session) -> None:
        saved = await session.desk.authoring.edit(session.user, record_id, report.digest, edits)
        await session.follow(record_id, saved.run_id)
        await session.deliver(record_id, None)

    if edits:
        in_session(work)
        return
    for section in report.sections:
        click.echo(f"{section.id}  {one_line(section.title)}")
        for sentence in section.sentences:
            click.echo(
                f"  {sentence.id}  {sentence.verdict or sentence.kind}  {one_line(sentence.text)}"
            )


def _read(file: IO[bytes]) -> "list[Edit]":
    from pydantic import TypeAdapter, ValidationError

    from factdesk.contracts.editing import Edit

    try:
        text = file.read().removeprefix(b"\xef\xbb\xbf")
        return TypeAdapter(list[Edit]).validate_json(text, extra="forbid")
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"{file.name}: {'.'.join(map(str, fault['loc']))} {fault['msg']}") from None
