"""In what order claims are read, and which of them answer a sub-question first."""

from collections.abc import Hashable, Mapping, Sequence

from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Claim
from factdesk.contracts.documents import GuideField
from factdesk.contracts.task import SubQuestion


def in_order(claims: Sequence[Claim], fields: Mapping[str, GuideField]) -> list[Claim]:
    """A guide's fields first and superseded text last; otherwise the most relevant first."""
    ranked = sorted(claims, key=lambda c: (bool(c.superseded_by), c.id not in fields, -c.relevance))
    units: dict[Hashable, list[Claim]] = {}
    for claim in ranked:
        units.setdefault(_unit(claim, fields), []).append(claim)
    return [claim for unit in units.values() for claim in sorted(unit, key=_position)]


def lead_of(
    part: SubQuestion,
    parts: Sequence[SubQuestion],
    claims: Sequence[Claim],
    fields: Mapping[str, GuideField],
) -> list[Claim]:
    """The first of the part's ordered claims, with the other items of its guide field."""
    if not claims:
        return []
    first = claims[0]
    if len(first.sub_question_ids) > 1:
        # It may owe its relevance to another part, so prefer what speaks of this one in particular.
        elsewhere = {term for other in parts if other != part for term in terms(other.text)}
        particular = set(terms(part.text)) - elsewhere
        first = max(claims, key=lambda claim: len(particular.intersection(terms(claim.text))))
    return [claim for claim in claims if _unit(claim, fields) == _unit(first, fields)]


def _unit(claim: Claim, fields: Mapping[str, GuideField]) -> Hashable:
    """One item of a list of required documents would mislead, so a field is never split."""
    return (claim.citations[0].source_id, fields[claim.id]) if claim.id in fields else claim.id


def _position(claim: Claim) -> int:
    return claim.citations[0].start if claim.citations else 0
