"""Making and retiring source versions. Each runs inside the caller's write transaction."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.documents import Document
from factdesk.contracts.passages import Passage
from factdesk.contracts.policy import SourcePolicy
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import text_digest
from factdesk.store import libraries, originals, packages, sources
from factdesk.store.search import writing as index
from factdesk.store.values import new_id, today


def next_card(
    document_id: str, name: str, document: Document, last: SourceCard | None
) -> SourceCard:
    return SourceCard(
        id=new_id("src"),
        name=PurePosixPath(name).name,
        digest=text_digest(document.text),
        accessed=today(),
        document_id=document_id,
        version=last.version + 1 if last else 1,
        path=name,
        grade="A" if document.about.official else "C",
        about=document.about,
        policy=last.policy if last else SourcePolicy(),
    )


async def publish(
    connection: AsyncConnection,
    library_id: str,
    card: SourceCard,
    document: Document,
    passages: Sequence[Passage],
    replaces: SourceCard | None,
) -> None:
    if replaces:
        await retire(connection, replaces)
    await sources.add(connection, card, document)
    await index.add(connection, library_id, card.id, passages)
    await packages.rule_again_on_citers(connection, card.id)  # its text may be back


async def retire(connection: AsyncConnection, card: SourceCard) -> None:
    """Takes a version out of the index. What cited it turns stale, and can still open it."""
    await sources.retire(connection, card.id)
    await index.remove(connection, card.id)
    await packages.rule_again_on_citers(connection, card.id)


async def withdraw(
    connection: AsyncConnection, library_id: str, names: list[str] | None = None
) -> None:
    """The documents of these names, or all of them."""
    for entry in (await libraries.entries(connection, library_id, names)).values():
        if not entry.is_withdrawn:
            await libraries.note_file(connection, library_id, entry.name, entry, "", None)
        if entry.card:
            await retire(connection, entry.card)
            await originals.drop_unneeded(connection, [entry.document_id])
