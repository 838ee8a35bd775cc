"""Finds where two passages say one thing with another figure, name or force, in either language.

Rules propose. Entailment then tries each passage against the other's clause with its own answer
put in: only if each bears that out are the two about the same thing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from factdesk.agents.models.client import Models, Pair
from factdesk.agents.reading.overlap import dice, telling_tokens, term_set, token_set
from factdesk.agents.roles.verifier.answers import Answer, mentions, rival
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.clauses import (
    FEW_TOKENS,
    clause_at,
    clauses,
    force_of,
    statement_at,
    without_force,
)
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import comparable
from factdesk.contracts.language import HAN

ALIKE = 0.5  # how alike two statements must be, where the question does not pick them out
ENTAILED = 0.5

_HAPPENS_ONCE = re.compile(
    r"\b(?:born|died|founded|established|built|opened|completed|released|signed|enacted)\b"
    r"|出生|去世|逝世|成立|创[办立建]|始建|建[成于]|通车|竣工|开[通馆业]|施行|生效",
    re.IGNORECASE,
)
_HEARSAY = re.compile(r"^(?:据[^，。]{1,20}，|According to [^,]{1,60}, )")
_BETWEEN_NAMES = re.compile(
    rf"[^{HAN}·]|位于|坐落于|设在|担任|出任|负责|主持|现任|先生|女士|[的了是为由在系该其者]"
)


@dataclass(frozen=True)
class Clash:
    one: Answer
    other: Answer

    @property
    def likeness(self) -> float:
        """Of the statements around the two answers."""
        split = token_set if self.one.passage.language == "zh" else term_set
        return dice(*(split(_statement(answer, " ")) for answer in (self.one, self.other)))

    @property
    def is_plain(self) -> bool:
        """The words up to and around the two answers are the same, so no model is needed."""
        around = (_statement(answer, " ", whole=True) for answer in (self.one, self.other))
        first, second = (telling_tokens(_HEARSAY.sub("", words)) for words in around)
        return first == second and len(first) >= FEW_TOKENS


def clashes_between(asked: Asked, one: Passage, other: Passage) -> Iterator[Clash]:
    if one.language != other.language:
        return
    # A Chinese question of fact picks out its answer, so the wording around it may differ more.
    picked_out = asked.language == one.language == "zh" and asked.kind not in ("open", "yes_no")
    # Of a provision that was asked about, any change of force matters: 可以停止 became 应当停止.
    revised = asked.kind == "yes_no" and (one.succeeds(other) or other.succeeds(one))
    propose = _forces if revised else _proposals
    for a, b in product(propose(asked, one), propose(asked, other)):
        if not rival(a, b) or (a.figures and not comparable(a.figures[0], b.figures[0])):
            continue
        clash = Clash(a, b)
        if not picked_out and clash.likeness < ALIKE:
            continue
        if mentions(one, b) or mentions(other, a):
            continue
        if not a.force or (_is_nearest(a, b) and _is_nearest(b, a)):
            yield clash


def _is_nearest(clause: Answer, to: Answer) -> bool:
    """A rule must not be held against the other text's exception."""
    rivals = (Clash(each, to).likeness for each in _forces(clause.asked, clause.passage))
    return Clash(clause, to).likeness >= max(rivals)


async def is_borne_out(clash: Clash, models: Models) -> bool:
    if clash.is_plain:
        return True
    use = "entail_en" if clash.one.passage.language == "en" else "entail_multi"
    for own, theirs in ((clash.one, clash.other), (clash.other, clash.one)):
        (said,) = await models.entail(use, [_trial(own, theirs)])
        if said.entails < ENTAILED:
            return False
    return True


def _trial(own: Answer, theirs: Answer) -> Pair:
    """Its own passage, and the other's statement as it would read with its own answer."""
    passage = own.passage
    text = _statement(own, "") if own.force else passage.text
    premise = "\n".join(filter(None, (passage.title, passage.lead, _HEARSAY.sub("", text))))
    return premise, _statement(theirs, own.text).strip(" ,，；;")


def _statement(answer: Answer, instead: str, *, whole: bool = False) -> str:
    """The words around an answer, with `instead` in its place. A clause just loses its force."""
    text = answer.passage.text
    start, end = statement_at(text, answer.start, answer.end)
    before, after = text[0 if whole else start : answer.start], text[answer.end : end]
    return before + (without_force(answer.text) if answer.force else instead) + after


def _proposals(asked: Asked, passage: Passage) -> list[Answer]:
    """What in a passage might be its answer."""
    match asked.kind:
        case "date" | "figure" if passage.language == "zh":
            return _most_asked_about(asked, _figures(asked, passage))
        case "date" | "figure":
            return _figures(asked, passage)
        case "yes_no":
            return _most_asked_about(asked, _forces(asked, passage))
        case "open":
            return _telling(_figures(asked, passage)) + _forces(asked, passage)
        case _:
            names = _names(asked, passage) if asked.language == passage.language == "zh" else []
            figures = _telling(_figures(asked, passage)) if asked.kind == "thing" else []
            return names + _most_asked_about(asked, figures)


def _most_asked_about(asked: Asked, answers: list[Answer]) -> list[Answer]:
    focus = [asked.focus_in(_clause(answer)) for answer in answers]
    return [answer for answer, each in zip(answers, focus, strict=True) if each == max(focus)]


def _figures(asked: Asked, passage: Passage) -> list[Answer]:
    return [Answer(asked, passage, *f.span, (f,)) for f in passage.figures if asked.could_be(f)]


def _telling(figures: list[Answer]) -> list[Answer]:
    """Unasked, a date is the scope of a statement, unless the thing can have happened only once."""
    return [a for a in figures if a.figures[0].unit != "date" or _HAPPENS_ONCE.search(_clause(a))]


def _forces(asked: Asked, passage: Passage) -> list[Answer]:
    return [
        Answer(asked, passage, start, end, force=force_of(passage.text[start:end]))
        for start, end in clauses(passage.text)
    ]


def _names(asked: Asked, passage: Passage) -> list[Answer]:
    """No extractive model here reads Chinese, so a name is what a clause adds to the question."""
    text = passage.text
    start, end = max(clauses(text), key=lambda clause: asked.focus_in(text[slice(*clause)]))
    known = [(at, at + 2) for at in range(start, end - 1) if fold(text[at : at + 2]) in asked.terms]
    known += [figure.span for figure in passage.figures]
    known += [word.span() for word in _BETWEEN_NAMES.finditer(text, start, end)]
    taken = {at for span in known for at in range(*span)}
    left = "".join(" " if at in taken else text[at] for at in range(start, end))
    runs = sorted(re.finditer(r"\S{2,}", left), key=lambda run: -len(run.group()))
    return [Answer(asked, passage, start + run.start(), start + run.end()) for run in runs[:2]]


def _clause(answer: Answer) -> str:
    text = answer.passage.text
    return text[slice(*clause_at(text, answer.start, answer.end))]
