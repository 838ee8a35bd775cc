"""Builds small cases, and runs outline, Writer and Reviewer over them as the Supervisor would."""

from dataclasses import dataclass, field, replace

from factdesk.agents.roles.planner.outline import outline
from factdesk.agents.roles.reviewer.review import review
from factdesk.agents.roles.writer.write import write
from factdesk.contracts.claims import Claim, Conflict, Coverage, Side
from factdesk.contracts.documents import About, Document, Locator, Span
from factdesk.contracts.draft import Draft
from factdesk.contracts.roles import enforce
from factdesk.contracts.sources import Citation, Source, SourceCard
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.work import OutlineRequest, ReviewRequest, Verified, WriteRequest


def card(id_="s1", name="notes.md", **about):
    return SourceCard(id_, name, digest=id_, accessed="2025-01-01", about=About(**about))


def accepted(role, request, result):
    enforce(role, request, result)
    return result


@dataclass
class Case:
    """Also the source loader: each source's text is the claims that were added to it."""

    task: Task
    plan: Plan
    claims: list = field(default_factory=list)
    conflicts: list = field(default_factory=list)
    cards: dict = field(default_factory=dict)
    texts: dict = field(default_factory=dict)
    guides: dict = field(default_factory=dict)
    coverage: dict = field(default_factory=dict)  # further fields, by need

    def claim(self, text, need="q1", source=None, *, locator=None, guide_field=None, **fields):
        source = source or card(title="Harbour notes", date="2024")
        before = self.texts.get(source.id, "")
        self.cards[source.id], self.texts[source.id] = source, f"{before}{text}\n"
        start, end = len(before), len(before) + len(text)
        if guide_field:
            guide = self.guides.setdefault(source.id, {})
            guide[guide_field] = (*guide.get(guide_field, ()), Span(start, end, text))
        claim = Claim(
            id=f"c{len(self.claims) + 1}",
            sub_question_ids=(need,) if isinstance(need, str) else need,
            text=text,
            citations=(Citation(source.id, start, end, text, locator or Locator()),),
            **{"standing": "unverified", "relevance": 0.99 ** len(self.claims)} | fields,
        )
        self.claims.append(claim)
        return claim

    def conflict(self, first, second, part="q1", *, superseded=False):
        id_, number = f"x{len(self.conflicts) + 1}", len(self.cards)
        new, old = (card(f"side{number + n}", f"side{n}.md", date="2024") for n in (0, 1))
        shared = {"conflict_id": id_} | ({} if superseded else {"standing": "disputed"})
        claims = (
            self.claim(first, part, new, **shared),
            self.claim(second, part, old, superseded_by=new.id if superseded else "", **shared),
        )
        sides = tuple(Side(c.text, c.citations, c.id, bool(c.superseded_by)) for c in claims)
        self.conflicts.append(Conflict(id_, part, sides))
        return claims

    def with_task(self, **fields):
        return replace(self, task=replace(self.task, **fields))

    @property
    def verified(self):
        answered = {part for claim in self.claims for part in claim.sub_question_ids}
        coverage = (
            Coverage(
                part.id,
                "answered" if part.id in answered else "unanswered",
                **self.coverage.get(part.id, {}),
            )
            for part in self.plan.sub_questions
        )
        return Verified(tuple(self.claims), tuple(self.conflicts), tuple(coverage))

    @property
    def sources(self):
        return tuple(self.cards.values())

    async def source(self, source_id):
        document = Document(self.texts[source_id], (), guide=self.guides.get(source_id))
        return Source(self.cards[source_id], document)

    async def outline(self, findings=()):
        request = OutlineRequest(self.task, self.plan, self.verified, self.sources, findings)
        return accepted("planner", request, await outline(request, self)).outline

    async def write(self, section, **rework):
        claims = {claim.id: claim for claim in self.claims}
        request = WriteRequest(
            self.task,
            self.plan,
            section,
            tuple(claims[id_] for id_ in section.claim_ids),
            tuple(c for c in self.conflicts if c.id in section.conflict_ids),
            self.sources,
            **rework,
        )
        return accepted("writer", request, await write(request)).section

    async def draft(self, outlined=None):
        outlined = outlined or await self.outline()
        sections = tuple([await self.write(section) for section in outlined.sections])
        return Draft(outlined.title, self.task.report_language, sections)

    async def review(self, outlined=None, draft=None, earlier=()):
        outlined = outlined or await self.outline()
        draft = draft or await self.draft(outlined)
        request = ReviewRequest(
            self.task, self.plan, outlined, draft, self.verified, self.sources, earlier
        )
        return accepted("reviewer", request, await review(request)).findings


def case(*parts, **task):
    sub_questions = tuple(SubQuestion(f"q{n}", text) for n, text in enumerate(parts, 1))
    return Case(Task(" ".join(parts), **task), Plan(sub_questions))


def needs(question, *fields, **task):
    """A case whose needs are given by their fields."""
    made = (SubQuestion(f"q{n}", **{"text": question} | f) for n, f in enumerate(fields, 1))
    return Case(Task(question, **task), Plan(tuple(made)))


def page(draft):
    """The draft as lines of text, with a mark for each kind of block."""
    lines = []
    for section in draft.sections:
        lines.append(f"# {section.title}")
        sentences = {sentence.id: sentence for sentence in section.sentences}
        for block in section.blocks:
            lines += [f"## {block.title}"] if block.title else []
            lines += [f"[{block.text}]"] if block.kind == "placeholder" else []
            mark = "1. " if block.numbered else ""
            lines += [mark + sentences[id_].text for id_ in block.sentence_ids]
            lines += ["|".join(id_ and sentences[id_].text for id_ in row) for row in block.rows]
    return lines
