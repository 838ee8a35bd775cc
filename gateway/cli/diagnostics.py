"""`factdesk diagnostics`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from factdesk.contracts.values import one_line
from factdesk.gateway.cli.filtering import filter_options, filters_of
from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.store.diagnostics import Diagnostics


@click.command("diagnostics")
@click.argument("record_id", metavar="[RECORD]", required=False)
@filter_options
@click.option("--json", "as_json", is_flag=True, help="As the API gives it.")
def command(record_id: str | None, as_json: bool, **chosen: Any) -> None:
    """Count coverage, rework, stale inputs, verdicts and returns, for one record or many."""
    from factdesk.gateway.services.diagnostics import RecordDiagnostics
    from factdesk.store.values import to_json

    if record_id and any(chosen.values()):
        raise click.UsageError("name a record or give filters, not both")
    if record_id:
        found = at_desk(lambda desk, user: RecordDiagnostics(desk.db).of(user, record_id))
    else:
        found = at_desk(
            lambda desk, user: RecordDiagnostics(desk.db).over(user, filters_of(**chosen))
        )
    click.echo(to_json(found) if as_json else "\n".join(_lines(found)))


def _lines(found: "Diagnostics") -> Iterator[str]:
    from msgspec import to_builtins

    yield f"records: {found.records}, of which {found.with_report} with a report"
    for title, counts in to_builtins(found).items():
        if isinstance(counts, dict) and counts:
            yield f"{title.replace('_', ' ')}:"
            yield from (f"  {name.replace('_', ' '):26}{n:>10,}" for name, n in counts.items())
    if found.returns:
        yield "returns:"
    for each in found.returns:
        yield f"  {each.time[:10]}  {each.record_id}  {each.person}: {one_line(each.reason)}"
