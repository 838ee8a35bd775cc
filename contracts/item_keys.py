"""The key by which a decision names an open item. Stored decisions rely on it never changing."""

from factdesk.contracts.claims import Conflict
from factdesk.contracts.documents import Locator
from factdesk.contracts.draft import Change, Derivation, Draft, Layout, Operand, Section, Sentence
from factdesk.contracts.sources import Citation
from factdesk.contracts.values import short_id

# Named one by one, so that a field which a type gains voids no override and no signature.
_KEYED: dict[type, str] = {
    Citation: "source_id start end quote locator ocr",
    Locator: "page sheet row headings article",
    Draft: "title language sections withdrawn",
    Section: "id title sentences blocks withdrawn model setback offered changes edited",
    Sentence: "id kind text claim_ids attribution sub_question_id author derivation",
    Layout: "kind sentence_ids title numbered rows text",
    Change: "sentence_id before action cause reason after objection",
    Derivation: "operation operands",
    Operand: "claim_id figure",
}


def item_key(kind: str, text: str, basis: object = None) -> str:
    return short_id("i", kind, text, _keyed(basis))


def conflict_key(conflict: Conflict) -> str:
    cited = [citation for side in conflict.sides for citation in side.citations]
    return item_key("conflict", "\n".join(side.text for side in conflict.sides), cited)


def _keyed(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_keyed(each) for each in value]
    if fields := _KEYED.get(type(value)):
        return {name: _keyed(getattr(value, name)) for name in fields.split()}
    return value
