"""Whether two passages speak of one time, place and thing. If not, they cannot differ."""

import re

from factdesk.agents.reading.editions import Edition, are_versions
from factdesk.agents.reading.overlap import likeness
from factdesk.agents.roles.verifier.answers import Answer
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.namesakes import Namesakes
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.text.normal import fold
from factdesk.agents.text.places import NATION, place_of, provinces_in
from factdesk.agents.text.quantities import Quantity, date_parts, quantities
from factdesk.contracts.language import HAN

ONE_SUBJECT = 0.5  # the likeness of two rules' titles

_RELATIVE_YEARS = {
    "今年": 0,
    "去年": -1,
    "明年": 1,
    "this year": 0,
    "last year": -1,
    "next year": 1,
}
# Two characters before 市, 县…, where those do not end an everyday word such as 全市 or 地区.
_PLACE = re.compile(
    rf"([{HAN}](?![全本该我各城都上地省市县个所社园校小景辖的在和与及入超乡村片街灾库矿])[{HAN}])"
    r"(?:省|市(?![场民值])|县|区(?![域别间分块])|镇)"
)


class Scope:
    """For the passages that were found for one sub-question."""

    def __init__(self, asked: Asked, passages: list[Passage]) -> None:
        self._asked = asked
        self._namesakes = Namesakes(asked, passages)

    def fits(self, answer: Answer) -> bool:
        """Whether its passage is not plainly of another year than the one asked about."""
        return _is_a_date(answer) or not _apart(
            _years(self._asked.figures), _stated_years(answer.passage, answer.rest)
        )

    def shared(self, one: Answer, other: Answer) -> bool:
        first, second = one.passage, other.passage
        if first.succeeds(second) or second.succeeds(first):
            return True
        # The other years in a passage that answers "when" are those of other events.
        timeless = self._asked.only_one or _is_a_date(one)
        if not timeless and _apart(_period(first, one.rest), _period(second, other.rest)):
            return False
        if _other_places(first, one.rest, second, other.rest):
            return False
        if _other_official_texts(first.edition, second.edition):
            return False
        return not self._namesakes.may_be(one, other)


def same_setting(one: Passage, other: Passage) -> bool:
    """For whole passages, which is all that agreement needs."""
    return not (
        _apart(_period(one, one.text), _period(other, other.text))
        or _other_places(one, one.text, other, other.text)
        or _other_official_texts(one.edition, other.edition)
    )


def _is_a_date(answer: Answer) -> bool:
    return bool(answer.figures) and answer.figures[0].unit == "date"


def _apart(one: set[int], other: set[int]) -> bool:
    return bool(one and other) and not one & other


def _years(figures: list[Quantity]) -> set[int]:
    return {date_parts(f)[0] for f in figures if f.unit == "date" and f.step == 1} - {0}


def _stated_years(passage: Passage, words: str) -> set[int]:
    years = _years(quantities(words))
    if (written := passage.edition.date[:4]).isdecimal():
        years |= {int(written) + by for word, by in _RELATIVE_YEARS.items() if word in fold(words)}
    return years


def _period(passage: Passage, words: str) -> set[int]:
    in_title = set() if passage.edition.is_rule else _years(quantities(passage.title))
    return _stated_years(passage, words) or in_title


def _other_places(one: Passage, its_words: str, other: Passage, their_words: str) -> bool:
    """Each names a place that the other knows nothing of."""

    def has_its_own(passage: Passage, words: str, beside: Passage, known: str) -> bool:
        named = _places(words) or _places(f"{passage.title} {passage.edition.about.issuer}")
        known = fold(f"{known} {beside.setting} {beside.edition.about.issuer}")
        return any(place not in known for place in named)

    return has_its_own(one, its_words, other, their_words) and has_its_own(
        other, their_words, one, its_words
    )


def _places(text: str) -> list[str]:
    return [] if text.isascii() else [*provinces_in(fold(text)), *_PLACE.findall(fold(text))]


def _other_official_texts(one: Edition, other: Edition) -> bool:
    """An official text speaks for its own government, its own year and its own subject."""
    if not (one.about.official and other.about.official) or are_versions(one, other):
        return False
    places = {place_of(f"{each.about.issuer} {each.title}") for each in (one, other)} - {""}
    if one.is_rule and other.is_rule:
        return len(places - {NATION}) > 1 or likeness(one.title, other.title) < ONE_SUBJECT
    years = {each.date[:4] for each in (one, other)} - {""}
    return len(places) > 1 or (one.is_report and other.is_report and len(years) > 1)
