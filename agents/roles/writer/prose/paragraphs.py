"""Lays a model's paragraphs out. What it passed over stays out."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from factdesk.agents.llm.failures import BadReply
from factdesk.agents.llm.replies import parse
from factdesk.agents.roles.writer.prose.material import POINTERS, Material
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder, sentence_text
from factdesk.agents.roles.writer.prose.shapes import Offered, Paragraph, Prose
from factdesk.agents.roles.writer.write import frame
from factdesk.agents.text.sentences import sentences
from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Group, Layout, Section, Sentence

MOST_SENTENCES = 80

_KEY = re.compile(r"\bE\d{1,3}\b")


def read_prose(reply: str, material: Material, *, last: bool) -> Prose:
    """If it is prose and not JSON on every try, its sentences are taken as facts to be checked."""
    try:
        return parse(reply, Prose)
    except BadReply:
        if not last or "{" in reply:
            raise
    offered = [
        Offered(text=text, evidence=_KEY.findall(text) or _nearest(text, material))
        for text in sentences(reply)[:MOST_SENTENCES]
    ]
    if not any(each.evidence for each in offered):
        raise BadReply("it holds no JSON object")
    return Prose(paragraphs=[Paragraph(sentences=offered)])


def _nearest(text: str, material: Material) -> list[str]:
    words = set(terms(text))
    shared = {claim.id: len(words.intersection(terms(claim.text))) for claim in material.offered}
    best = max(shared, key=shared.__getitem__)
    return [material.keys[best]] if shared[best] else []


def lay_out(prose: Prose, builder: SentenceBuilder) -> Section:
    material, outlined = builder.material, builder.material.request.section
    written = list(_sifted(prose, builder))
    kept = [sentence for _, run in written for sentence in run]
    stated = _cited(kept, material)
    blocks: list[Layout] = []
    for at, (paragraph, run) in enumerate(written):
        under = _cited(_under_heading(written[at:]), material)
        title, checked = builder.heading(paragraph.heading, under)
        kept += checked
        ids, listed = tuple(s.id for s in run), paragraph.as_list and len(run) > 1
        blocks.append(Layout("list" if listed else "paragraph", ids, title))
        blocks += _code(paragraph, stated, material)
    if sum(bool(p.heading) for p, _ in written) > sum(bool(block.title) for block in blocks):
        # Without its own heading, a paragraph would read as part of the one before.
        blocks = [replace(block, title="") for block in blocks]
    title, checked = builder.heading(prose.heading if material.may_retitle else "", stated)

    skipped = [c for key in prose.skip for c in material.cited([key]) or () if c not in stated]
    opening, closing = _remarks(material, skipped, wrote=bool(written))
    return Section(
        outlined.id,
        title or outlined.title,
        tuple(dict.fromkeys((*checked, *opening, *kept, *closing))),
        (*_alone(opening), *blocks, *_alone(closing)),
        withdrawn=tuple(dict.fromkeys(claim.id for claim in skipped)),
    )


def _sifted(prose: Prose, builder: SentenceBuilder) -> Iterator[tuple[Paragraph, list[Sentence]]]:
    """Each paragraph that has more than links left. One that has not hands its heading on."""
    seen, heading = builder.material.reserved, ""
    facts = (each for p in prose.paragraphs for each in p.sentences if each.kind == "fact")
    stated = {c.id for each in facts for c in builder.material.cited(each.evidence) or ()}
    for paragraph in prose.paragraphs:
        run, heading = [], paragraph.heading or heading
        for offered in paragraph.sentences[: max(MOST_SENTENCES - builder.offered, 0)]:
            for sentence in filter(None, _sentences(offered, builder, stated)):
                if sentence.text not in seen:
                    seen.add(sentence.text)
                    run.append(sentence)
        if any(sentence.claim_ids for sentence in run):
            yield paragraph.model_copy(update={"heading": heading}), run
            heading = ""


def _sentences(
    offered: Offered, builder: SentenceBuilder, stated: set[str]
) -> list[Sentence | None]:
    text, cited = sentence_text(offered.text), builder.material.cited(offered.evidence) or []
    # A call to act that repeats the source's plan is that plan's statement, and is checked as one.
    own = builder.material.own
    plans = [c.context.mood == "plan" and c.id in own and c.id not in stated for c in cited]
    if offered.kind == "judgement" and not (plans and all(plans)):
        return [builder.judgement(text, cited)]
    if offered.kind == "link" and not cited:
        return [builder.link(text)]
    fact = builder.fact(text, cited)
    return [fact, builder.derived(offered.calculate, cited) if fact and offered.calculate else None]


def _under_heading(rest: Sequence[tuple[Paragraph, list[Sentence]]]) -> list[Sentence]:
    end = next((at for at, (p, _) in enumerate(rest) if at and p.heading), len(rest))
    return [sentence for _, run in rest[:end] for sentence in run]


def _cited(run: Sequence[Sentence], material: Material) -> list[Claim]:
    return [material.claims[id_] for id_ in dict.fromkeys(c for s in run for c in s.claim_ids)]


def _code(paragraph: Paragraph, stated: Sequence[Claim], material: Material) -> Iterator[Layout]:
    """The source's own text, from a source that the section cites."""
    sources = {claim.citations[0].source_id for claim in stated}
    for claim in material.cited([paragraph.code]) or ():
        if claim.citations[0].source_id in sources:
            yield Layout("code", text=claim.citations[0].quote)


def _remarks(
    material: Material, skipped: Sequence[Claim], *, wrote: bool
) -> tuple[list[Sentence], list[Sentence]]:
    """What code says before the prose, and after it."""
    request = material.request
    needs = {need.id: need.text for need in request.plan.sub_questions}
    groups = [replace(g, about=g.about or g.title) for g in material.groups if g.notes]
    for need in filter(None, dict.fromkeys(group.sub_question_id for group in material.groups)):
        own = [claim for claim in material.offered if need in claim.sub_question_ids]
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
