"""Taking findings out of the story graph: into a follow-up, or into a library note."""

from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story.wording import lines, short
from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.story.findings import Holders
from factdesk.contracts.story.graph import Carried, NotePreview, StoryItem
from factdesk.contracts.task import Material
from factdesk.contracts.values import one_line, text_digest
from factdesk.gateway.services.conversation import Background
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.ingest import Offer, Outcome
from factdesk.gateway.services.story import notes
from factdesk.gateway.services.story.graph import while_on
from factdesk.store import libraries, sources
from factdesk.store.conversations import Message
from factdesk.store.story import graph, read_sources, subjects

MOST_CARRIED = 50
CARRIED_CHARACTERS = 600  # of each
NOTE_SUFFIXES = (".md", ".markdown")


async def carried_item(
    connection: AsyncConnection, user: User, item_id: str
) -> tuple[StoryItem, Carried]:
    row = await graph.row(connection, user, item_id)
    item = graph.item_of(row)
    if item.gone or item.removed:
        raise WrongState(f"{item_id} was {'purged' if item.gone else 'removed'}", code="gone")
    drawn = {passage.source_id for passage in item.passages}
    drawn.update(await subjects.drawn_on(connection, graph.holders_of(row)))
    return item, Carried(item.id, item.title, tuple(sorted(drawn)))


class StoryReuse:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._db = desk, desk.db

    async def follow_up(
        self,
        user: User,
        *,
        record_id: str,
        text: str,
        item_ids: Sequence[str] = (),
        source_ids: Sequence[str] = (),
    ) -> Message:
        """The answer may cite the documents behind what is carried, never the graph's own words."""
        carried, told, chosen = list[Carried](), list[str](), list[Material]()
        async with while_on(self._db, user) as connection:
            _check_count(len(item_ids) + len(source_ids))
            for item_id in dict.fromkeys(item_ids):
                item, its = await carried_item(connection, user, item_id)
                carried.append(its)
                told.append(notes.whole(item))
                chosen += (Material(p.source_id, p.start, p.end) for p in item.passages)
            for source_id in dict.fromkeys(source_ids):
                source, words = await read_sources.read(connection, user, source_id)
                if words is None:
                    raise WrongState(f"{source_id} can no longer be read", code="gone")
                held = Holders(source.record_id, document_id=source.document_id)
                drawn = tuple(await subjects.drawn_on(connection, held))
                carried.append(Carried(source.id, source.title, drawn))
                told.append(source.title if source.kind in ("document", "report") else words)
                whole = [source.library_source_id] if source.library_source_id else drawn
                chosen += map(Material, whole)
            allowed = [
                each for each in dict.fromkeys(chosen) if await _may_use(connection, user, each)
            ]
        said = lines(*(short(each, CARRIED_CHARACTERS) for each in told))
        background = Background(tuple(carried), said, tuple(allowed))
        return await self._desk.conversation.say(user, record_id, text, "question", (), background)

    async def preview_note(
        self,
        user: User,
        *,
        item_ids: Sequence[str],
        library_id: str,
        document_id: str | None = None,
        title: str = "",
    ) -> NotePreview:
        return (await self._note(user, item_ids, library_id, document_id, title))[0]

    async def save_note(
        self,
        user: User,
        *,
        item_ids: Sequence[str],
        library_id: str,
        digest: str,
        document_id: str | None = None,
        title: str = "",
    ) -> Outcome:
        note, source_id = await self._note(user, item_ids, library_id, document_id, title)
        if note.digest != digest:
            raise WrongState(
                "the note or the finding has changed since the preview", code="stale_preview"
            )

        async def content() -> bytes:
            return note.text.encode()

        offer = Offer(note.name, content, written_from=source_id)
        (outcome,) = await self._desk.ingest.upload(user, library_id, [offer])
        if outcome.error:
            raise BadInput(f"the note cannot be saved: {outcome.error}")
        return outcome

    async def _note(
        self,
        user: User,
        item_ids: Sequence[str],
        library_id: str,
        document_id: str | None,
        title: str,
    ) -> tuple[NotePreview, str]:
        """Returns the note, and the id of the version that it adds to (empty for a new note)."""
        async with while_on(self._db, user) as connection:
            _check_count(len(item_ids))
            await libraries.check_open(connection, user.id, library_id)
            if await subjects.is_mirror(connection, library_id):
                raise WrongState(
                    "this library follows a folder on disk and would drop the note; choose another",
                    code="library_of_folder",
                )
            found = [
                (await carried_item(connection, user, id_))[0] for id_ in dict.fromkeys(item_ids)
            ]
            if document_id:
                name = await libraries.name_of(connection, library_id, document_id)
                source_id = await subjects.current_source_id(connection, document_id)
                if source_id is None or not name.lower().endswith(NOTE_SUFFIXES):
                    raise BadInput(
                        "only a Markdown note in the library can be added to", code="not_a_note"
                    )
                before = notes.as_markdown((await sources.get(connection, source_id)).document)
            else:
                title = short(one_line(title) or found[0].title)
                name, before, source_id = notes.file_name(title), notes.heading(1, title), ""
                entry = (await libraries.entries(connection, library_id, [name])).get(name)
                if entry and not entry.is_withdrawn:
                    raise WrongState(
                        f"the library has a note {name!r}; add to it, or choose another title",
                        code="note_exists",
                    )
        added = "\n\n".join(map(notes.entry, found))
        text = f"{before}\n\n{added}\n"
        digest = text_digest(f"{name}\n{text}")
        return NotePreview(library_id, document_id, name, added, text, digest), source_id


def _check_count(count: int) -> None:
    if not 1 <= count <= MOST_CARRIED:
        raise BadInput(f"choose 1 to {MOST_CARRIED} things from the story graph")


async def _may_use(connection: AsyncConnection, user: User, chosen: Material) -> bool:
    """A report stays readable after its sources are no longer shared."""
    try:
        await sources.library_of(
            connection, user, chosen.source_id, or_cited=chosen.start is not None
        )
    except NotFound:
        return False
    return True
