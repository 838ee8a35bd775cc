"""Whether two statements are of one subject, period and mood. If not, they cannot differ."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from factdesk.agents.evidence.conflict_facts import Said, content_words
from factdesk.agents.reading.context import names_subject, same_subject
from factdesk.agents.reading.context.subjects import kind_of_subject, places_in
from factdesk.agents.reading.overlap import term_set
from factdesk.agents.text import jieba
from factdesk.agents.text.names import names_in
from factdesk.agents.text.normal import fold
from factdesk.contracts.context import Context

_KIND_OF_RULE = re.compile("(?:管理|实施|暂行)*(?:法|条例|办法|规定|细则)$")
_PART_OF_YEAR = re.compile(
    r"[上下]半年|前?[一二三四两1-4]季度|\d+(?:[-—至]\d+)?月份?(?![\d底末])|前\d+个?月"
    r"|\bq[1-4]\b|\b(?:first|second|third|fourth)[ -](?:quarter|half)\b"
    r"|\b\w+ (?:months|weeks) ended\b"
)
_ANOTHER_THING = re.compile(r"The (?![Cc]ompany|[Gg]roup)")
_NAME_TAGS = ("nr", "ns", "nt", "nz", "eng")


def same_subjects(one: Said, other: Said) -> bool:
    first, second = one.context, other.context
    kind = kind_of_subject(first.subject, one.title)
    if first.mood == second.mood == "rule" and first.subject and second.subject and not kind:
        return _one_matter(first.subject, second.subject)
    differ = first.subject and second.subject and not same_subject(first.subject, second.subject)
    meet = names_subject(one.text, second.subject) or names_subject(other.text, first.subject)
    if differ and not meet:
        # Two places or firms each speak of their own. An auditor may speak of a firm's bridge.
        peers = kind and kind == kind_of_subject(second.subject, other.title)
        outside = names_of(one.text) & names_of(other.text) or all(
            _ANOTHER_THING.match(said.text) for said in (one, other)
        )
        if peers or not outside:
            return False
    return not (_has_own_place(one, other) and _has_own_place(other, one))


def same_period(one: Context, other: Context) -> bool:
    """Five years are not the last of them. A period that is not known may be any."""
    return not (one.years and other.years) or one.years == other.years


def same_part_of_year(one: Said, here: int, other: Said, there: int) -> bool:
    """At one place in each: a quarter is not its year."""
    return _part_of_year(one, here) == _part_of_year(other, there)


def qualified_apart(one: str, other: str) -> bool:
    """As 常住人口 in `one` and 户籍人口 in `other`, which never says 常住."""
    theirs = {word: modifier for modifier, word in _compounds(other)}
    return any(
        word in theirs and set(modifier).isdisjoint(other) and set(theirs[word]).isdisjoint(one)
        for modifier, word in _compounds(one)
    )


def _compounds(text: str) -> list[tuple[str, str]]:
    """The dictionary has 常住人口 as one word, so a word of four characters is read as two."""
    words = [
        half if tag[0] in "nvblj" and content_words(half) else ""
        for word, tag in jieba.tag(text)
        for half in ((word[:2], word[2:]) if len(word) == 4 else (word,))
    ]
    return [(a, b) for a, b in pairwise(words) if len(a) > 1 and len(b) > 1]


def same_mood(one: Context, other: Context) -> bool:
    """A target is no result. What people hold may differ without either source being wrong."""
    moods = {one.mood, other.mood}
    if "view" in moods:
        return False
    return len(moods) == 1 or ("plan" not in moods and "" in moods)


def named_apart(one: Said, other: Said, words: Iterable[str]) -> bool:
    """Whether one of `words` is "the Osprey bridge" here and "the Eagle bridge" there."""
    settings = [fold(_setting(said)) for said in (one, other)]
    for word in words:
        first, second = (_names_before(word, said) for said in (one, other))
        known = [name in settings[1] for name in first] + [name in settings[0] for name in second]
        if first and second and not any(known):
            return True
    return False


@lru_cache(maxsize=4096)
def names_of(text: str) -> frozenset[str]:
    """Proper names, folded. An English sentence's first word counts only with another."""
    if text.isascii():
        names = (name for name in names_in(text) if " " in name or not text.startswith(name))
        return frozenset(map(fold, names))
    tagged = (word for word, tag in jieba.tag(text) if tag.startswith(_NAME_TAGS))
    return frozenset(fold(word) for word in (*tagged, *places_in(text)) if len(word) > 1)


def _one_matter(one: str, other: str) -> bool:
    """供水条例, 青岚市供水办法 and its 实施细则 govern one thing; two cities' rules do not."""
    shorter, longer = sorted((_KIND_OF_RULE.sub("", fold(name)) for name in (one, other)), key=len)
    return shorter in longer


def _setting(said: Said) -> str:
    context = said.context
    return "\n".join((said.text, said.preceding, *context.headings, said.title, context.subject))


def _names_before(word: str, said: Said) -> list[str]:
    """From the nearest text that names any: its own, the sentence before, a heading, the title."""
    for text in (said.text, said.preceding, *reversed(said.context.headings), said.title):
        if text.isascii():
            pairs = re.findall(r"\b([A-Z][\w-]+) (?=([\w-]+))", text)
            names = [a for a, b in pairs if word in term_set(b) and term_set(a) and names_in(a)]
        else:
            names = [name for name in names_of(text) if f"{name}{word}" in fold(text)]
        if names:
            return [fold(name) for name in names]
    return []


def _has_own_place(said: Said, beside: Said) -> bool:
    """Whether it is of a place that the other statement knows nothing of."""
    own = [said.context.subject] if kind_of_subject(said.context.subject) == "place" else []
    places = places_in(said.text)[:1] or own
    # A report's subject does not reach a sentence that opens with another place.
    known = beside.text if places_in(beside.text) else _setting(beside)
    return any(not names_subject(known, place) for place in places)


def _part_of_year(said: Said, at: int) -> list[str]:
    """The last one named up to the end of the clause, or else in a heading."""
    end = next((f.clause[1] for f in said.facts if f.start <= at < f.clause[1]), len(said.text))
    for text in (said.text[:end], *reversed(said.context.headings)):
        if found := _PART_OF_YEAR.findall(fold(text)):
            return found[-1:]
    return []
