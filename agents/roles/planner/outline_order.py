"""In what order claims are read, under which sub-headings, and which of them answer first."""

import re
from collections.abc import Hashable, Mapping, Sequence

from factdesk.agents.readers.markers import without_number
from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Claim
from factdesk.contracts.documents import GuideField
from factdesk.contracts.language import HAN, count_words
from factdesk.contracts.task import SubQuestion
from factdesk.contracts.values import one_line

SHORT_QUOTE = 60  # words; alone, it needs no sub-heading
_SPACED_OUT = re.compile(f"(?<=^[{HAN}]) (?=[{HAN}]$)")  # 总 则


def in_order(claims: Sequence[Claim], fields: Mapping[str, GuideField]) -> list[Claim]:
    """A guide's fields first and superseded text last; otherwise the most relevant first."""
    ranked = sorted(claims, key=lambda c: (c.is_outdated, c.id not in fields, -c.relevance))
    units: dict[Hashable, list[Claim]] = {}
    for claim in ranked:
        units.setdefault(_unit(claim, fields), []).append(claim)
    return [claim for unit in units.values() for claim in sorted(unit, key=_position)]


def lead_of(
    need: SubQuestion,
    needs: Sequence[SubQuestion],
    claims: Sequence[Claim],
    fields: Mapping[str, GuideField],
) -> list[Claim]:
    """The first of the need's ordered claims, with the other items of its guide field."""
    if not claims or need.way == "compute":  # a sum is shown with its operands
        return list(claims)
    first = claims[0]
    if len(first.sub_question_ids) > 1 and len(claims) > 1 and not need.is_cell:
        # It may owe its relevance to another need, so prefer what speaks of this one in particular.
        elsewhere = {term for other in needs if other != need for term in terms(other.text)}
        particular = set(terms(need.text)) - elsewhere
        first = max(claims, key=lambda claim: len(particular.intersection(terms(claim.text))))
    return [claim for claim in claims if _unit(claim, fields) == _unit(first, fields)]


def by_parts(claims: Sequence[Claim]) -> list[tuple[str, list[Claim]]]:
    """Claims that are given best first, under their sub-headings and in reading order.

    Changes stay weightiest first; all else follows its source. Where most parts have one short
    quote there are no sub-headings, since a quote without one would pass for the part above it.
    """
    if not any(claim.amendment for claim in claims):
        sources = list(dict.fromkeys(map(_source, claims)))
        claims = sorted(claims, key=lambda c: (sources.index(_source(c)), _position(c)))
    parts: dict[str, list[Claim]] = {"": []}
    for claim in claims:
        parts.setdefault(heading_of(claim), []).append(claim)
    titled = [each for title, each in parts.items() if title]
    slight = sum(len(each) == 1 and count_words(each[0].text) <= SHORT_QUOTE for each in titled)
    if 2 * slight > len(titled) or (len(titled) == 1 and not parts[""]):
        return [("", list(claims))]
    return [(title, each) for title, each in parts.items() if each]


def heading_of(claim: Claim) -> str:
    """Without the source's numbering, in which a selection would leave holes."""
    return _SPACED_OUT.sub("", without_number(one_line(claim.part))).rstrip("。.：: ")


def _unit(claim: Claim, fields: Mapping[str, GuideField]) -> Hashable:
    """One item of a list of required documents would mislead, so a field is never split."""
    return (_source(claim), fields[claim.id]) if claim.id in fields else claim.id


def _source(claim: Claim) -> str:
    return claim.citations[0].source_id if claim.citations else ""


def _position(claim: Claim) -> int:
    return claim.citations[0].start if claim.citations else 0
