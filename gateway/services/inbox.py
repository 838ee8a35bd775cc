"""What waits for an editor, with all that is needed to decide it."""

from collections.abc import Iterable

from factdesk.contracts import settling
from factdesk.contracts.decisions import Decision
from factdesk.contracts.errors import Forbidden
from factdesk.contracts.gate import ItemKind, OpenItem, ReviewState, citations_of
from factdesk.contracts.package import Content
from factdesk.contracts.people import User
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.values import Value
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.render.report import describe
from factdesk.gateway.services.current_quotes import as_they_read_now
from factdesk.gateway.services.reports import dossier_of
from factdesk.store import records, users
from factdesk.store.database import Database
from factdesk.store.records import Record
from factdesk.store.values import today


class Position(Value, frozen=True):
    """A side of a conflict; or a sentence, and the passage that the checker holds against it."""

    text: str
    citations: tuple[Citation, ...]


class Attempt(Value, frozen=True):
    role: str
    step: str
    ending: str
    queries: tuple[str, ...]


class InboxItem(Value, frozen=True):
    key: str
    kind: ItemKind
    description: str
    sides: tuple[Position, ...]
    frozen: tuple[str, ...]  # the statements that cannot stand until it is decided
    tried: tuple[Attempt, ...]


class Waiting(Value, frozen=True):
    record_id: str
    title: str
    review_state: ReviewState
    version: int
    package_digest: str
    items: tuple[InboxItem, ...]  # none: it waits to be read and signed, or is due to be refreshed
    sources: tuple[SourceCard, ...]
    last_decision: Decision | None
    author: str
    updated_at: str


class Inbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def page(
        self, user: User, limit: int, cursor: str | None = None
    ) -> tuple[list[Waiting], str | None]:
        """Longest waiting first. What was returned or deferred is left out until its time."""
        if not user.may_decide:
            raise Forbidden("only an editor or an admin has an inbox")
        async with self._db.read() as connection:
            found, more = await records.awaiting(connection, user, today(), limit, cursor)
            names = await users.names_of(connection, {record.owner_id for record in found})
            return [
                _waiting(r, await dossier_of(connection, r), names[r.owner_id]) for r in found
            ], more

    async def corrections(self, user: User, outdated: Iterable[Citation]) -> dict[Citation, str]:
        """Returns what each quote's source says now, as far as the user may read it."""
        async with self._db.read() as connection:
            found = await as_they_read_now(connection, user, outdated)
        return {old: new.quote for old, (new, _) in found.items()}


def _waiting(record: Record, dossier: Dossier, author: str) -> Waiting:
    package, content = dossier.package, dossier.package.content
    items = tuple(_item(content, item) for item in dossier.ruling.open_items)
    cited = {c.source_id for item in items for side in item.sides for c in side.citations}
    return Waiting(
        record_id=record.id,
        title=record.title,
        review_state=dossier.ruling.state,
        version=package.version,
        package_digest=package.digest,
        items=items,
        sources=tuple(card for card in content.inputs.sources if card.id in cited),
        last_decision=dossier.decisions[-1] if dossier.decisions else None,
        author=author,
        updated_at=record.updated_at,
    )


def _item(content: Content, item: OpenItem) -> InboxItem:
    sides: list[Position] = []
    subjects = {settling.section_of(content, item)}
    if conflict := settling.conflict_of(content, item):
        sides = [Position(side.text, side.citations) for side in conflict.sides]
        subjects = {conflict.sub_question_id}
    for sentence in content.outputs.draft.sentences():
        if sentence.id == item.sentence_id:
            sides.append(Position(sentence.text, citations_of(sentence, content)))
    frozen = tuple(side.text for side in sides)
    for verdict in content.verdicts:
        if verdict.sentence_id == item.sentence_id and item.kind == "verdict" and verdict.span:
            sides.append(Position(verdict.reason, (verdict.span,)))
    tried = tuple(
        Attempt(step.role, step.step, step.ending, step.queries)
        for step in content.execution
        if step.subject in subjects
    )
    description = describe(item, content.outputs.draft.language)
    return InboxItem(item.key, item.kind, description, tuple(sides), frozen, tried)
