"""Whether two answers to one question are of one time, place and thing."""

from factdesk.agents.evidence.conflict_scope import (
    named_apart,
    same_part_of_year,
    same_period,
    same_subjects,
)
from factdesk.agents.reading.editions import Edition, are_versions
from factdesk.agents.roles.verifier.answers import Answer
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.namesakes import Namesakes
from factdesk.agents.roles.verifier.passages import Passage


class Scope:
    """For the passages that were found for one need."""

    def __init__(self, asked: Asked, passages: list[Passage]) -> None:
        self._asked = asked
        self._namesakes = Namesakes(asked, passages)

    def fits(self, answer: Answer) -> bool:
        """Whether it is not plainly of another year than the one asked about."""
        asked, own = self._asked.years, answer.context.years
        return answer.is_date or not (asked and own) or not asked.isdisjoint(own)

    def shared(self, one: Answer, other: Answer) -> bool:
        first, second = one.passage, other.passage
        if first.succeeds(second) or second.succeeds(first):
            return True
        # The other years in a passage that answers "when" are those of other events.
        if not (self._asked.only_one or one.is_date or _one_time(one, other)):
            return False
        is_amount = one.figures and not one.is_date
        if is_amount and (one.context.mood == "plan") != (other.context.mood == "plan"):
            return False
        # A place or a name that is itself the answer does not make it another subject.
        said = (one.said_without_it, other.said_without_it)
        if not same_subjects(*said) or named_apart(*said, self._asked.terms):
            return False
        dated = one.context.years and other.context.years
        if not dated and _other_years_reports(first.edition, second.edition):
            return False
        return not self._namesakes.may_be(one, other)


def same_setting(one: Passage, other: Passage) -> bool:
    """For whole passages, which is all that agreement needs."""
    first, second = one.said.context, other.said.context
    apart = first.years and second.years and set(first.years).isdisjoint(second.years)
    return (
        not apart
        and {first.mood, second.mood} != {"plan", "result"}
        and same_subjects(one.said, other.said)
        and not _other_years_reports(one.edition, other.edition)
    )


def _other_years_reports(one: Edition, other: Edition) -> bool:
    """Each year's official report speaks for its own time, also where it names no year."""
    if not all(each.about.official and each.is_report for each in (one, other)):
        return False
    return len({one.date[:4], other.date[:4]} - {""}) > 1 and not are_versions(one, other)


def _stated_years(answer: Answer) -> set[int]:
    """In English prose, a year from an earlier sentence says little about a name."""
    passage = answer.passage
    return {y for y in answer.context.years if passage.language == "zh" or str(y) in passage.text}


def _one_time(one: Answer, other: Answer) -> bool:
    if not one.figures:  # a name's passage tells of many days
        years = [_stated_years(answer) for answer in (one, other)]
        return not all(years) or bool(years[0] & years[1])
    return same_period(one.context, other.context) and same_part_of_year(
        one.passage.said, one.start, other.passage.said, other.start
    )
