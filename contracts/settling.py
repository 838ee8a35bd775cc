"""What an editor's decision does to the text."""

from collections.abc import Collection, Sequence

from factdesk.contracts.claims import Conflict
from factdesk.contracts.editing import Edit, Workbench
from factdesk.contracts.errors import BadInput
from factdesk.contracts.gate import OpenItem
from factdesk.contracts.package import Content


def conflict_of(content: Content, item: OpenItem) -> Conflict | None:
    return next((c for c in content.unknowns.conflicts if c.id == item.conflict_id), None)


def section_of(content: Content, item: OpenItem) -> str:
    """Where the item stands; the first section for one that has no place."""
    for section in content.outputs.draft.sections:
        if any(sentence.id == item.sentence_id for sentence in section.sentences):
            return section.id
    outlined = content.outputs.outline.sections
    return next((s.id for s in outlined if item.conflict_id in s.conflict_ids), outlined[0].id)


def choose_side(content: Content, item: OpenItem, side: int, person: str) -> Content:
    """That side is stated. Both stay on show, since a decision erases no objection."""
    conflict = conflict_of(content, item)
    if conflict is None or not 1 <= side <= len(conflict.sides):
        raise BadInput("choose_side needs a conflict, and the number of one of its sides")
    chosen = conflict.sides[side - 1]
    bench = _without_telling_of(content, conflict, person)
    addition = Edit("add_sentence", text=chosen.text, section_id=section_of(content, item))
    bench.apply(addition, bench.quote(chosen.citations, ()))
    return bench.content()


def rewrite(content: Content, item: OpenItem, text: str, person: str) -> Content:
    if conflict := conflict_of(content, item):
        bench = _without_telling_of(content, conflict, person)
        cited = bench.quote([c for side in conflict.sides for c in side.citations], ())
        bench.apply(Edit("add_sentence", text=text, section_id=section_of(content, item)), cited)
    elif item.sentence_id:
        bench = Workbench(content, person)
        bench.apply(Edit("edit_sentence", item.sentence_id, text))
    else:
        raise BadInput("this item is about no one sentence; edit the draft, or override it")
    return bench.content()


def remove(
    content: Content, items: Sequence[OpenItem], person: str, sentence_ids: Collection[str] = ()
) -> Content:
    doomed = {*sentence_ids, *(item.sentence_id for item in items if item.sentence_id)}
    conflicts = {conflict for item in items if (conflict := conflict_of(content, item))}
    if not doomed and not conflicts:
        raise BadInput("there is no sentence or conflict to take out")
    bench = Workbench(content, person)
    for conflict in conflicts:
        bench.drop_conflict(conflict.id)
        doomed |= _telling_of(content, conflict)
    for sentence_id in sorted(doomed):
        bench.apply(Edit("delete_sentence", sentence_id))
    return bench.content()


def _without_telling_of(content: Content, conflict: Conflict, person: str) -> Workbench:
    bench = Workbench(content, person)
    for sentence_id in sorted(_telling_of(content, conflict)):
        bench.apply(Edit("delete_sentence", sentence_id))
    return bench


def _telling_of(content: Content, conflict: Conflict) -> set[str]:
    """The sentences that state a side, and the frame that says the part is in dispute."""
    sides = {side.claim_id for side in conflict.sides}
    others = (c for c in content.unknowns.conflicts if c != conflict and c.needs_person)
    part = conflict.sub_question_id
    last_of_its_part = all(other.sub_question_id != part for other in others)
    return {
        s.id
        for s in content.outputs.draft.sentences()
        if sides.intersection(s.claim_ids)
        or (last_of_its_part and s.sub_question_id == part and s.id.endswith("disputed"))
    }
