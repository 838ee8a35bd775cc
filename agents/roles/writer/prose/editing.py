"""Changes to a section that keep its layout: a sentence gives way to the source's own words."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.roles.writer.prose.tables import tidied
from factdesk.agents.roles.writer.write import quote, without_the_rest
from factdesk.contracts.draft import RESTATING_FORMS, TABLE_FORMS, Layout, Section, Sentence
from factdesk.contracts.language import count_words


def is_quote(sentence: Sentence, material: Material) -> bool:
    return any(material.claims[id_].text == sentence.text for id_ in sentence.claim_ids)


def own_words(
    sentence: Sentence, section: Section, material: Material, *, borrow: bool = False
) -> list[Sentence]:
    """Quotes for the section's own claims that no other sentence states.

    With `borrow`, a section that may restate others also quotes theirs, if its words allow.
    """
    if sentence.kind != "claim" or sentence.derivation or is_quote(sentence, material):
        return []
    outlined = material.request.section
    others = (s for s in section.sentences if s.kind == "claim" and not s.derivation)
    stated = {id_ for other in others if other.id != sentence.id for id_ in other.claim_ids}
    owed = [c for c in sentence.claim_ids if c not in stated and c not in section.withdrawn]
    quotes = [quote(material.request, material.claims[id_]) for id_ in owed]
    more = sum(count_words(each.text) for each in quotes) - count_words(sentence.text)
    if borrow and outlined.form in RESTATING_FORMS and _words(section) + more <= outlined.words:
        return quotes[:1] if outlined.form in TABLE_FORMS else quotes
    return [each for each in quotes if each.claim_ids[0] in material.own]


def substituted(
    section: Section, old: Sentence, new: Sequence[Sentence], material: Material
) -> Section:
    """A table's cell takes at most one sentence."""
    taken = {key for s in section.sentences if s.id != old.id for key in (s.id, s.text)}
    new = [sentence for sentence in new if not taken & {sentence.id, sentence.text}]
    if not new:
        rest = {s.id: s for s in section.sentences if s.id != old.id}
        return tidied(without_the_rest(material.request, section, rest))

    def swap(ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(i for id_ in ids for i in ([s.id for s in new] if id_ == old.id else [id_]))

    blocks = tuple(
        replace(block, sentence_ids=swap(block.sentence_ids), rows=tuple(map(swap, block.rows)))
        for block in section.blocks
    )
    sentences = tuple(each for s in section.sentences for each in (new if s == old else [s]))
    return tidied(replace(section, sentences=sentences, blocks=blocks))


def finished(section: Section, material: Material) -> Section:
    """Within its share of `max_words`, and with the author's place if the model did not take it."""
    outlined = material.request.section
    while _words(section) > outlined.words:
        written = (s for s in reversed(section.sentences) if s.kind == "claim" and not s.author)
        if not (last := next((s for s in written if not _is_own_quote(s, material)), None)):
            break
        section = substituted(section, last, own_words(last, section, material), material)
    place = Layout("placeholder", text=outlined.for_author)
    blocks = tuple(block for block in section.blocks if block != place)
    judged = any(sentence.kind == "judgement" for sentence in section.sentences)
    filled = bool(section.sentences) if outlined.form in TABLE_FORMS else judged
    return replace(
        section, blocks=blocks if filled or not outlined.for_author else (*blocks, place)
    )


def by_id(section: Section) -> Mapping[str, Sentence]:
    return {sentence.id: sentence for sentence in section.sentences}


def _is_own_quote(sentence: Sentence, material: Material) -> bool:
    return any(
        c in material.own and material.claims[c].text == sentence.text for c in sentence.claim_ids
    )


def _words(section: Section) -> float:
    return sum(map(count_words, {s.text for s in section.sentences if s.kind == "claim"}))
