"""A summary is written anew at every change. What its user corrected goes on into the next."""

import time
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

from sqlalchemy import insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store.story.tables import corrections, items
from factdesk.store.values import new_id


def with_correction(base: str, corrected: str, new: str) -> str:
    """`new`, without the lines that the user took out of `base` and with those that they wrote."""
    old, own, lines = base.splitlines(), corrected.splitlines(), new.splitlines()
    for step, a, b, c, d in SequenceMatcher(None, old, own, autojunk=False).get_opcodes():
        if step == "equal":
            continue
        replaced = [at for at, line in enumerate(lines) if line in old[a:b]]
        before = [at + 1 for at, line in enumerate(lines) if line in own[:c]]
        at = replaced[0] if replaced else max(before, default=0)
        rest = [line for line in lines[at:] if line not in old[a:b]]
        lines = [*lines[:at], *(line for line in own[c:d] if line not in lines[:at] + rest), *rest]
    return "\n".join(lines)


async def carry_correction(
    connection: AsyncConnection, user_id: str, new: Mapping[str, Any]
) -> None:
    """Copies the user's correction from the summary before `new`. It can be undone as usual."""
    earlier = select(items).where(
        items.c.line_id == new["line_id"], items.c.kind == "stage", items.c.id != new["id"]
    )
    newest_first = (items.c.current.desc(), items.c.time.desc())
    old = (await connection.execute(earlier.order_by(*newest_first).limit(1))).first()
    if old is None or old.own_text is None or old.removed or old.gone:
        return
    title = new["title"] if old.own_title == old.title else old.own_title
    text = with_correction(old.text, old.own_text, new["text"])
    if (title, text) == (new["title"], new["text"]):
        return
    # The user's words may repeat the record that they were written on.
    other = old.record_id if old.record_id != new["record_id"] else old.other_record_id
    await connection.execute(
        update(items)
        .where(items.c.id == new["id"])
        .values(
            own_title=title,
            own_text=text,
            own_terms=f"{new['terms']} {old.own_terms or ''}",
            other_record_id=new["other_record_id"] or other,
        )
    )
    note = {"item_id": new["id"], "user_id": user_id, "number": 1, "action": "edit", "before": "{}"}
    await connection.execute(
        insert(corrections).values(id=new_id("cor"), created_at=time.time(), **note)
    )
