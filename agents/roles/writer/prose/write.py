"""Writes the sections of a request: with a model where the outline asks for one, else in quotes."""

import asyncio
from collections.abc import Sequence

from msgspec.structs import replace

from factdesk.agents.llm.client import Chat
from factdesk.agents.llm.failures import ModelFailed
from factdesk.agents.ports import Job
from factdesk.agents.roles.writer.prose.document import write_document
from factdesk.agents.roles.writer.prose.material import whole_section_findings
from factdesk.agents.roles.writer.prose.rework import mend
from factdesk.agents.roles.writer.prose.unsourced import answer_unsourced
from factdesk.agents.roles.writer.write import write
from factdesk.contracts.draft import Section
from factdesk.contracts.reliance import has_sources
from factdesk.contracts.work import WriteRequest, Written


async def write_with(
    chat: Chat | None, request: WriteRequest, job: Job, *, may_revise: bool = True
) -> Written:
    """Without `may_revise`, code alone deals with what failed its checks."""
    each = request.each
    reviser = chat if may_revise and not any(r.last_round for r in each) else None
    fresh = [r for r in each if not (r.previous or r.last_round) and _is_for_model(r)]
    faulted = [r for r in each if _is_prose(r)]
    fresh += [r for r in faulted if reviser and _is_to_be_rewritten(r)]
    faulted = [r for r in faulted if r not in fresh]
    written, mended = await asyncio.gather(
        write_document(chat, fresh, job) if chat else mend((), None), mend(faulted, reviser)
    )
    done = {section.id: section for section in (*written, *mended)}
    if failed := [r for r in fresh if r.previous and done[r.section.id].setback]:
        done |= {section.id: section for section in await mend(failed, None)}
    first, *more = [done.get(r.section.id) or await _without_prose(r, chat, job) for r in each]
    return Written(first, _models([first, *more]), tuple(more))


async def _without_prose(request: WriteRequest, chat: Chat | None, job: Job) -> Section:
    quoted = (await write(request)).section
    if old := request.previous:
        return replace(
            quoted, model=old.model, setback=old.setback, offered=old.offered, changes=old.changes
        )
    if chat is None or not (_is_for_model(request) or _is_unsourced(request)):
        return quoted
    if request.last_round:
        return replace(quoted, model=chat.model, setback="too_late")
    try:
        return await answer_unsourced(request, chat, job)
    except ModelFailed as failure:
        await chat.tell(f"{failure}; section {request.section.id} falls back to quote mode")
        return replace(quoted, model=chat.model, setback=failure.setback)


def _models(sections: Sequence[Section]) -> tuple[str, ...]:
    asked = (s.model for s in sections if s.model and s.setback != "too_late")
    return tuple(dict.fromkeys(asked))


def _is_unsourced(request: WriteRequest) -> bool:
    found_nothing = any("no_evidence" in group.notes for group in request.section.groups)
    return found_nothing and not has_sources(request.task)


def _is_for_model(request: WriteRequest) -> bool:
    section = request.section
    own = (claim for claim in request.claims if claim.id in section.claim_ids)
    return bool(section.form) and any(not claim.is_outdated for claim in own)


def _is_prose(request: WriteRequest) -> bool:
    previous = request.previous
    return bool(previous and previous.model and request.section.form and not previous.setback)


def _is_to_be_rewritten(request: WriteRequest) -> bool:
    edited = request.previous and any(s.author for s in request.previous.sentences)
    distrusted = any(finding.check == "unreliable_model" for finding in request.findings)
    return bool(whole_section_findings(request)) and not (edited or distrusted)
