"""Takes purged documents out of every user's story graph. A deleted record goes by foreign keys."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Table, delete, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.language import language_of
from factdesk.store import tables
from factdesk.store.purge.content import marks_in
from factdesk.store.purge.words import Mask, Words
from factdesk.store.story import reviews
from factdesk.store.story.tables import corrections, items, marks, snapshots, suggestions


async def erase(
    connection: AsyncConnection,
    document_ids: Collection[str],
    record_ids: Collection[str],
    words: Words,
) -> None:
    """`record_ids` are the records that the purge rewrites, since they held the documents.

    Whatever was drawn from any of them is blanked, as it may hold the words in any wording. The
    next review reads those records again, and fills in what they still say.
    """
    await reviews.interrupt_all(connection)
    its = tables.sources.c.document_id.in_(document_ids)
    source_ids = list(await connection.scalars(select(tables.sources.c.id).where(its)))
    held = _held(items, document_ids, record_ids)
    reached = held & (items.c.type != "story_line")

    # What a user wrote on an item that cited the document may be its words, reworded.
    citing = or_(
        _held(items, document_ids, ()),
        *(items.c.passages.contains(id_, autoescape=True) for id_ in source_ids),
    )
    unowned = {"own_title": None, "own_text": None, "own_terms": None}
    await connection.execute(update(items).where(reached, citing).values(unowned))
    ids = select(items.c.id).where(held)
    await connection.execute(delete(corrections).where(corrections.c.item_id.in_(ids)))
    await connection.execute(delete(suggestions).where(suggestions.c.item_id.in_(ids)))
    blank = {"terms": "", "text": "", "cites": "[]", "passages": "[]", "key": None}
    await connection.execute(
        update(items)
        .where(reached)
        .values(title=marks_in("en").short, gone=True, current=False, **blank)
    )
    await connection.execute(delete(snapshots).where(_held(snapshots, document_ids, record_ids)))
    await connection.execute(
        delete(marks).where(marks.c.subject_id.in_([*document_ids, *record_ids]))
    )
    await _mask_the_rest(connection, words)
    libraries = select(tables.documents.c.library_id).where(tables.documents.c.id.in_(document_ids))
    lines = (items.c.type == "story_line") & or_(held, items.c.library_id.in_(libraries))
    await _mask_lines(connection, lines, words)


def _held(
    table: Table, document_ids: Collection[str], record_ids: Collection[str]
) -> ColumnElement[bool]:
    return or_(
        table.c.document_id.in_(document_ids),
        table.c.other_document_id.in_(document_ids),
        table.c.record_id.in_(record_ids),
        table.c.other_record_id.in_(record_ids),
    )


async def _mask_lines(
    connection: AsyncConnection, which: ColumnElement[bool], words: Words
) -> None:
    """A story line stays, to say that something is gone. It is named after a question or a file."""
    for row in (await connection.execute(select(items).where(which))).all():
        mask = Mask(words, marks_in(language_of(row.title)).short)
        values = {"title": mask.text(row.title), "text": mask.text(row.text), "cites": "[]"}
        if (values["title"], values["text"]) != (row.title, row.text):
            values["terms"] = ""
        await connection.execute(update(items).where(items.c.id == row.id).values(values))


async def _mask_the_rest(connection: AsyncConnection, words: Words) -> None:
    """Users may have quoted the document anywhere, also in wordings since changed."""
    mask = Mask(words, marks_in("en").short)
    owned = select(items.c.id, items.c.own_title, items.c.own_text).where(
        items.c.own_text.is_not(None)
    )
    for id_, title, text in (await connection.execute(owned)).all():
        if (masked := (mask.text(title), mask.text(text))) != (title, text):
            values = {"own_title": masked[0], "own_text": masked[1], "own_terms": None}
            await connection.execute(update(items).where(items.c.id == id_).values(values))
    earlier = await connection.execute(select(corrections.c.item_id, corrections.c.before))
    quoting = {
        id_
        for id_, before in earlier
        if mask.text(before.replace("\\n", " ")) != before.replace("\\n", " ")
    }
    await connection.execute(delete(corrections).where(corrections.c.item_id.in_(quoting)))
