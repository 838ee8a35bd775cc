"""Making, changing, archiving and deleting records, and making new ones from old."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.templates import template_of
from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.contracts.gate import citations_of
from factdesk.contracts.language import count_words
from factdesk.contracts.package import Content
from factdesk.contracts.people import User
from factdesk.contracts.task import MAX_QUESTION_CHARACTERS, Material, Mode, Task
from factdesk.gateway.services.access import own_record, require_idle, require_shared
from factdesk.gateway.services.materials import MAX_MATERIALS, source_for
from factdesk.gateway.services.planning import plan_by_rules
from factdesk.gateway.services.reports import dossier_of
from factdesk.store import (
    conversations,
    libraries,
    materials,
    packages,
    records,
    removal,
    templates,
)
from factdesk.store.database import Database
from factdesk.store.records import Record

MAX_LIBRARIES = 100
MAX_SESSION_CHARACTERS = 200


class Records:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def create(
        self,
        user: User,
        task: Task,
        *,
        from_records: Sequence[str] = (),
        use_basket: bool = False,
        session_id: str | None = None,
    ) -> Record:
        """An earlier record brings the passages that it cites, so it never counts as a source."""
        if session_id and not (
            len(session_id) <= MAX_SESSION_CHARACTERS and session_id.isprintable()
        ):
            raise BadInput(f"session_id must be at most {MAX_SESSION_CHARACTERS} plain characters")
        async with self._db.write() as connection:
            chosen = list(task.materials)
            for record_id in from_records:
                earlier = await records.visible(connection, user, record_id)
                chosen += _cited((await dossier_of(connection, earlier)).package.content)
            basket = []
            if use_basket:
                basket = list((await materials.in_basket(connection, user.id)).values())
                await materials.empty_basket(connection, user.id)
            task = task.changed(materials=(*chosen, *basket))
            task = await admitted(connection, user, task, chosen_before=basket)
            record_id = await records.create(connection, user.id, task, session_id=session_id)
            return await records.get(connection, record_id)

    async def validate(self, user: User, task: Task) -> None:
        async with self._db.read() as connection:
            await admitted(connection, user, task)

    async def get(self, user: User, record_id: str) -> Record:
        async with self._db.read() as connection:
            return await records.visible(connection, user, record_id)

    async def replace_task(self, user: User, record_id: str, task: Task) -> Record:
        """Replaces the task of a record that has no report yet, and drops the old task's plan."""
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            require_idle(record)
            if record.package_version is not None:
                raise WrongState("this record has a report; regenerate it", code="has_report")
            task = await admitted(connection, user, task, chosen_before=record.task.materials)
            if record.latest_run and task.materials != record.task.materials:
                raise WrongState("the materials of a record that has run cannot change")
            unplanned = {"status": "draft", "plan": None, "questions": None, "held": None}
            await records.change(connection, record_id, **records.task_columns(task), **unplanned)
            return await records.get(connection, record_id)

    async def regenerate(
        self, user: User, record_id: str, mode: Mode | None = None, feedback: str = ""
    ) -> Record:
        """The next version: the same task and plan, with the wishes of the conversation."""
        async with self._db.write() as connection:
            old = await own_record(connection, user, record_id)
            await require_shared(connection, old.owner_id, old.task.library_ids)
            said = await conversations.of_record(connection, record_id)
            wishes = [old.task.guidance, *(m.text for m in said if m.kind == "wish"), feedback]
            guidance = "\n".join(dict.fromkeys(filter(None, wishes)))[-MAX_QUESTION_CHARACTERS:]
            last = await packages.newest(connection, old.id) if guidance else None
            said_last = last.content.outputs.draft.sentences() if last else ()
            words = round(sum(count_words(sentence.text) for sentence in said_last))
            task = old.task.changed(mode=mode or old.task.mode, guidance=guidance, last_words=words)
            new_id = await records.create(
                connection,
                old.owner_id,
                task,
                parent_record_id=old.id,
                root_record_id=old.root_record_id,
                version_no=await records.last_version_no(connection, old.root_record_id) + 1,
                session_id=old.session_id,
            )
            if not task.columns:  # a grid's rows are the documents that there are when it runs
                plan = old.plan if old.plan and old.plan.sub_questions else None
                await records.set_plan(connection, new_id, plan or await plan_by_rules(task))
            return await records.get(connection, new_id)

    async def from_section(self, user: User, record_id: str, section_id: str) -> Record:
        """A draft that asks what the section was about, of the same sources."""
        async with self._db.write() as connection:
            old = await own_record(connection, user, record_id)
            await require_shared(connection, old.owner_id, old.task.library_ids)
            content = (await dossier_of(connection, old)).package.content
            parts = content.parts_of(section_id)
            if parts is None:
                raise NotFound(f"there is no section {section_id}")
            title = next(s.title for s in content.outputs.outline.sections if s.id == section_id)
            question = " ".join(part.text for part in parts)[:MAX_QUESTION_CHARACTERS] or title
            question = old.task.question if old.task.columns else question
            task = old.task.changed(question=question, topic="", goal=title, chapter=None)
            new_id = await records.create(connection, old.owner_id, task, session_id=old.session_id)
            return await records.get(connection, new_id)

    async def archive(self, user: User, record_id: str) -> Record:
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            if record.status == "running":
                raise WrongState("this record is running; cancel it first", code="already_running")
            if not record.archived:
                await removal.set_archived(connection, record_id, time.time())
            return await records.get(connection, record_id)

    async def unarchive(self, user: User, record_id: str) -> Record:
        async with self._db.write() as connection:
            await own_record(connection, user, record_id)
            await removal.set_archived(connection, record_id, None)
            return await records.get(connection, record_id)

    async def delete(self, user: User, record_id: str) -> None:
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            if not is_deletable(record):
                raise WrongState(
                    "only a record that has failed or has no report can be deleted, and this one "
                    f"is {record.status}; archive it instead",
                    code="not_deletable",
                )
            if await removal.live_runs(connection, record_id):
                raise WrongState(
                    "this record is being planned, or is answering a question",
                    code="already_running",
                )
            await removal.remove_record(connection, record_id)


async def admitted(
    connection: AsyncConnection, user: User, task: Task, chosen_before: Collection[Material] = ()
) -> Task:
    """The task as it is stored, once everything that it names is known to be the user's.

    What was `chosen_before` may have a new version since. Each run checks its materials anew.
    """
    task.validate()
    own_template = await templates.source_of(connection, user.id, task.template)
    task = task.changed(
        question=task.question.strip(),
        library_ids=tuple(dict.fromkeys(task.library_ids)),
        materials=tuple(dict.fromkeys(task.materials)),
        template_source=task.template_source or own_template or "",
    )
    template_of(task)
    if len(task.library_ids) > MAX_LIBRARIES or len(task.materials) > MAX_MATERIALS:
        raise BadInput(
            f"a task can name at most {MAX_LIBRARIES} libraries and {MAX_MATERIALS:,} materials"
        )
    scopes = [await libraries.scope(connection, user.id, id_) for id_ in task.library_ids]
    chosen = {material.source_id for material in task.materials}
    task.validate_grid(sum(scope.documents for scope in scopes) + len(chosen))
    for material in task.materials:
        if material not in chosen_before:
            await source_for(connection, user, material)
    return task


def _cited(content: Content) -> list[Material]:
    citations = [c for s in content.outputs.draft.sentences() for c in citations_of(s, content)]
    citations += [c for x in content.unknowns.conflicts for side in x.sides for c in side.citations]
    return [Material(c.source_id, c.start, c.end) for c in citations if c.quote]  # not purged


def is_deletable(record: Record) -> bool:
    unreported = record.status not in ("running", "completed") and not record.package_version
    return unreported or record.status == "failed"
