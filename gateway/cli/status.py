"""`factdesk status`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from factdesk.contracts.values import one_line
from factdesk.gateway.cli.local import at_desk

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.gateway.services.desk import Desk
    from factdesk.gateway.services.fleet import FleetStatus, PoolStatus
    from factdesk.store.fleet.dead_letters import DeadLetter

LETTERS_SHOWN = 20


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="As the API gives it.")
def command(as_json: bool) -> None:
    """Show gateways, replicas, queues, indexing and the dead letters that can be retried."""
    from factdesk.gateway.services.fleet import Fleet
    from factdesk.gateway.services.indexing import progress_line
    from factdesk.store.values import to_json

    async def look(desk: "Desk", admin: "User") -> str:
        status = await Fleet(desk).status(admin)
        if as_json:
            return to_json(status)
        letters, _ = await Fleet(desk).dead_letters(admin, LETTERS_SHOWN, retryable=True)
        indexing = [
            f"library {each.name}: {progress_line(each.progress, 'en')}"
            for each in await desk.libraries.all(admin)
            if each.pending
        ]
        return "\n".join((*_lines(status, letters), *[""] * bool(indexing), *indexing))

    click.echo(at_desk(look))


def _lines(status: "FleetStatus", letters: Sequence["DeadLetter"]) -> Iterator[str]:
    if not status.gateways:
        yield "No gateway is running; `factdesk serve` starts one."
    for gateway in status.gateways:
        notes = ", leads" * gateway.leader + ", cannot reach NATS" * (not gateway.bus)
        yield (
            f"gateway on {gateway.host}, process {gateway.pid}: "
            f"version {gateway.version}, release {gateway.release}{notes}"
        )
    yield f"runs: {status.runs_queued:,} queued, {status.runs_running:,} running"
    yield ""
    yield f"{'role':14}{'ready':>7}{'queued':>9}{'working':>9}{'oldest':>9}{'dead':>6}"
    for pool in status.roles:
        ready = f"{pool.ready}/{pool.wanted}"
        yield (
            f"{pool.role:14}{ready:>7}{pool.queued:>9,}{pool.working:>9,}"
            f"{_age(pool.oldest_seconds):>9}{pool.dead_letters:>6,}  {', '.join(_notes(pool))}"
        ).rstrip()
    if letters:
        yield "\ndead letters, for `factdesk retry ID` or `factdesk retry --all`:"
    for letter in letters:
        about = letter.record_id or letter.subject
        yield f"  {letter.id}  {about}  {letter.role}: {one_line(letter.error)[:200]}"
    if status.dead_letters > len(letters):
        yield f"  and {status.dead_letters - len(letters):,} more"


def _notes(pool: "PoolStatus") -> Iterator[str]:
    if pool.autoscale:
        yield f"scales from {pool.autoscale.min} to {pool.autoscale.max}"
    for state, count in Counter(r.state for r in pool.replicas if r.state != "ready").items():
        yield f"{count} {state}"
    yield from dict.fromkeys(one_line(r.error) for r in pool.replicas if r.error)


def _age(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"
