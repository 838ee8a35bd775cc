"""Two statements conflict when subject, aspect, period and mood agree and the values do not.

Rules find where two statements may. Unless their words say outright that they are of one thing,
the entailment model must then find that each bears out the other with its own value put in.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from factdesk.agents.evidence.conflict_facts import (
    CHANGE,
    Fact,
    Said,
    Words,
    content_words,
    size_of,
    without_hearsay,
)
from factdesk.agents.evidence.conflict_force import opposed, without_force
from factdesk.agents.evidence.conflict_scope import (
    named_apart,
    names_of,
    qualified_apart,
    same_mood,
    same_part_of_year,
    same_period,
    same_subjects,
)
from factdesk.agents.models.client import Models, Pair
from factdesk.agents.reading.context import names_subject, same_subject
from factdesk.agents.reading.overlap import dice, term_set
from factdesk.agents.text import jieba
from factdesk.agents.text.quantities import Quantity
from factdesk.agents.text.quantity_agreement import agree, comparable
from factdesk.agents.text.units import base_unit

__all__ = [
    "Clash",
    "Said",
    "clashes_among",
    "clashes_between",
    "conflict_between",
    "is_borne_out",
    "revisions_between",
]

ALIKE = 0.6  # of two aspects, from which the model is asked
NEARLY_THE_SAME = 0.85
ENTAILED = 0.5
ENOUGH_WORDS = 2  # "it cost" is of nothing in particular
SLACK = 0.1
MOST_FIGURES = 3  # a clause with more is a line of a table
MOST_HOLDERS = 40  # of one word, the latest
MOST_NEIGHBOURS = 12

# Unless asked for, a date only says when: two meetings on two days are no conflict.
_HAPPENS_ONCE = re.compile(
    r"\b(?:born|died|founded|established|built|opened|completed|signed|enacted|takes? effect)\b"
    r"|出生|去世|逝世|成立|创[办立建]|始建|建[成于]|通车|竣工|开[通馆业]|施行|生效",
    re.IGNORECASE,
)
_THE_WHOLE = re.compile(r"全[省市县区国]|总(?:投资|额|数|量)|\btotal\b", re.IGNORECASE)
RANGE_JOINT = re.compile(r"\s?(?:[-–—~～至到]|to|and)\s?")


@dataclass(frozen=True)
class Clash:
    """Two values that cannot both be true of one thing."""

    one: Fact
    other: Fact
    likeness: float  # of their aspects, 0 to 1
    is_plain: bool  # their words show that they are of one thing, so no model is needed


def conflict_between(one: Said, other: Said) -> Clash | None:
    """By rule alone."""
    return next((clash for clash in clashes_between(one, other) if clash.is_plain), None)


def clashes_between(one: Said, other: Said, *, alike: float = ALIKE) -> list[Clash]:
    """The likeliest first. A caller who knows that both answer one question may lower `alike`."""
    found = (_clash(a, b, alike) for a, b in product(one.facts, other.facts))
    return sorted(filter(None, found), key=lambda clash: (not clash.is_plain, -clash.likeness))


def clashes_among(statements: Sequence[Said]) -> list[Clash]:
    """At a cost near linear: a fact meets only the few that share most of its words."""
    holders: dict[tuple[str, str], list[Fact]] = defaultdict(list)
    found = []
    for said in statements:
        for fact in said.facts:
            shared = Counter(f for key in _keys(fact) for f in holders[key][-MOST_HOLDERS:])
            enough = ALIKE * len(fact.aspect) / 2
            near = [
                other for other, words in shared.most_common(MOST_NEIGHBOURS) if words >= enough
            ]
            found += [_clash(other, fact, ALIKE) for other in near]
        for fact in said.facts:
            for key in _keys(fact):
                holders[key].append(fact)
    return sorted(filter(None, found), key=lambda clash: (not clash.is_plain, -clash.likeness))


def _keys(fact: Fact) -> list[tuple[str, str]]:
    measure = base_unit(fact.figure.unit)[0] if fact.figure else "force"
    return [(word, measure) for word in sorted(fact.aspect)]


def revisions_between(old: Said, new: Said) -> list[Clash]:
    """For two editions of one rule, whose other words and whose dates may have changed too."""
    found = []
    for one, other in product(old.facts, new.facts):
        likeness = dice(one.aspect, other.aspect)
        if (
            likeness >= ALIKE
            and _differ(one, other)
            and not (_gives(one, other) or _gives(other, one))
        ):
            found.append(Clash(one, other, likeness, is_plain=True))
    return sorted(found, key=lambda clash: -clash.likeness)


async def is_borne_out(clash: Clash, models: Models) -> bool:
    if clash.is_plain:
        return True
    english = clash.one.said.language == clash.other.said.language == "en"
    for own, theirs in ((clash.one, clash.other), (clash.other, clash.one)):
        (said,) = await models.entail(
            "entail_en" if english else "entail_multi", [_trial(own, theirs)]
        )
        if said.entails < ENTAILED:
            return False
    return True


def _clash(one: Fact, other: Fact, alike: float) -> Clash | None:
    if (alike and one.aspect.isdisjoint(other.aspect)) or not _differ(one, other):
        return None
    if one.said.source_id == other.said.source_id != "" and not _same_in_source(one, other):
        return None
    first, second = _aspect(one, other), _aspect(other, one)
    likeness = dice(first, second)
    if likeness < alike or (alike >= ALIKE and not _stands_alone(one, other)):
        return None
    if not _same_scope(one, other) or _gives(one, other) or _gives(other, one):
        return None
    if (one.is_condition or other.is_condition) and not _same_outcome(one, other):
        return None
    leads = {content_words(fact.context.lead) for fact in (one, other)}
    same_words = first == second and one.frame - second == other.frame - first
    is_plain = same_words and (size_of(first) >= ENOUGH_WORDS or one.is_condition)
    is_plain &= len(leads) == 1 or one.context.mood == "plan"  # targets are introduced in any words
    if not same_words and _measures_another_thing(one, other):
        return None
    # A model cannot tell whose table it is, or which of one text's many subjects is meant.
    beyond_model = (
        one.said.is_row or other.said.is_row or one.said.source_id == other.said.source_id != ""
    )
    return None if beyond_model and not is_plain else Clash(one, other, likeness, is_plain)


def _measures_another_thing(one: Fact, other: Fact) -> bool:
    """全长 and 总长度 share a character. The model takes 主跨 for either, and that shares none."""
    if not one.figure or not one.said.language == other.said.language == "zh":
        return False
    clauses = [fact.said.text[fact.clause[0] : fact.start] for fact in (one, other)]
    if qualified_apart(*clauses):
        return True
    words = [jieba.cut(clause) for clause in clauses]
    last = [next(filter(None, map(content_words, reversed(each))), frozenset()) for each in words]
    return all(last) and last[0].isdisjoint(other.aspect) and last[1].isdisjoint(one.aspect)


def _stands_alone(one: Fact, other: Fact) -> bool:
    """Whether the two would be compared by someone who had asked nothing."""
    words = (_whole(f) if f.is_condition else f.aspect | f.frame for f in (one, other))
    if min(map(size_of, words)) < ENOUGH_WORDS:
        return False
    if one.said.is_row or other.said.is_row:
        subjects = (one.context.subject, other.context.subject)
        return same_subject(*subjects) or bool(names_of(one.said.text) & names_of(other.said.text))
    if one.force:
        return dice(one.aspect, other.aspect) >= NEARLY_THE_SAME
    if one.figure and one.figure.unit == "date":
        return all(_HAPPENS_ONCE.search(f.said.text, *f.clause) for f in (one, other))
    return True


def _differ(one: Fact, other: Fact) -> bool:
    if one.force and other.force:
        return opposed(one.force, other.force) and _figures_agree(one.beside, other.beside)
    first, second = one.figure, other.figure
    if not (first and second and comparable(first, second)) or agree(first, second):
        return False
    if _in_range(first, other) or _in_range(second, one):
        return False
    # In 满十年的休二十天, the other figure says which case is meant.
    own, theirs = ([f for f in fact.beside if comparable(f, first)] for fact in (one, other))
    rest = ([f for f in fact.beside if not comparable(f, first)] for fact in (one, other))
    same_place = sum(f.start < one.start for f in own) == sum(f.start < other.start for f in theirs)
    return same_place and (CHANGE in one.aspect or _figures_agree(*rest))


def _figures_agree(one: Sequence[Quantity], other: Sequence[Quantity]) -> bool:
    return all(agree(a, b) for a, b in zip(one, other, strict=False))


def _in_range(figure: Quantity, fact: Fact) -> bool:
    if len(fact.beside) != 2 or not comparable(*fact.beside):
        return False
    low, high = fact.beside
    inside = figure.unit == high.unit and low.value < figure.value < high.value
    return inside and bool(RANGE_JOINT.fullmatch(fact.said.text, low.end, high.start))


def _aspect(fact: Fact, beside: Fact) -> Words:
    """Without the name of a subject that the other statement leaves to its context."""
    subject = beside.context.subject
    named = names_subject(fact.said.text, subject) and not names_subject(beside.said.text, subject)
    return fact.aspect - (content_words(subject) - beside.aspect) if named else fact.aspect


def _same_scope(one: Fact, other: Fact) -> bool:
    dated = one.figure and one.figure.unit == "date"
    if not dated and not (
        same_period(one.context, other.context)
        and same_mood(one.context, other.context)
        and same_part_of_year(one.said, one.start, other.said, other.start)
    ):
        return False
    shared = term_set(one.said.text[slice(*one.clause)]) & term_set(
        other.said.text[slice(*other.clause)]
    )
    return same_subjects(one.said, other.said) and not named_apart(one.said, other.said, shared)


def _gives(fact: Fact, theirs: Fact) -> bool:
    """Whether its text has their value too, as a rule with its exception does. Then both stand."""
    others = [each for each in fact.said.facts if each is not fact]
    if theirs.figure:
        figures = (each.figure for each in others if each.figure)
        return any(f.unit == theirs.figure.unit and agree(f, theirs.figure) for f in figures)
    closeness = dice(fact.aspect, theirs.aspect)
    return any(
        dice(each.aspect, theirs.aspect) > closeness - SLACK * (each.force == theirs.force)
        for each in others
        if each.force
    )


def _same_in_source(one: Fact, other: Fact) -> bool:
    """One text says "sales rose" of one thing after another, so each must say of what."""
    first, second = one.context, other.context
    if one.said.is_row or other.said.is_row or first.speaker or second.speaker:
        return False
    if max(len(one.beside), len(other.beside)) > MOST_FIGURES:
        return False
    if first.years != second.years and not (one.figure and one.figure.unit == "date"):
        return False
    if one.force or first.mood == "rule":
        return not (one.said.preceding or other.said.preceding) and _whole(one) == _whole(other)
    words = [fact.said.text[fact.sentence[0] : fact.end] for fact in (one, other)]
    names = names_of(words[0]) & names_of(words[1])
    if any(not names_subject(first.subject, name) for name in names):
        return True
    in_one_part = first.headings == second.headings
    return all(map(_THE_WHOLE.search, words)) and (in_one_part or "全" in words[0])


def _same_outcome(one: Fact, other: Fact) -> bool:
    """Two thresholds differ only if the same follows from both."""
    later = (
        [f for f in fact.said.figures if fact.clause[1] <= f.start < fact.sentence[1]]
        for fact in (one, other)
    )
    return _whole(one) == _whole(other) and _figures_agree(*later)


def _whole(fact: Fact) -> Words:
    aspects = (each.aspect for each in fact.said.facts if each.sentence == fact.sentence)
    return frozenset().union(*aspects) - {fact.text}


def _trial(own: Fact, theirs: Fact) -> Pair:
    """Its own statement, and the other's clause as it would read with its own value."""
    said, text = own.said, theirs.said.text
    start, end = theirs.clause
    if own.force:
        stated, claimed = (
            without_force(said.text[slice(*own.clause)]),
            without_force(text[start:end]),
        )
    else:
        stated = without_hearsay(said.text)
        claimed = text[start : theirs.start] + own.text + text[theirs.end : end]
    setting = (said.title or said.context.subject, said.preceding, said.context.lead)
    return "\n".join(filter(None, (*setting, stated))), claimed.strip(" ,，；;、")
