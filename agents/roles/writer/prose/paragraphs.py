"""Lays a model's paragraphs out. What it passed over stays out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from factdesk.agents.evidence.assertions import is_salutation
from factdesk.agents.llm.failures import BadReply
from factdesk.agents.roles.writer.prose import tables
from factdesk.agents.roles.writer.prose.material import POINTERS, Material
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder, sentence_text, stressed
from factdesk.agents.roles.writer.prose.shapes import Offered, Paragraph, Prose
from factdesk.agents.roles.writer.write import frame, quote, titled
from factdesk.agents.text.sentences import sentences
from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import RESTATING_FORMS, Group, Layout, Section, Sentence

MOST_SENTENCES = 80

_KEY = re.compile(r"\bE\d{1,3}\b")


@dataclass
class Said:
    """What the sections of one reply have between them."""

    stated: set[str] = field(default_factory=set)  # the claims that its facts cite
    texts: set[str] = field(default_factory=set)


class _Written(NamedTuple):
    paragraph: Paragraph
    run: list[Sentence]
    table: Section
    quotes: list[Sentence]

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return *self.run, *self.table.sentences, *self.quotes


def stated_in(sections: Iterable[Prose], material: Material) -> set[str]:
    paragraphs = [paragraph for section in sections for paragraph in section.paragraphs]
    cited = [each.evidence for p in paragraphs for each in p.sentences if each.kind == "fact"]
    cited += (cell.evidence for paragraph in paragraphs for cell in paragraph.table)
    return {claim.id for keys in cited for claim in material.cited(keys) or ()}


def of_plain(reply: str, material: Material) -> Prose:
    offered = [
        Offered(text=text, evidence=_KEY.findall(text) or _nearest(text, material))
        for text in sentences(reply)[:MOST_SENTENCES]
    ]
    if not any(each.evidence for each in offered):
        raise BadReply("it holds no JSON object")
    return Prose(paragraphs=[Paragraph(sentences=offered)])


def _nearest(text: str, material: Material) -> list[str]:
    words = set(terms(text))
    shared = {claim.id: len(words.intersection(terms(claim.text))) for claim in material.assigned}
    best = max(shared, key=shared.__getitem__)
    return [material.keys[best]] if shared[best] else []


def lay_out(prose: Prose, builder: SentenceBuilder, said: Said | None = None) -> Section:
    material, outlined = builder.material, builder.material.request.section
    written = list(_sifted(prose, builder, said or Said(stated_in([prose], material))))
    kept = [sentence for each in written for sentence in each.sentences]
    stated = _cited(kept, material)
    blocks: list[Layout] = []
    for at, (paragraph, run, table, quotes) in enumerate(written):
        under = _cited(_under_heading(written[at:]), material)
        title, checked = builder.heading(paragraph.heading, under)
        kept += checked
        ids, listed = tuple(s.id for s in run), paragraph.as_list and len(run) > 1
        own = [Layout("list" if listed else "paragraph", ids)] if run else []
        own += (*table.blocks, *_alone(quotes), *_code(paragraph, stated, material))
        blocks += titled(title, own)
    if sum(bool(each.paragraph.heading) for each in written) > sum(bool(b.title) for b in blocks):
        # Without its own heading, a paragraph would read as part of the one before.
        blocks = titled("", blocks)
    behind = list(dict.fromkeys([*stated, *material.assigned])) if stated else []
    title, checked = builder.heading(prose.heading if material.may_retitle else "", behind)

    skipped = [c for key in prose.skip for c in material.cited([key]) or () if c not in stated]
    opening, closing = _remarks(material, skipped, wrote=bool(stated))
    opening = [] if kept and is_salutation(written[0].sentences[0].text) else opening
    section = Section(
        outlined.id,
        title or outlined.title,
        tuple(dict.fromkeys((*checked, *opening, *kept, *closing))),
        (*_alone(opening), *blocks, *_alone(closing)),
        withdrawn=tuple(dict.fromkeys(claim.id for claim in skipped)),
    )
    return tables.tidied(section)


def _sifted(prose: Prose, builder: SentenceBuilder, said: Said) -> Iterator[_Written]:
    """Each paragraph that has something left. One that has not hands its heading on."""
    restates = builder.material.request.section.form in RESTATING_FORMS
    seen, heading = set() if restates else set(said.texts), ""
    for paragraph in prose.paragraphs:
        run, heading = [], paragraph.heading or heading
        for offered in paragraph.sentences[: max(MOST_SENTENCES - builder.offered, 0)]:
            for sentence in filter(None, _sentences(offered, builder, said.stated)):
                if sentence.text not in seen:
                    seen.add(sentence.text)
                    run.append(stressed(sentence, offered.text))
        said.texts.update(s.text for s in run if s.kind == "claim" and not restates)
        written = _Written(
            paragraph.model_copy(update={"heading": heading}),
            run,
            tables.lay_out(paragraph.table, paragraph.chart, builder),
            _quoted(paragraph, builder.material),
        )
        # A link that has lost what it led to would lead nowhere.
        only_links = not paragraph.table and all(s.kind == "link" for s in paragraph.sentences)
        if any(s.claim_ids for s in written.sentences) or (only_links and (run or paragraph.show)):
            yield written
            heading = ""


def _sentences(
    offered: Offered, builder: SentenceBuilder, stated: set[str]
) -> list[Sentence | None]:
    text, cited = sentence_text(offered.text), builder.material.cited(offered.evidence) or []
    # A call to act that repeats the source's plan is that plan's statement, and is checked as one.
    plans = [claim.context.mood == "plan" and claim.id not in stated for claim in cited]
    if offered.kind == "judgement" and not (plans and all(plans)):
        return [builder.judgement(text, cited)]
    if offered.kind == "comment":
        return [builder.judgement(text, cited, is_comment=True)]
    if offered.kind == "link" and not cited:
        return [builder.link(text)]
    if calculated := [claim for claim in cited if claim.program]:  # these pass only word for word
        return [builder.calculated(claim) for claim in calculated]
    fact = builder.fact(text, cited)
    return [fact, builder.derived(offered.calculate, cited) if fact and offered.calculate else None]


def _under_heading(rest: Sequence[_Written]) -> list[Sentence]:
    end = next((at for at, each in enumerate(rest) if at and each.paragraph.heading), len(rest))
    return [sentence for each in rest[:end] for sentence in each.sentences]


def _cited(run: Sequence[Sentence], material: Material) -> list[Claim]:
    return [material.claims[id_] for id_ in dict.fromkeys(c for s in run for c in s.claim_ids)]


def _code(paragraph: Paragraph, stated: Sequence[Claim], material: Material) -> Iterator[Layout]:
    """The source's own text, from a source that the section cites."""
    sources = {claim.citations[0].source_id for claim in stated}
    for claim in material.cited(paragraph.show) or ():
        if _is_code(claim) and claim.citations[0].source_id in sources:
            yield Layout("code", text=claim.citations[0].quote)


def _quoted(paragraph: Paragraph, material: Material) -> list[Sentence]:
    """Renderers draw a source's picture at the quote of its caption."""
    shown = material.cited(paragraph.show) or ()
    return [quote(material.request, claim) for claim in shown if not _is_code(claim)]


def _is_code(claim: Claim) -> bool:
    return claim.context.is_code or "\n" in claim.citations[0].quote


def _remarks(
    material: Material, skipped: Sequence[Claim], *, wrote: bool
) -> tuple[list[Sentence], list[Sentence]]:
    """What code says before the prose, and after it."""
    request = material.request
    needs = {need.id: need.text for need in request.plan.sub_questions}
    groups = [replace(g, about=g.about or g.title) for g in material.groups if g.notes]
    for need in filter(None, dict.fromkeys(group.sub_question_id for group in material.groups)):
        own = [claim for claim in material.assigned if need in claim.sub_question_ids]
        if own and all(claim in skipped for claim in own):
            about = needs.get(need, "") if len(needs) > 1 else ""
            groups.append(Group("", need, notes=("no_answer",), about=about))
    says_more = any(note not in POINTERS for group in groups for note in group.notes)
    if not (wrote or says_more or request.section.for_author):
        groups.append(Group(notes=("no_answer",)))
    told = [(note, frame(request, group, note)) for group in groups for note in group.notes]
    told = [(note, sentence) for note, sentence in told if note not in POINTERS]
    return [s for n, s in told if n == "greeting"], [s for n, s in told if n != "greeting"]


def _alone(run: Sequence[Sentence]) -> Iterator[Layout]:
    return (Layout("paragraph", (sentence.id,)) for sentence in run)
