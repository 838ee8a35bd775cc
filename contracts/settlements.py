"""How each conflict stands once people have decided, and the text that agrees with that.

A choice is a decision and a sentence. The sentence lasts exactly as long as the decision holds:
through a rerun that meets the same conflict, and no longer than the conflict's quotes.
"""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from factdesk.contracts import placing
from factdesk.contracts.claims import Claim, Conflict
from factdesk.contracts.decisions import Decision, signature_on
from factdesk.contracts.draft import Draft, Outline, Sentence
from factdesk.contracts.item_keys import conflict_key
from factdesk.contracts.package import Content, Package
from factdesk.contracts.task import Plan
from factdesk.contracts.values import Value, one_line

STATING = ("choose_side", "rewrite")  # the actions that put a sentence in a conflict's place


class Settlement(Value, frozen=True):
    decision: Decision
    chosen: int | None = None  # the index of a side


def settlements(package: Package, decisions: Sequence[Decision]) -> dict[str, Settlement]:
    """By conflict id. A choice that the text no longer follows settles nothing, unless signed."""
    content, found = package.content, {}
    signed = signature_on(package.digest, decisions)
    for conflict in (c for c in content.unknowns.conflicts if c.needs_person):
        key = conflict_key(conflict)
        made = [d for d in decisions if d.person and d.item == key and d.settles("conflict")]
        if not made:
            continue
        chosen, texts = None, [side.text for side in conflict.sides]
        if made[-1].action == "choose_side" and made[-1].text in texts:
            chosen = texts.index(made[-1].text)
            stated = sides_stated(content.outputs.draft, content.ledger, conflict)
            if not signed and set(stated.values()) != {chosen}:
                continue
        found[conflict.id] = Settlement(made[-1], chosen)
    return found


def sides_stated(draft: Draft, ledger: Iterable[Claim], conflict: Conflict) -> dict[str, int]:
    """By sentence id, the index of the one side that a claim repeats or rests on."""
    quotes = {claim.id: {c.quote for c in claim.citations} for claim in ledger}
    own = [{c.quote for c in side.citations} for side in conflict.sides]
    shared = set.intersection(*own)  # a table's head, a lead-in
    stated = {}
    for sentence in (s for s in draft.sentences() if s.kind == "claim"):
        cited = {quote for id_ in sentence.claim_ids for quote in quotes.get(id_, ())} - shared
        sides = [at for at, side in enumerate(conflict.sides) if _says(sentence, side.text)]
        sides = sides or [at for at, its in enumerate(own) if its & cited]
        if len(sides) == 1:
            stated[sentence.id] = sides[0]
    return stated


def telling_of(
    draft: Draft, ledger: Sequence[Claim], conflict: Conflict, still_open: Iterable[Conflict]
) -> list[str]:
    """The frames which say that its question is in dispute, unless another conflict keeps it so."""
    parts = _parts(conflict, ledger).difference(*(_parts(other, ledger) for other in still_open))
    return [s.id for s in _dispute_frames(draft) if s.sub_question_id in parts]


def with_statements(
    draft: Draft,
    statements: Iterable[Sentence],
    conflicts: Sequence[Conflict],
    ledger: Sequence[Claim],
    outline: Outline,
    plan: Plan,
) -> Draft:
    """Each statement whose conflict stands takes the place of what told of it. Others go."""
    standing = {conflict_key(c): c for c in conflicts if c.needs_person}
    draft = _without(draft, [s.id for s in draft.sentences() if s.settles not in ("", *standing)])
    due = [s for s in statements if s.settles in standing]
    settled = {s.settles for s in (*due, *draft.sentences())}
    still_open = [conflict for key, conflict in standing.items() if key not in settled]
    for statement in due:
        conflict = standing[statement.settles]
        earlier = {s.id for s in draft.sentences() if s.settles == statement.settles}
        stated = {*earlier, *sides_stated(draft, ledger, conflict)} - {s.id for s in due}
        if all(sentence.id != statement.id for sentence in draft.sentences()):
            near = [*telling_of(draft, ledger, conflict, ()), *stated]
            draft = _placed(draft, statement, conflict, near, outline, plan)
        draft = _without(draft, [*telling_of(draft, ledger, conflict, still_open), *stated])
    return draft


def allowing_statements(outline: Outline, draft: Draft) -> Outline:
    """An outline names all that a section may cite, so also what a person's section holds,
    what an editor has put into any, and what prose has drawn from another section of prose."""
    shared = {id_ for section in outline.sections if section.form for id_ in section.claim_ids}
    cited = {
        section.id: dict.fromkeys(
            id_
            for s in section.sentences
            for id_ in s.claim_ids
            if s.settles or section.edited or (section.model and id_ in shared)
        )
        for section in draft.sections
    }
    sections = (
        replace(s, claim_ids=(*s.claim_ids, *(i for i in cited[s.id] if i not in s.claim_ids)))
        for s in outline.sections
    )
    return replace(outline, sections=tuple(sections))


def marked(content: Content, decisions: Sequence[Decision]) -> Content:
    """Release 0.2 kept a choice as its editor's own writing, which no refresh would touch."""
    draft, sections = content.outputs.draft, []
    for section in draft.sections:
        sentences = tuple(
            replace(s, settles=made.item) if (made := _unmarked_choice(s, decisions)) else s
            for s in section.sentences
        )
        if sentences != section.sentences:
            edited = any(s.author and not s.settles for s in sentences)
            section = replace(section, sentences=sentences, edited=edited)
        sections.append(section)
    return _with_draft(content, replace(draft, sections=tuple(sections)))


def as_decided(package: Package, decisions: Sequence[Decision]) -> Content:
    """What to show. It differs from what is stored only where release 0.2 stored a choice:
    at the end of a section, and beside whatever an earlier choice or a rerun had left."""
    content, settled = package.content, settlements(package, decisions)
    draft, ledger, conflicts = content.outputs.draft, content.ledger, content.unknowns.conflicts
    taken = {id_ for id_, each in settled.items() if each.decision.action in STATING}
    still_open = [c for c in conflicts if c.needs_person and c.id not in taken]
    for conflict in (c for c in conflicts if c.id in settled):
        settlement, stated = settled[conflict.id], sides_stated(draft, ledger, conflict)
        chosen = [s for s in draft.sentences() if s.id in stated and _unmarked_choice(s, decisions)]
        gone = [s.id for s in chosen if stated[s.id] != settlement.chosen]
        if conflict.id in taken:
            gone += telling_of(draft, ledger, conflict, still_open)
        draft = _without(draft, gone)
        for sentence in (s for s in chosen if s.id not in gone):
            draft = _moved(draft, sentence, conflict, content.inputs.plan)
    return _with_draft(content, draft)


def _moved(draft: Draft, sentence: Sentence, conflict: Conflict, plan: Plan) -> Draft:
    sections = (
        placing.under_its_question(each, sentence, conflict.sub_question_id, plan.sub_questions)
        if sentence in each.sentences
        else each
        for each in draft.sections
    )
    return replace(draft, sections=tuple(sections))


def _placed(
    draft: Draft,
    statement: Sentence,
    conflict: Conflict,
    near: Collection[str],
    outline: Outline,
    plan: Plan,
) -> Draft:
    sections = list(draft.sections)
    places = ((at, s.id) for at, each in enumerate(sections) for s in each.sentences)
    if place := next((place for place in places if place[1] in near), None):
        at, neighbour = place
        sections[at] = placing.beside(sections[at], statement, neighbour)
    else:
        homes = {each.id for each in outline.sections if conflict.id in each.conflict_ids}
        at = next((at for at, each in enumerate(sections) if each.id in homes), 0)
        part, parts = conflict.sub_question_id, plan.sub_questions
        sections[at] = placing.under_its_question(sections[at], statement, part, parts)
    return replace(draft, sections=tuple(sections))


def _unmarked_choice(sentence: Sentence, decisions: Sequence[Decision]) -> Decision | None:
    if sentence.settles or not sentence.author:
        return None
    choices = (d for d in reversed(decisions) if d.action == "choose_side")
    own = (d for d in choices if d.person == sentence.author and _says(sentence, d.text))
    return next(own, None)


def _dispute_frames(draft: Draft) -> Iterable[Sentence]:
    return (s for s in draft.sentences() if s.kind == "frame" and s.id.endswith("disputed"))


def _parts(conflict: Conflict, ledger: Iterable[Claim]) -> set[str]:
    contested = (claim for claim in ledger if claim.conflict_id == conflict.id)
    return {conflict.sub_question_id, *(id_ for c in contested for id_ in c.sub_question_ids)}


def _says(sentence: Sentence, text: str) -> bool:
    return one_line(sentence.text) == one_line(text)


def _without(draft: Draft, sentence_ids: Collection[str]) -> Draft:
    return replace(draft, sections=tuple(placing.without(s, sentence_ids) for s in draft.sections))


def _with_draft(content: Content, draft: Draft) -> Content:
    return replace(content, outputs=replace(content.outputs, draft=draft))
