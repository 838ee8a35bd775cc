"""How well the claims answer each sub-question."""

from factdesk.agents.reading.overlap import share
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.text.asking import holds, kind_asked
from factdesk.contracts.claims import Coverage

# Of the question's terms. Many pairs of characters straddle two words, so Chinese meets fewer.
TERMS_MET = {"en": 1 / 3, "zh": 1 / 5}


def coverage_of(sub_question_id: str, asked: Asked, claims: list[Passage]) -> Coverage:
    """Thin where a second search might well do better."""
    if not claims:
        return Coverage(sub_question_id, "unanswered")
    usable = [c for c in claims if not c.successor or asked.is_about(c.edition.date)]
    if any(map(_is_guide_field, usable)):
        return Coverage(sub_question_id, "answered")
    wanted = kind_asked(asked.text)
    has_its_kind = any(not wanted or holds(wanted, claim.text) for claim in usable)
    # One list, quoted with its items, can be the whole answer.
    enough = sum(len(claim.candidate.citations) for claim in usable) > 1 or asked.kind != "open"
    met = frozenset().union(*(claim.terms for claim in usable))
    translated = any(claim.language != asked.language for claim in usable)
    on_topic = translated or share(asked.terms, met) > TERMS_MET[asked.language]
    return Coverage(sub_question_id, "answered" if has_its_kind and enough and on_topic else "thin")


def _is_guide_field(claim: Passage) -> bool:
    """A field of a service guide is all that the guide has to say on its subject."""
    fields = [span for spans in claim.edition.guide.values() for span in spans]
    return any(
        f.start < c.end and c.start < f.end for f in fields for c in claim.candidate.citations
    )
