"""What a model's sentence takes from its paragraph: what "this" points to, and whom it is about.

"Zhejiang grew by 5.5%. Exports rose by 9%." gives both figures to Zhejiang, whatever the second
sentence cites.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from factdesk.agents.evidence.parties import names, names_speaker
from factdesk.agents.reading.context import same_subject
from factdesk.agents.reading.context.subjects import kind_of_subject
from factdesk.agents.reading.quoting import leans_back, opens_with_person
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Draft, Sentence

SENTENCES_BACK = 2


@dataclass(frozen=True)
class InPlace:
    after: str = ""  # the sentences before it, if it opens by pointing to them
    taken_for: str = ""  # whom a reader takes it to be about, if its passages are somebody else's
    whose: str = ""


def in_place(draft: Draft, claims: Mapping[str, Claim]) -> dict[str, InPlace]:
    """By sentence id."""
    contexts = [claim.context for claim in claims.values()]
    bodies = {c.subject for c in contexts if kind_of_subject(c.subject)}
    speakers = {c.speaker for c in contexts} - {""}
    found = {}
    for heading, run in _paragraphs(draft):
        for at, sentence in enumerate(run):
            if sentence.author or sentence.attribution:
                continue
            before = [each.text for each in run[:at]]
            cited = [claims[id_] for id_ in sentence.claim_ids if id_ in claims]
            is_fact = sentence.kind == "claim" and not sentence.derivation
            texts = [heading, *before, sentence.text]
            mistaken = is_fact and (_body(texts, bodies, cited) or _speaker(texts, speakers, cited))
            after = " ".join(before[-SENTENCES_BACK:]) if leans_back(sentence.text) else ""
            if after or mistaken:
                found[sentence.id] = InPlace(after, *(mistaken or ()))
    return found


def _paragraphs(draft: Draft) -> Iterator[tuple[str, list[Sentence]]]:
    for section in draft.sections:
        if not section.model or section.setback:  # quotes carry their own attribution
            continue
        sentences, heading = {each.id: each for each in section.sentences}, section.title
        for block in section.blocks:
            heading = block.title or heading
            if block.kind in ("paragraph", "list"):
                yield heading, [sentences[id_] for id_ in block.sentence_ids]


def _body(texts: Sequence[str], bodies: set[str], cited: Sequence[Claim]) -> tuple[str, str] | None:
    """The place or company that was named last, if it was named alone."""
    *before, own = ([body for body in sorted(bodies) if names(text, body)] for text in texts)
    last = next(filter(None, reversed(before)), [])
    whose = [claim.context.subject for claim in cited]
    if own or len(last) != 1 or not whose:
        return None
    is_anothers = all(kind_of_subject(each) == kind_of_subject(last[0]) for each in whose)
    is_of_it = any(
        same_subject(c.context.subject, last[0]) or names(c.text, last[0]) for c in cited
    )
    return (last[0], whose[0]) if is_anothers and not is_of_it else None


def _speaker(
    texts: Sequence[str], speakers: set[str], cited: Sequence[Claim]
) -> tuple[str, str] | None:
    """One of those who were named last must have said what "she" is said to have."""
    # "She told Jones" does not make Jones the one who goes on.
    told = (*(text for text in texts[:-1] if not opens_with_person(text)), texts[-1])
    *before, own = ([each for each in sorted(speakers) if names_speaker(t, each)] for t in told)
    last = next(filter(None, reversed(before)), [])
    whose = [claim.context.speaker for claim in cited]
    if not (opens_with_person(texts[-1]) and last and whose and all(whose)):
        return None
    return None if {*last, *own}.intersection(whose) else (last[0], whose[0])
