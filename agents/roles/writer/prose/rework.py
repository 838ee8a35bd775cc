"""Mends a model's section. The model may narrow a sentence once; after that, code decides.

The Writer closes no finding and changes no verdict: it changes the text, and keeps the diff.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt
from factdesk.agents.llm.failures import ModelFailed
from factdesk.agents.llm.replies import parse, plain, strict_schema, without_links
from factdesk.agents.reading.quoting import leans_back
from factdesk.agents.roles.writer.prose.editing import (
    by_id,
    finished,
    is_quote,
    own_words,
    retitled,
    substituted,
    with_answer,
)
from factdesk.agents.roles.writer.prose.guards import LONGEST_CHARACTERS
from factdesk.agents.roles.writer.prose.material import Material, materials_of
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder, sentence_text
from factdesk.agents.roles.writer.prose.shapes import Revision, Revisions
from factdesk.agents.roles.writer.prose.tables import reworded_cell
from factdesk.agents.roles.writer.write import compose
from factdesk.contracts.draft import Cause, Change, Layout, Section, Sentence
from factdesk.contracts.phrases import phrase
from factdesk.contracts.work import WriteRequest

_UNWANTED = ("out_of_scope", "repetition", "unfounded_judgement")


@dataclass(frozen=True)
class _Fault:
    sentence: Sentence
    cause: Cause
    reason: str
    rewordable: bool
    withdraw: bool = False  # its passage is no better than it is


async def mend(requests: Sequence[WriteRequest], chat: Chat | None) -> list[Section]:
    """One call rewords for all of them."""
    faulted = [
        (m, old, _faults(m, old)) for m in materials_of(requests) if (old := m.request.previous)
    ]
    rewordable = [
        fault
        for material, old, faults in faulted
        for fault in faults
        if fault.rewordable and not _is_distrusted(material, old)
    ]
    revisions: dict[_Fault, Revision] = {}
    if chat and rewordable:
        try:
            revisions = await _revise([material for material, _, _ in faulted], rewordable, chat)
        except ModelFailed as failure:
            await chat.tell(f"{failure}; what failed is taken out")
    return [_mended(*each, revisions) for each in faulted]


def _is_distrusted(material: Material, section: Section) -> bool:
    """A person's words stay in any case."""
    found = (finding.check for finding in material.request.findings if not finding.closed)
    return "unreliable_model" in found and not any(s.author for s in section.sentences)


def _mended(
    material: Material, previous: Section, faults: list[_Fault], revisions: dict[_Fault, Revision]
) -> Section:
    if _is_distrusted(material, previous):
        return _as_quotes(material, previous, faults)
    found = [finding for finding in material.request.findings if not finding.closed]
    edited = any(sentence.author for sentence in previous.sentences)
    section = previous
    for fault in faults:
        section = _apply(section, fault, revisions.get(fault), material)
    section = _without_strays(previous, section, material)
    had_facts = material.own and any(fault.sentence.kind == "claim" for fault in faults)
    stand_ins = {change.after for change in section.changes if change.action == "quoted"}
    left = (s for s in section.sentences if s.kind == "claim" and s.text not in stand_ins)
    if had_facts and not edited and not any(left):
        return _as_quotes(material, previous, faults)
    for finding in (finding for finding in found if finding.check == "unanswered"):
        section = with_answer(section, finding.sub_question_id, material)
    return finished(section, material)


def _without_strays(previous: Section, section: Section, material: Material) -> Section:
    """A sentence that opens with "This" goes with the one that it pointed to."""
    changes = section.changes[len(previous.changes) :]
    gone = {change.sentence_id for change in changes if change.action == "removed"}
    for first, then in _neighbours(previous):
        is_stray = first.id in gone and then in section.sentences and leans_back(then.text)
        if is_stray and not then.author:
            gone.add(then.id)
            why = phrase("writer.pointed_to_removed", material.language)
            change = Change(then.id, then.text, "removed", "other", why)
            section = substituted(section, then, (), material)
            section = replace(section, changes=(*section.changes, change))
    return section


def _neighbours(section: Section) -> Iterator[tuple[Sentence, Sentence]]:
    """Each sentence with the next one of its block."""
    sentences = by_id(section)
    for block in section.blocks:
        yield from pairwise(sentences[id_] for id_ in block.sentence_ids)


def _faults(material: Material, section: Section) -> list[_Fault]:
    request, sentences = material.request, by_id(section)
    faults: dict[str, _Fault] = {}

    def note(id_: str, cause: Cause, reason: str, *, reword: bool, withdraw: bool = False) -> None:
        if (sentence := sentences.get(id_)) and not sentence.author and id_ not in faults:
            quoted = is_quote(sentence, material)
            worded = bool(sentence.claim_ids) and not (quoted or sentence.derivation)
            counts = not (quoted or withdraw or sentence.kind == "frame")
            cause = "other" if cause == "check" and not counts else cause
            faults[id_] = _Fault(sentence, cause, reason, reword and worded, withdraw or quoted)

    for v in request.verdicts:
        if v.verdict != "supported":
            ran = bool(v.checked) and not v.beyond_use  # otherwise the wording is not to blame
            cause: Cause = "check" if ran else "other"
            note(v.sentence_id, cause, v.reason, reword=ran, withdraw=v.beyond_use)
    for f in request.findings:
        if not f.closed:
            note(f.sentence_id, "review", f"{f.reason} {f.fix}", reword=f.check not in _UNWANTED)
    return list(faults.values())


def _as_quotes(material: Material, previous: Section, faults: list[_Fault]) -> Section:
    lost = (id_ for fault in faults if fault.withdraw for id_ in fault.sentence.claim_ids)
    changes = (Change(f.sentence.id, f.sentence.text, "removed", f.cause, f.reason) for f in faults)
    return replace(
        compose(material.request, tuple(dict.fromkeys((*previous.withdrawn, *lost)))),
        model=previous.model,
        setback="unreliable",
        offered=previous.offered,
        changes=(*previous.changes, *changes),
    )


async def _revise(
    materials: list[Material], faults: list[_Fault], chat: Chat
) -> dict[_Fault, Revision]:
    def prompt_for(room: int) -> Prompt:
        fitting = (_prompt(materials, faults[:count]) for count in range(len(faults), 0, -1))
        return next((p for p in fitting if p.tokens <= room), _prompt(materials, faults[:1]))

    answer = await chat.ask(
        prompt_for, lambda reply, _: parse(reply, Revisions), strict_schema(Revisions)
    )
    named = {f"F{number}": fault for number, fault in enumerate(faults, 1)}
    return {named[each.id]: each for each in answer.revisions if each.id in named}


def _prompt(materials: list[Material], faults: list[_Fault]) -> Prompt:
    material, offered = materials[0], {c.id: c for each in materials for c in each.offered}
    cited = dict.fromkeys(id_ for fault in faults for id_ in fault.sentence.claim_ids)
    sections = filter(None, (each.request.previous for each in materials))
    before = {then.id: first.text for section in sections for first, then in _neighbours(section)}
    listed = [
        {
            "id": f"F{number}",
            "after": before.get(fault.sentence.id, ""),
            "sentence": fault.sentence.text,
            "evidence": [material.keys[c] for c in fault.sentence.claim_ids if c in material.keys],
            "objection": fault.reason,
        }
        for number, fault in enumerate(faults, 1)
    ]
    evidence = [material.entry(claim) for claim in offered.values() if claim.id in cited]
    return Prompt(
        material.instructions("revise"), prompts.material(faults=listed, evidence=evidence)
    )


def _apply(
    section: Section, fault: _Fault, revision: Revision | None, material: Material
) -> Section:
    old, wanted = fault.sentence, revision.action if revision else ""
    said = (revision and revision.text) or ""
    builder, narrowed = SentenceBuilder(material), None
    cited = (revision and material.cited(revision.evidence)) or [
        material.claims[id_] for id_ in old.claim_ids
    ]
    if old.is_heading:
        title, checked = builder.heading(said if wanted == "narrow" else "", cited)
        if title == old.text:
            title, checked = "", []
        change = Change(old.id, old.text, "narrowed" if title else "removed", "other", fault.reason)
        section = retitled(section, old, title, checked, material)
        return replace(section, changes=(*section.changes, replace(change, after=title)))
    text = reworded_cell(section, old, said) or sentence_text(said)
    if wanted == "narrow" and text != old.text and text not in material.reserved:
        build = builder.fact if old.kind == "claim" else partial(builder.judgement, is_comment=True)
        narrowed = build(text, cited)
    unwanted = fault.withdraw or fault.cause == "review" or wanted == "remove"
    new = [narrowed] if narrowed else [] if unwanted else own_words(old, section, material)
    change = Change(
        old.id,
        old.text,
        "narrowed" if narrowed else "quoted" if new else "removed",
        fault.cause,
        fault.reason,
        after=" ".join(sentence.text for sentence in new),
        objection=without_links(plain(said[:LONGEST_CHARACTERS])) if wanted == "object" else "",
    )
    section = substituted(section, old, new, material)
    marked = Layout("placeholder", text=phrase("writer.to_verify", material.language))
    to_mark = (marked,) if wanted == "verify" and marked not in section.blocks else ()
    lost = [id_ for id_ in old.claim_ids if fault.withdraw and id_ in material.own]
    return replace(
        section,
        blocks=(*section.blocks, *to_mark),
        withdrawn=tuple(dict.fromkeys((*section.withdrawn, *lost))),
        offered=section.offered + builder.offered,
        changes=(*section.changes, change, *builder.refused),
    )
