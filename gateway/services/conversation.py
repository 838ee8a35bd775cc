"""Follow-up questions and wishes. An answer is a small run, so it is cited and checked."""

import re
import time
from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.settings.live import LiveSettings
from factdesk.contracts.errors import BadInput, FactdeskError, TryLater
from factdesk.contracts.people import User
from factdesk.contracts.report import Report
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.story.graph import Carried
from factdesk.contracts.task import MAX_QUESTION_CHARACTERS, Material, Task, Turn
from factdesk.contracts.values import Value, shortened
from factdesk.gateway.render.report import report_of
from factdesk.gateway.services.access import own_record
from factdesk.gateway.services.local_only import model_instead
from factdesk.gateway.services.records import admitted
from factdesk.gateway.services.reports import dossier_of
from factdesk.gateway.services.runs import Runs
from factdesk.store import conversations, packages, records, removal, rights
from factdesk.store.conversations import Message, MessageKind
from factdesk.store.database import Database
from factdesk.store.local_only import Reads
from factdesk.store.records import Record
from factdesk.store.values import iso_time, new_id

ANSWER_WORDS = 250
ANSWER_SECONDS = 300
CONTEXT_CHARACTERS = 300
MOST_TURNS = 30
TURNS_CHARACTERS = 6_000  # of all earlier answers together

_ASKS = re.compile(
    r"[?？]|[吗呢]\W*$|什么|哪|多少|多久|如何|怎[么样]|为何|是否|谁"
    r"|^\s*(?:who|what|when|where|which|why|how|is|are|was|were|does|did|can)\b",
    re.I,
)


class Exchange(Value, frozen=True):
    message: Message
    status: RecordStatus | None  # of the answer; a wish has none
    error: str | None
    answer: Report | None
    withheld: bool = False  # the answer cites a source that this reader may not open


class Background(Value, frozen=True):
    """What a message brings along from the story graph."""

    carried: tuple[Carried, ...] = ()
    text: str = ""
    materials: tuple[Material, ...] = ()  # which the user is known to be allowed to read


class Conversation:
    def __init__(self, db: Database, runs: Runs, live: LiveSettings) -> None:
        self._db, self._runs, self._live = db, runs, live

    async def say(
        self,
        user: User,
        record_id: str,
        text: str,
        kind: MessageKind | None = None,
        sentence_ids: Sequence[str] = (),
        background: Background = Background(),  # noqa: B008
    ) -> Message:
        """A wish is kept for the next version. A question starts the run that answers it."""
        Task(text).validate()
        kind = kind or ("question" if _ASKS.search(text) else "wish")
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            content = (await dossier_of(connection, record)).package.content
            sentences = {s.id: s.text for s in content.outputs.draft.sentences()}
            if strangers := [id_ for id_ in sentence_ids if id_ not in sentences]:
                raise BadInput(f"there is no sentence {strangers[0]!r}", code="no_such_sentence")
            selected = " ".join(sentences[id_] for id_ in sentence_ids)
            selection = (selected or background.text)[:MAX_QUESTION_CHARACTERS]
            answer_id = None
            if kind == "question":
                # What the report found outside stays at hand, without fetching it again.
                gathered = [Material(c.id) for c in content.inputs.sources if c.kind != "file"]
                said = await conversations.of_record(connection, record_id)
                wishes = (record.task.guidance, *(m.text for m in said if m.kind == "wish"))
                task = _brief_task(record.task, text).changed(
                    conversation=await _turns(connection, record, said),
                    guidance="\n".join(filter(None, wishes))[-MAX_QUESTION_CHARACTERS:],
                    audience=record.task.audience,
                    after=(selection or await _last_asked(connection, record))[:CONTEXT_CHARACTERS],
                    materials=(*record.task.materials, *gathered, *background.materials),
                )
                # What is carried is repeated in the topic, with or without its materials.
                reads = Reads(
                    source_ids=[i for each in background.carried for i in each.source_ids]
                )
                model, _ = await model_instead(
                    connection, self._live.now, record.owner_id, task.model, reads
                )
                task = task.changed(model=model)
                answer_id = await records.create(
                    connection, record.owner_id, task, kind="answer", answers=record_id
                )
        run_id = await self._start(user, answer_id) if answer_id else None
        now = iso_time(time.time())
        message = Message(
            new_id("msg"),
            kind,
            text,
            selection,
            user.name,
            now,
            answer_id,
            run_id,
            background.carried,
        )
        async with self._db.write() as connection:
            await conversations.add(connection, record_id, message)
        return message

    async def _start(self, user: User, answer_id: str) -> str:
        try:
            return await self._runs.start(user, answer_id)
        except FactdeskError:  # no message will lead to this record
            async with self._db.write() as connection:
                await removal.remove_record(connection, answer_id)
            raise

    async def history(self, user: User, record_id: str) -> list[Exchange]:
        exchanges = []
        async with self._db.read() as connection:
            await records.visible(connection, user, record_id)
            for message in await conversations.of_record(connection, record_id):
                if message.answer_record_id is None:
                    exchanges.append(Exchange(message, None, None, None))
                    continue
                answer, report = await records.get(connection, message.answer_record_id), None
                if answer.package_version:
                    if await rights.answer_is_withheld(connection, user, answer.id):
                        exchanges.append(Exchange(message, answer.status, None, None, True))
                        continue
                    dossier = await dossier_of(connection, answer)
                    report = dossier.report
                exchanges.append(Exchange(message, answer.status, answer.last_error, report))
        return exchanges

    async def ask_once(self, user: User, task: Task) -> Report:
        """Waits for the answer, and leaves no record."""
        async with self._db.write() as connection:
            task = await admitted(connection, user, _brief_task(task, task.question))
            answer_id = await records.create(connection, user.id, task, kind="answer")
        try:
            run = await self._runs.end_within(
                await self._runs.start(user, answer_id), ANSWER_SECONDS
            )
            if run.status != "completed":
                raise TryLater(f"no answer: {run.error or 'it took too long'}", code="no_answer")
            async with self._db.read() as connection:
                dossier = await dossier_of(connection, await records.get(connection, answer_id))
            return report_of(dossier.package, dossier.ruling, ())
        finally:
            async with self._db.write() as connection:
                await removal.remove_record(connection, answer_id)


async def _turns(
    connection: AsyncConnection, record: Record, said: Sequence[Message]
) -> tuple[Turn, ...]:
    """The report and every question since. The longer the conversation, the shorter each answer."""
    asked = [message for message in said if message.answer_record_id][-MOST_TURNS:]
    room = TURNS_CHARACTERS // (len(asked) + 1)

    async def turn(question: str, answer_id: str | None) -> Turn:
        package = await packages.newest(connection, answer_id) if answer_id else None
        sentences = package.content.outputs.draft.sentences() if package else ()
        answer = " ".join(sentence.text for sentence in sentences if sentence.claim_ids)
        return Turn(shortened(question, CONTEXT_CHARACTERS), shortened(answer, room))

    # What a message brought along may come from a library that this follow-up must not draw on.
    later = [await turn(m.text, None if m.carried else m.answer_record_id) for m in asked]
    return await turn(record.task.question, record.id), *later


async def _last_asked(connection: AsyncConnection, record: Record) -> str:
    """Returns the last question as its plan spells it out, so that 那浙江呢 can follow 那四川呢."""
    answers = [m.answer_record_id for m in await conversations.of_record(connection, record.id)]
    if last := next(filter(None, reversed(answers)), None):
        record = await records.get(connection, last)
    needs = record.plan.sub_questions if record.plan and last else ()
    return needs[-1].text if needs else record.task.question


def _brief_task(task: Task, question: str) -> Task:
    return Task(
        question,
        max_words=ANSWER_WORDS,
        library_ids=task.library_ids,
        materials=task.materials,
        knowledge_bases=task.knowledge_bases,
        web=task.web,
        papers=task.papers,
        model=task.model,
    )
