"""Writes one section with a model, or in quotes if the model cannot."""

from msgspec.structs import replace

from factdesk.agents.llm.client import Chat
from factdesk.agents.llm.failures import BadReply, ModelFailed
from factdesk.agents.llm.replies import parse, strict_schema
from factdesk.agents.ports import Job
from factdesk.agents.roles.writer.prose import paragraphs, tables
from factdesk.agents.roles.writer.prose.editing import finished
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.roles.writer.prose.rework import mend
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder
from factdesk.agents.roles.writer.prose.shapes import Prose, Table
from factdesk.agents.roles.writer.prose.streaming import Preview, json_texts
from factdesk.agents.roles.writer.prose.unsourced import answer_unsourced
from factdesk.agents.roles.writer.write import write
from factdesk.contracts.draft import TABLE_FORMS, Section
from factdesk.contracts.reliance import has_sources, is_unreliable
from factdesk.contracts.work import WriteRequest, Written

ASK_AGAIN_ABOVE = 1 / 2  # of its sentences refused
FAULTS_TOLD = 4


async def write_with(chat: Chat | None, request: WriteRequest, job: Job) -> Written:
    previous = request.previous
    if previous and previous.model and request.section.form and not previous.setback:
        return Written(await mend(request, previous, chat), models=(previous.model,))
    if previous:
        return Written(_with_history((await write(request)).section, previous))
    if chat is None or not (_is_for_model(request) or _is_unsourced(request)):
        return await write(request)
    if request.last_round:
        quoted = (await write(request)).section
        return Written(replace(quoted, model=chat.model, setback="too_late"))
    attempt = _Attempt(Material(request))
    try:
        if _is_unsourced(request):
            section = await answer_unsourced(request, chat, job)
        else:
            section = replace(await attempt.ask(chat, job), model=chat.model)
    except ModelFailed as failure:
        await chat.tell(f"{failure}; section {request.section.id} falls back to quote mode")
        quoted = attempt.with_record((await write(request)).section)
        section = replace(quoted, model=chat.model, setback=failure.setback)
    return Written(section, models=(chat.model,))


def _is_unsourced(request: WriteRequest) -> bool:
    found_nothing = any("no_evidence" in group.notes for group in request.section.groups)
    return found_nothing and not has_sources(request.task)


def _is_for_model(request: WriteRequest) -> bool:
    section = request.section
    return bool(section.form) and any(not claim.is_outdated for claim in request.claims)


def _with_history(section: Section, old: Section) -> Section:
    return replace(
        section, model=old.model, setback=old.setback, offered=old.offered, changes=old.changes
    )


class _Attempt:
    def __init__(self, material: Material) -> None:
        self._material, self._builder = material, SentenceBuilder(material)
        self._is_table = material.request.section.form in TABLE_FORMS

    async def ask(self, chat: Chat, job: Job) -> Section:
        section_id = self._material.request.section.id
        return await chat.ask(
            self._material.prompt,
            self._read,
            strict_schema(Table if self._is_table else Prose),
            lambda: Preview(job, section_id, json_texts),
        )

    def with_record(self, section: Section) -> Section:
        return replace(section, offered=self._builder.offered, changes=tuple(self._builder.refused))

    def _read(self, reply: str, last: bool) -> Section:
        material = self._material
        builder = self._builder = SentenceBuilder(material)
        if self._is_table:
            section = tables.lay_out(parse(reply, Table), builder)
        else:
            section = paragraphs.lay_out(paragraphs.read_prose(reply, material, last=last), builder)
        section = self.with_record(section)
        if not (builder.offered or section.withdrawn or material.request.section.for_author):
            raise BadReply("it has no sentence")
        too_many = len(builder.faults) > ASK_AGAIN_ABOVE * builder.offered
        is_lost = builder.faults and not any(s.claim_ids for s in section.sentences)
        if is_lost or (is_unreliable([section]) if last else too_many):
            reasons = list(dict.fromkeys(fault.reason for fault in builder.faults))[:FAULTS_TOLD]
            told = f"{len(builder.faults)} of its {builder.offered} sentences were refused"
            raise BadReply(f"{told} ({'; '.join(reasons)})", "unreliable")
        return finished(tables.tidied(section), material)
