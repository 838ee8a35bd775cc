"""`factdesk purge`."""

import click

from factdesk.contracts.errors import FactdeskError
from factdesk.gateway.cli.local import at_desk


@click.command("purge")
@click.argument("target", metavar="ID", required=False)
@click.option("--reason", default="", help="Kept on the tombstone, with your name.")
@click.option(
    "--copies/--keep-copies",
    default=None,
    help="Whether documents with the same text, or a record's other versions, go too.",
)
@click.option("--yes", is_flag=True, help="Do it. Without this, it only shows what would go.")
@click.option("--list", "listing", is_flag=True, help="List the tombstones instead.")
def command(target: str | None, reason: str, copies: bool | None, yes: bool, listing: bool) -> None:
    """Erase a record, or a document with every quote of it, for good.

    ID is a record's, a document's, or a source's as a report gives it.
    """
    from factdesk.gateway.services.purges import Purges

    if listing:
        for each in at_desk(lambda desk, user: Purges(desk.db).tombstones(user)):
            click.echo(f"{each.id}  {each.time}  {each.person}: {each.reason}")
    elif target is None:
        raise click.UsageError("name what to purge, or give --list")
    elif yes:
        _purge(target, reason, copies)
    else:
        _preview(target)


def _preview(target: str) -> None:
    from factdesk.gateway.services.purges import Purges

    look = Purges.preview_record if _is_record(target) else Purges.preview_document
    preview = at_desk(lambda desk, user: look(Purges(desk.db), user, target))
    for label, each in [("erases", preview.target), *(("copy", c) for c in preview.copies)]:
        click.echo(f"{label:8}  {each.id}  {each.name}  ({each.owner})")
    for record_id in preview.redacted_record_ids:
        click.echo(f"rewrites  {record_id}")
    choice = ", and --copies or --keep-copies" if preview.copies else ""
    click.echo(f'Nothing was erased. To erase it, add --yes --reason "…"{choice}.', err=True)


def _purge(target: str, reason: str, copies: bool | None) -> None:
    from factdesk.gateway.services.purges import Purges

    purge = Purges.record if _is_record(target) else Purges.document
    done = at_desk(
        lambda desk, user: purge(
            Purges(desk.db, desk.settings.home), user, target, reason, copies=copies
        )
    )
    for tombstone in done.tombstones:
        click.echo(f"erased    {tombstone.id}")
    for record_id in sorted({v.record_id for each in done.tombstones for v in each.resealed}):
        click.echo(f"rewrote   {record_id}")
    if done.still_to_do:
        raise FactdeskError(f"it is purged, but {done.still_to_do}")


def _is_record(id_: str) -> bool:
    return id_.startswith("rec_")
