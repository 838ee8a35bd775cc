"""How well the claims answer each sub-question."""

from factdesk.agents.tools.text.asking import holds, kind_asked
from factdesk.agents.verifier.asked import Asked
from factdesk.agents.verifier.passages import Passage
from factdesk.agents.verifier.wording import share
from factdesk.contracts.claims import Coverage

# Of the question's terms. Many pairs of characters straddle two words, so Chinese meets fewer.
TERMS_MET = {"en": 1 / 3, "zh": 1 / 5}


def coverage_of(sub_question_id: str, asked: Asked, claims: list[Passage]) -> Coverage:
    """Thin where a second search might well do better."""
    if not claims:
        return Coverage(sub_question_id, "unanswered")
    usable = [c for c in claims if not c.successor or asked.is_about(c.edition.date)]
    wanted = kind_asked(asked.text)
    has_its_kind = any(not wanted or holds(wanted, claim.text) for claim in usable)
    enough = len(usable) > 1 or asked.kind != "open"
    met = frozenset().union(*(claim.terms for claim in usable))
    translated = any(claim.language != asked.language for claim in usable)
    on_topic = translated or share(asked.terms, met) > TERMS_MET[asked.language]
    return Coverage(sub_question_id, "answered" if has_its_kind and enough and on_topic else "thin")
