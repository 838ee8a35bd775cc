"""How each need ended: what its searches said of it, held to the claims that stand."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from factdesk.agents.reading import cues
from factdesk.agents.reading.question import years_in
from factdesk.agents.text.answer_types import holds, kind_asked
from factdesk.contracts.claims import Claim, Coverage
from factdesk.contracts.task import Plan, SubQuestion

_BEST_FIRST = ("answered", "thin", "unanswered")


def coverage_of(
    plan: Plan, told: Iterable[Coverage], claims: Iterable[Claim]
) -> tuple[Coverage, ...]:
    """A later search may better a need, and a quote that did not hold may leave it with nothing."""
    best: dict[str, Coverage] = {}
    for each in sorted(told, key=lambda each: _BEST_FIRST.index(each.state)):
        best.setdefault(each.sub_question_id, each)
    of_need: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        for need_id in claim.sub_question_ids:
            of_need[need_id].append(claim)
    audited = []
    for need in plan.sub_questions:
        own = best.get(need.id, Coverage(need.id, "answered"))
        if not of_need[need.id]:
            own = replace(own, state="unanswered", found=0)
        elif own.state == "unanswered" or not _is_met(need, of_need[need.id]):
            own = Coverage(need.id, "thin", found=own.found)
        audited.append(own)
    return tuple(audited)


def _is_met(need: SubQuestion, claims: list[Claim]) -> bool:
    """By a text in force, unless an old one is asked for, and with the kind of answer asked for."""
    asks_of_then = years_in(need.text) or cues.OLDER.search(need.text)
    usable = [claim for claim in claims if asks_of_then or not claim.is_outdated]
    kind = None if need.is_read_whole else kind_asked(need.text)
    # A guide's "收费标准：不收费" is all the answer there is.
    return any(not kind or holds(kind, each.text) or each.answer for each in usable)
