"""Takes purged sources out of everything that one record and its answers have stored."""

import json
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, Table, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.events import StatusEvent
from factdesk.contracts.failures import Failure, from_column
from factdesk.contracts.gate import rule
from factdesk.contracts.orders import Turn
from factdesk.contracts.package import Content, Package, seal
from factdesk.contracts.task import Plan, Task
from factdesk.contracts.values import one_line
from factdesk.store import packages, tables
from factdesk.store.gathering.tables import shared_calls
from factdesk.store.purge.content import Marks, Redaction, marks_in
from factdesk.store.purge.tombstones import Resealed
from factdesk.store.purge.words import Mask, Words, strings_in
from factdesk.store.removal import with_answers
from factdesk.store.tables import decisions, events, messages, records, runs, work_items
from factdesk.store.values import to_json

_RECORD_JSON = ("task", "plan", "questions")
_RECORD_TEXT = ("title", "question", "summary", "last_error")
_WORDLESS_EVENTS = ("status", "plan", "handoff", "section_checked", "done")
_REMOVED_EVENT = StatusEvent("running", "this event was removed by a purge")


async def redact(
    connection: AsyncConnection,
    record_id: str,
    purged: Collection[str],
    document_ids: Collection[str],
    words: Words,
) -> list[Resealed]:
    """Redacts one record and its answers. None of their runs may be live."""
    family = with_answers(record_id)
    rows = (await connection.execute(select(records).where(records.c.id.in_(family)))).all()
    versions = {
        row.id: [await packages.get(connection, row.id, n + 1) for n in range(row.head_version)]
        for row in rows
    }
    held = {row.id: msgspec.json.decode(row.held, type=Content) for row in rows if row.held}
    contents = [*held.values(), *(p.content for each in versions.values() for p in each)]
    first = next(row for row in rows if row.id == record_id)
    marks = marks_in(msgspec.json.decode(first.task, type=Task).report_language)
    plans = [msgspec.json.decode(row.plan, type=Plan) for row in rows if row.plan]
    heads = {
        head
        for plan in (*plans, *(content.inputs.plan for content in contents))
        for need in plan.sub_questions
        if need.row and any(id_ in document_ids for id_ in need.document_ids)
        for head in (need.row, one_line(need.row))
    }
    mask = _mask_for(
        rows, [Redaction(content, purged) for content in contents], words, marks, heads
    )

    resealed = []
    for row in rows:
        await _mask(connection, records, records.c.id == row.id, mask, _RECORD_JSON, _RECORD_TEXT)
        if row.id in held:
            outline = to_json(Redaction(held[row.id], purged).result(mask))
            await connection.execute(
                update(records).where(records.c.id == row.id).values(held=outline)
            )
        before = versions[row.id]
        after = list(_resealed(before, purged, mask))
        resealed += await _replace(connection, row.id, before, after)
        lost_items = _item_keys(before, purged) - _item_keys(after, purged)
        await _redact_decisions(connection, row.id, lost_items, mask, marks)
        if row.package_version:
            await packages.show(connection, after[row.package_version - 1])
        await _redact_runs(connection, row.id, mask)
        await _mask(connection, messages, messages.c.record_id == row.id, mask, ("message",))
    return resealed


def _mask_for(
    rows: Collection[Row[Any]],
    redactions: Collection[Redaction],
    words: Words,
    marks: Marks,
    heads: set[str],
) -> Mask:
    asked = [json.loads(stored) for row in rows for stored in (row.task, row.plan) if stored]
    own = chain(strings_in(asked), (text for each in redactions for text in each.own()))
    return Mask(
        words,
        marks.short,
        removed=(text for each in redactions for text in each.removed()),
        # The marks of an earlier purge stay as they are.
        kept=chain(marks, (text for each in redactions for text in each.kept())),
        own=(text for text in own if text not in heads),
        heads=heads,
    )


def _resealed(before: list[Package], purged: Collection[str], mask: Mask) -> Iterator[Package]:
    """A digest covers its parent's, so a change carries on to every later version."""
    parent = before[0].parent if before else None
    for old in before:
        content = Redaction(old.content, purged).result(mask)
        same = (content, parent) == (old.content, old.parent)
        # A first version follows its own original, which earlier decisions name.
        new = old if same else seal(content, old.version, parent or old.digest)
        parent = new.digest
        yield new


async def _replace(
    connection: AsyncConnection, record_id: str, before: list[Package], after: list[Package]
) -> list[Resealed]:
    changed = [(old, new) for old, new in zip(before, after, strict=True) if new is not old]
    for _, new in changed:
        await connection.execute(
            update(tables.packages)
            .filter_by(record_id=record_id, version=new.version)
            .values(digest=new.digest, parent=new.parent, content=to_json(new.content))
        )
    return [Resealed(record_id, old.version, old.digest, new.digest) for old, new in changed]


def _item_keys(versions: list[Package], purged: Collection[str]) -> set[str]:
    rulings = (rule(package, (), changed) for package in versions for changed in ((), purged))
    return {item.key for ruling in rulings for item in ruling.open_items}


async def _redact_decisions(
    connection: AsyncConnection, record_id: str, lost: Collection[str], mask: Mask, marks: Marks
) -> None:
    """Redacts the decisions' words. Who decided what, and on which digest, stays on record."""
    rows = await connection.execute(select(decisions).where(decisions.c.record_id == record_id))
    for row in rows.all():
        decision = json.loads(row.decision)
        if decision.get("item") in lost:
            decision |= {name: marks.short for name in ("item_text", "text") if decision.get(name)}
        await connection.execute(
            update(decisions)
            .where(decisions.c.position == row.position)
            .values(decision=to_json(mask.json(decision)))
        )


async def _redact_runs(connection: AsyncConnection, record_id: str, mask: Mask) -> None:
    """A run that has ended needs only the account of its steps, not what they carried."""
    its = runs.c.record_id == record_id
    run_ids = select(runs.c.id).where(its)
    await connection.execute(update(runs).where(its).values(revision=None))
    await _mask(connection, runs, its, mask, ("brief",), ("error",))
    await connection.execute(delete(shared_calls).where(shared_calls.c.run_id.in_(run_ids)))
    steps = work_items.c.run_id.in_(run_ids)
    await connection.execute(
        update(work_items).where(steps).values(request=to_json(Turn(0)), result=None)
    )
    await _mask(connection, work_items, steps, mask, (), ("error",))
    told = events.c.run_id.in_(run_ids)
    await connection.execute(  # replaced, since their ids may have no gap
        update(events)
        .where(told, events.c.type.not_in(_WORDLESS_EVENTS))
        .values(type=_REMOVED_EVENT.type, data=to_json(_REMOVED_EVENT))
    )
    await _mask(connection, events, told, mask, ("data",))


def _masked(text: str, mask: Mask) -> str:
    """A failure's values one by one, so that it can still be read."""
    is_failure = isinstance(from_column(text), Failure)
    return to_json(mask.json(json.loads(text))) if is_failure else mask.text(text)


async def _mask(
    connection: AsyncConnection,
    table: Table,
    which: ColumnElement[bool],
    mask: Mask,
    json_columns: tuple[str, ...],
    text_columns: tuple[str, ...] = (),
) -> None:
    for row in (await connection.execute(select(table).where(which))).mappings().all():
        masked = {name: _masked(row[name], mask) for name in text_columns if row[name]}
        masked |= {
            name: to_json(mask.json(json.loads(row[name]))) for name in json_columns if row[name]
        }
        if changed := {name: value for name, value in masked.items() if value != row[name]}:
            key = {column.name: row[column.name] for column in table.primary_key}
            await connection.execute(update(table).filter_by(**key).values(changed))
