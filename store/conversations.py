"""What was asked and wished of a record after its report."""

from typing import Literal

import msgspec
from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.story.graph import Carried
from factdesk.contracts.values import Value
from factdesk.store.tables import messages
from factdesk.store.values import to_json

SaidKind = Literal["question", "wish"]
MessageKind = Literal[SaidKind, "feedback"]  # feedback is the story graph's, sent on by the user


class Message(Value, frozen=True):
    id: str
    kind: MessageKind
    text: str
    selection: str  # the passage of the report that it is about
    person: str
    time: str
    answer_record_id: str | None = None  # a question is answered by a small run of its own
    run_id: str | None = None
    carried: tuple[Carried, ...] = ()  # from the story graph


async def add(connection: AsyncConnection, record_id: str, message: Message) -> None:
    await connection.execute(
        insert(messages), {"record_id": record_id, "message": to_json(message)}
    )


async def of_record(connection: AsyncConnection, record_id: str) -> list[Message]:
    rows = await connection.scalars(
        select(messages.c.message)
        .where(messages.c.record_id == record_id)
        .order_by(messages.c.position)
    )
    return [msgspec.json.decode(row, type=Message) for row in rows]
