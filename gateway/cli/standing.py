"""Where a record stands, in words for a terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from factdesk.contracts.values import one_line

if TYPE_CHECKING:
    from factdesk.gateway.render.dossier import Dossier


def standing_lines(dossier: "Dossier") -> Iterator[str]:
    from factdesk.gateway.render.report import describe

    package, ruling = dossier.package, dossier.ruling
    record_id = package.content.identity.record_id
    yield f"{record_id}, revision {package.version} ({package.digest[:12]}): {ruling.state}"
    for item in ruling.open_items:
        yield f"  {item.key}  {one_line(describe(item, package.content.outputs.draft.language))}"
    if alone := sum(verdict.basis == "one_reader" for verdict in package.content.verdicts):
        yield f"Sentences that rest on one machine reader alone: {alone}."
    if ruling.accepted:
        yield f"Accepted by {ruling.accepted.person} at {ruling.accepted.time}."
    elif back := ruling.returned:
        yield f"Returned by {back.person} at {back.time}: {one_line(back.reason)}"
    elif not ruling.open_items:
        yield f"Read it, then sign it: factdesk accept {record_id} --digest {package.digest[:12]}"
    elif all(item.kind != "no_claims" for item in ruling.open_items):
        yield f'To settle an item: factdesk decide {record_id} ACTION ITEM --reason "…"'
