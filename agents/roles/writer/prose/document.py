"""One call writes all the sections of a document, so that it reads as one author's.

A document too long for one reply is written in parts, in parallel.
"""

import asyncio
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt, tokens_in
from factdesk.agents.llm.failures import BadReply, ModelFailed
from factdesk.agents.llm.replies import parse, strict_schema
from factdesk.agents.ports import Job
from factdesk.agents.roles.writer.prose import paragraphs
from factdesk.agents.roles.writer.prose.editing import finished
from factdesk.agents.roles.writer.prose.material import Material, materials_of
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder
from factdesk.agents.roles.writer.prose.shapes import Document, Prose
from factdesk.agents.roles.writer.prose.streaming import Preview, json_texts
from factdesk.agents.roles.writer.write import write
from factdesk.contracts.claims import Claim, Setback
from factdesk.contracts.draft import Section
from factdesk.contracts.reliance import is_unreliable
from factdesk.contracts.work import WriteRequest

ASK_AGAIN_ABOVE = 1 / 2  # of its sentences refused
FAULTS_TOLD = 4
TOKENS_FOR_A_WORD = 3.5  # of a reply, with its JSON
EVIDENCE_SHARE = 0.7  # of the room for a prompt


async def write_document(chat: Chat, requests: Sequence[WriteRequest], job: Job) -> list[Section]:
    parts = (DocumentPart(materials_of(part), chat).write(job) for part in _parts(requests, chat))
    return [section for written in await asyncio.gather(*parts) for section in written]


def _parts(requests: Sequence[WriteRequest], chat: Chat) -> Iterator[list[WriteRequest]]:
    part: list[WriteRequest] = []
    for request in requests:
        materials = materials_of([*part, request])
        reply = TOKENS_FOR_A_WORD * sum(material.aim for material in materials)
        evidence = prompts.quoted([materials[0].entry(claim) for claim in _evidence(materials)])
        if part and (reply > chat.reply_tokens or tokens_in(evidence) > EVIDENCE_SHARE * chat.room):
            yield part
            part = []
        part.append(request)
    if part:
        yield part


def _evidence(materials: Sequence[Material]) -> list[Claim]:
    return list({claim.id: claim for each in materials for claim in each.assigned}.values())


class DocumentPart:
    def __init__(self, materials: Sequence[Material], chat: Chat) -> None:
        self._materials = {f"S{number}": each for number, each in enumerate(materials, 1)}
        self._first, self._chat = materials[0], chat
        self._builders = {key: SentenceBuilder(each) for key, each in self._materials.items()}

    async def write(self, job: Job) -> list[Section]:
        """A section that the model fails is quoted."""
        ids = {key: each.request.section.id for key, each in self._materials.items()}
        written: dict[str, Section] = {}
        failure: ModelFailed = BadReply("its reply has nothing of use there")
        try:
            written = await self._chat.ask(
                self.prompt,
                self._read,
                strict_schema(Document),
                lambda: Preview(job, lambda reply: json_texts(reply, ids)),
            )
        except ModelFailed as error:
            failure = error
        for key in (key for key in ids if key not in written):
            await self._chat.tell(f"{failure}; section {ids[key]} falls back to quote mode")
            is_refused = self._builders[key].faults and isinstance(failure, BadReply)
            written[key] = await self._quoted(key, "unreliable" if is_refused else failure.setback)
        return [self._with_history(key, written[key]) for key in ids]

    async def _quoted(self, key: str, setback: Setback) -> Section:
        request = replace(self._materials[key].request, previous=None)
        return replace(
            self._builders[key].recorded((await write(request)).section), setback=setback
        )

    def _with_history(self, key: str, section: Section) -> Section:
        old = self._materials[key].request.previous or Section("", "", (), ())
        offered, changes = old.offered + section.offered, (*old.changes, *section.changes)
        return replace(section, model=self._chat.model, offered=offered, changes=changes)

    def prompt(self, room: int) -> Prompt:
        """With as much evidence as fits `room`."""
        kinds = dict.fromkeys(each.kind for each in self._materials.values())
        instructions = self._first.instructions(
            "document",
            genre=prompts.genre(self._first.request.task),
            kinds="\n".join(f'- "{kind}": {prompts.fill(f"task_{kind}")}' for kind in kinds),
        )
        evidence, shown = _evidence(list(self._materials.values())), set()
        left = room - Prompt(instructions, self._material(evidence, quoted=False)).tokens
        for claim in sorted(evidence, key=lambda claim: -claim.relevance):
            if (cost := tokens_in(prompts.quoted(self._first.entry(claim))) + 5) < left:
                shown.add(claim.id)
                left -= cost
        evidence = [claim for claim in evidence if claim.id in shown] or evidence[:1]
        return Prompt(instructions, self._material(evidence), self._plainer(evidence))

    def _material(self, evidence: Sequence[Claim], *, quoted: bool = True) -> str:
        task, own = self._first.request.task, self._materials.values()
        here = {text for m in own for text in (m.request.section.point, m.request.section.title)}
        return prompts.material(
            question=task.question,
            **prompts.setting(task),
            sections=[{"id": key} | each.brief(evidence) for key, each in self._materials.items()],
            written_by_others=[
                text for text in self._first.request.section.beside if text not in here
            ],
            evidence=[self._first.entry(claim) for claim in evidence] if quoted else [],
        )

    @property
    def _plain_key(self) -> str:
        """The section that a model which writes no JSON is asked for."""
        of_facts = (k for k, m in self._materials.items() if m.kind in ("answer", "findings"))
        return next(of_facts, "")

    def _plainer(self, evidence: Sequence[Claim]) -> Prompt | None:
        if (material := self._materials.get(self._plain_key)) is None:
            return None
        return material.plainer([c for c in evidence if c in material.assigned])

    def _read(self, reply: str, last: bool) -> dict[str, Section]:
        """A figure that looks wrong counts against the reply. If the reply stands all the same,
        that sentence goes on to the FactChecker, so that it can be mended in its place."""
        offered = self._offered(reply, last=last)
        sections = self._laid_out(offered, strict=True)
        builders = self._builders.values()
        faults, count = [f for b in builders for f in b.faults], sum(b.offered for b in builders)
        too_many = len(faults) > ASK_AGAIN_ABOVE * count
        recorded = [b.recorded(sections[k]) for k, b in self._builders.items() if k in sections]
        is_lost = not any(s.claim_ids for section in recorded for s in section.sentences)
        if faults and (is_lost or (is_unreliable(recorded) if last else too_many)):
            reasons = "; ".join(list(dict.fromkeys(f.reason for f in faults))[:FAULTS_TOLD])
            told = f"{len(faults)} of its {count} sentences were refused ({reasons})"
            raise BadReply(told, "unreliable")
        if faults and not too_many:
            sections = self._laid_out(offered, strict=False)
        usable = {key: s for key, s in sections.items() if self._is_usable(key, s)}
        if not usable:
            raise BadReply("it has no sentence")
        return {
            key: finished(self._builders[key].recorded(section), self._materials[key])
            for key, section in usable.items()
        }

    def _offered(self, reply: str, *, last: bool) -> dict[str, Prose]:
        """If it is prose and not JSON on every try, its sentences are facts to be checked."""
        try:
            sections = parse(reply, Document).sections
        except BadReply:
            if not (last and self._plain_key) or "{" in reply:
                raise
            return {self._plain_key: paragraphs.of_plain(reply, self._materials[self._plain_key])}
        by_place = zip(self._materials, sections, strict=False)
        named = {each.id: each for each in sections if each.id in self._materials}
        return named or dict(by_place)

    def _laid_out(self, offered: dict[str, Prose], *, strict: bool) -> dict[str, Section]:
        said = paragraphs.Said(paragraphs.stated_in(offered.values(), self._first))
        self._builders = {k: SentenceBuilder(m, strict) for k, m in self._materials.items()}
        return {
            key: paragraphs.lay_out(offered[key], builder, said)
            for key, builder in self._builders.items()
            if key in offered
        }

    def _is_usable(self, key: str, section: Section) -> bool:
        builder = self._builders[key]
        if any(sentence.claim_ids for sentence in section.sentences):
            return True
        is_the_authors = builder.material.request.section.for_author
        return not builder.faults and bool(section.withdrawn or is_the_authors)
