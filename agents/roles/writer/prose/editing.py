"""Changes to a model's section that touch one sentence and leave the rest as it is."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from factdesk.agents.evidence.parties import names
from factdesk.agents.roles.writer.attribution import short_attribution
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.roles.writer.prose.tables import tidied
from factdesk.agents.roles.writer.write import frame, quote
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import TABLE_FORMS, Group, Layout, Section, Sentence
from factdesk.contracts.language import count_words, language_of

LONGEST_STAND_IN = 2  # times the length of the sentence whose place it takes


def is_quote(sentence: Sentence, material: Material) -> bool:
    return any(material.claims[id_].text == sentence.text for id_ in sentence.claim_ids)


def own_words(sentence: Sentence, section: Section, material: Material) -> list[Sentence]:
    """The passage behind a stopped sentence, where it can stand in the prose in its place."""
    if sentence.kind != "claim" or sentence.derivation or is_quote(sentence, material):
        return []
    claim, *more = (material.claims[id_] for id_ in sentence.claim_ids)
    others = (s for s in section.sentences if s.kind == "claim" and s.id != sentence.id)
    said = claim.text in material.reserved or any(claim.id in s.claim_ids for s in others)
    fits = count_words(claim.text) <= LONGEST_STAND_IN * count_words(sentence.text)
    if more or said or not fits or language_of(claim.text) != material.language:
        return []
    return [quote(material.request, claim)]


def substituted(
    section: Section, old: Sentence, new: Sequence[Sentence], material: Material
) -> Section:
    """A table's cell takes at most one sentence."""
    taken = {key for s in section.sentences if s.id != old.id for key in (s.id, s.text)}
    new = [sentence for sentence in new if not taken & {sentence.id, sentence.text}]

    def swap(ids: Sequence[str], gap: Sequence[str] = ()) -> tuple[str, ...]:
        put = [sentence.id for sentence in new] or gap
        return tuple(each for id_ in ids for each in (put if id_ == old.id else [id_]))

    blocks = [
        replace(b, sentence_ids=swap(b.sentence_ids), rows=tuple(swap(r, [""]) for r in b.rows))
        for b in section.blocks
    ]
    sentences = tuple(each for s in section.sentences for each in (new if s == old else [s]))
    return tidied(replace(section, sentences=sentences, blocks=tuple(_not_empty(blocks))))


def _not_empty(blocks: Sequence[Layout]) -> Iterator[Layout]:
    title = ""
    for block in blocks:
        title = block.title or title
        if block.sentence_ids or block.rows or block.text:
            yield replace(block, title=title)
            title = ""


def retitled(
    section: Section, old: Sentence, title: str, new: Sequence[Sentence], material: Material
) -> Section:
    """With no `title`, the outline's comes back, or the section goes without sub-headings."""
    sentences = (*new, *(s for s in section.sentences if s != old))
    if section.title == old.text:
        section = replace(section, title=title or material.request.section.title)
    blocks = section.blocks
    if any(block.title == old.text for block in blocks):
        # Without its own heading, a paragraph would read as part of the one before.
        titles = (title and (title if b.title == old.text else b.title) for b in blocks)
        blocks = tuple(replace(b, title=t) for b, t in zip(blocks, titles, strict=True))
    return tidied(replace(section, sentences=sentences, blocks=blocks))


def with_answer(section: Section, need_id: str, material: Material) -> Section:
    """The best passage on a need that the model left out without skipping it."""
    own = (c for c in material.assigned if need_id in c.sub_question_ids)
    usable = [c for c in own if c.id not in section.withdrawn and c.text not in material.reserved]
    room = material.request.section.words
    if not (usable := [claim for claim in usable if count_words(claim.text) <= room]):
        lost = (c.id for c in material.assigned if need_id in c.sub_question_ids)
        return replace(section, withdrawn=tuple(dict.fromkeys((*section.withdrawn, *lost))))
    added = quote(material.request, max(usable, key=lambda claim: claim.relevance))
    if added.id in by_id(section) or material.request.section.form in TABLE_FORMS:
        return section
    blocks = (*section.blocks, Layout("paragraph", (added.id,)))
    return replace(section, sentences=(*section.sentences, added), blocks=blocks)


def finished(section: Section, material: Material) -> Section:
    """Within its share of `max_words`, attributed, and never empty."""
    outlined = material.request.section
    while _words(section) > outlined.words:
        facts = [s for s in section.sentences if s.kind == "claim" and not s.author]
        if not (cut := [s for s in facts if not is_quote(s, material)] or facts):
            break
        section = substituted(section, cut[-1], (), material)
    place = Layout("placeholder", text=outlined.for_author)
    blocks = tuple(block for block in section.blocks if block != place)
    if outlined.for_author and not any(sentence.claim_ids for sentence in section.sentences):
        blocks = (*blocks, place)
    elif not blocks:
        told = frame(material.request, Group(), "withdrawn")
        section, blocks = replace(section, sentences=(told,)), (Layout("paragraph", (told.id,)),)
    return _attributed(replace(section, blocks=blocks), material)


def by_id(section: Section) -> Mapping[str, Sentence]:
    return {sentence.id: sentence for sentence in section.sentences}


def _attributed(section: Section, material: Material) -> Section:
    """Footnotes name the sources. A lone unofficial one is also named, once a paragraph."""
    sentences, outlined = dict(by_id(section)), material.request.section
    is_the_only_one, named = len(material.request.sources) == 1, set[str]()
    for block in (block for block in section.blocks if block.kind in ("paragraph", "list")):
        run = (sentences[id_] for id_ in block.sentence_ids)
        facts = [s for s in run if s.kind == "claim" and not (s.author or s.derivation)]
        cited = {s.id: [material.claims[id_] for id_ in s.claim_ids] for s in facts}
        unofficial = {_lead(claim, material) for each in cited.values() for claim in each} - {""}
        is_lone = len(unofficial) == 1 and outlined.names_sources
        named = named if is_the_only_one else set()
        if is_the_only_one and _goes_without_saying(facts, material):
            named |= unofficial
        for sentence in facts:
            claims = cited[sentence.id]
            owed = (_lead(c, material) for c in claims if is_lone or _needs_warning(c, material))
            leads = [lead for lead in dict.fromkeys(owed) if lead and lead not in named]
            named.update(leads)
            if any(_names_speaker(sentence, claim) for claim in claims):
                leads = []
            whose = _joined(leads, material)
            if is_quote(sentence, material) and _stands_in(sentence):
                # It may need its setting, which prose would have spelled out.
                whose = quote(material.request, claims[0]).attribution
            sentences[sentence.id] = replace(sentence, attribution=whose)
    return replace(section, sentences=tuple(sentences.values()))


def _goes_without_saying(facts: Sequence[Sentence], material: Material) -> bool:
    """The only source needs no naming if the reader knows it, or it has a file's name alone."""
    card = material.request.sources[0]
    subjects = (material.claims[id_].context.subject for fact in facts for id_ in fact.claim_ids)
    known_as = {card.about.title, card.about.issuer, *subjects} - {""}
    said = [fact.text for fact in facts] + [material.request.task.question] * bool(
        card.about.issuer
    )
    is_named = any(names(text, name) for name in known_as for text in said)
    return (is_named or not card.about.title) and not (card.retracted or card.abstract_only)


def _stands_in(sentence: Sentence) -> bool:
    """Whether code put it there. A model that copies a passage has set it in its paragraph."""
    return sentence.id.endswith(sentence.claim_ids[0])


def _needs_warning(claim: Claim, material: Material) -> bool:
    card = material.cards[claim.citations[0].source_id]
    return card.retracted or card.abstract_only


def _lead(claim: Claim, material: Material) -> str:
    card = material.cards[claim.citations[0].source_id]
    stands = card.about.official or claim.standing == "confirmed"
    if stands and not _needs_warning(claim, material):
        return ""
    return short_attribution(claim, card, material.language)


def _names_speaker(sentence: Sentence, claim: Claim) -> bool:
    """A sentence such as "Williams said…" has told the reader whose word it is."""
    return any(
        name in sentence.text for name in claim.context.speaker.split() if not name.isupper()
    )


def _joined(leads: Sequence[str], material: Material) -> str:
    first, *others = leads or [""]
    if material.language == "zh":
        return "、".join([first, *(o.removeprefix("根").removeprefix("据") for o in others)])
    return " and ".join([first, *(other.removeprefix("According to ") for other in others)])


def _words(section: Section) -> float:
    return sum(map(count_words, {s.text for s in section.sentences if s.kind == "claim"}))
