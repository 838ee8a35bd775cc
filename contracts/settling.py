"""What an editor's decision does to the text."""

from collections.abc import Collection, Sequence

from factdesk.contracts.claims import Conflict
from factdesk.contracts.draft import Sentence
from factdesk.contracts.editing import Edit, Editor, text_of
from factdesk.contracts.errors import BadInput
from factdesk.contracts.gate import OpenItem
from factdesk.contracts.item_keys import conflict_key
from factdesk.contracts.package import Content
from factdesk.contracts.settlements import sides_stated, telling_of, with_statements
from factdesk.contracts.sources import Citation
from factdesk.contracts.values import short_id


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
    return _stating(content, conflict, chosen.text, chosen.citations, person)


def rewrite(content: Content, item: OpenItem, text: str, person: str) -> Content:
    if conflict := conflict_of(content, item):
        cited = [citation for side in conflict.sides for citation in side.citations]
        return _stating(content, conflict, text, cited, person)
    if not item.sentence_id:
        raise BadInput("this item is about no one sentence; edit the draft, or override it")
    bench = Editor(content, person)
    bench.apply(Edit("edit_sentence", item.sentence_id, text))
    return bench.content()


def remove(
    content: Content, items: Sequence[OpenItem], person: str, sentence_ids: Collection[str] = ()
) -> Content:
    doomed = {*sentence_ids, *(item.sentence_id for item in items if item.sentence_id)}
    conflicts = {conflict for item in items if (conflict := conflict_of(content, item))}
    if not doomed and not conflicts:
        raise BadInput("there is no sentence or conflict to take out")
    bench, draft = Editor(content, person), content.outputs.draft
    stated = {sentence.settles for sentence in draft.sentences()}
    others = [
        other
        for other in content.unknowns.conflicts
        if other.needs_person and other not in conflicts and conflict_key(other) not in stated
    ]
    for conflict in conflicts:
        bench.drop_conflict(conflict.id)
        doomed |= sides_stated(draft, content.ledger, conflict).keys()
        doomed |= {s.id for s in draft.sentences() if s.settles == conflict_key(conflict)}
        doomed |= {*telling_of(draft, content.ledger, conflict, others)}
    for sentence_id in sorted(doomed):
        bench.apply(Edit("delete_sentence", sentence_id))
    return bench.content()


def _stating(
    content: Content, conflict: Conflict, text: str, cited: Sequence[Citation], person: str
) -> Content:
    """Deciding is not writing: the section stays one that a refresh may write again."""
    bench, key = Editor(content, person), conflict_key(conflict)
    text = text_of(Edit("add_sentence", text=text))
    statement = Sentence(
        short_id("d", key, text), "claim", text, bench.quote(cited, ()), author=person, settles=key
    )
    draft, outline = content.outputs.draft, content.outputs.outline
    conflicts, plan = content.unknowns.conflicts, content.inputs.plan
    draft = with_statements(draft, [statement], conflicts, bench.ledger, outline, plan)
    bench.set_sections(draft.sections)
    return bench.content()
