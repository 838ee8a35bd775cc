"""What entailment models pass because the words are the passage's: who must act, and which is more.

Each raises a doubt, and decides nothing: a second reader may still clear the sentence.
"""

import re

from factdesk.agents.evidence.conflict_force import force_spans
from factdesk.agents.evidence.evidence import Evidence
from factdesk.agents.evidence.figures import Stated, stated_figures
from factdesk.agents.evidence.missing_words import lacking_words
from factdesk.agents.evidence.slots import PASSED
from factdesk.agents.evidence.wording import content_terms
from factdesk.agents.text.clauses import clause_spans
from factdesk.agents.text.quantity_agreement import comparable
from factdesk.agents.text.terms import terms
from factdesk.agents.text.units import base_unit
from factdesk.agents.text.words import Word, words_in

_COMPARES = re.compile(
    r"\b(?:(?P<more>more|higher)|less|fewer|lower)\b(?! than \W?\d)"
    r"|(?:(?P<duo>[多高大])|[少低小])于(?![\d.]+[^\d年])|比[^，。；]{1,20}?(?:(?P<gao>[多高])|[少低])(?=[，。；])",
    re.IGNORECASE,
)
_BY = ("by", "由")


def shifts_duty(evidence: Evidence, *, strictly: bool) -> bool:
    """Whether it lays a rule's "must" or "may" on another party than the rule does.

    That is plain if the rule's party has moved behind the verb. `strictly`, it is enough that the
    party is gone and a new one stands in its place.
    """
    text, line = evidence.wanted.text, evidence.lines[0].text
    claimed, stated = force_spans(text), force_spans(line)
    if not claimed or len(stated) != 1:
        return False
    holder, own = _holder(line, stated[0][0]), _holder(text, claimed[0][0])
    named = content_terms("".join(f" {w.text} " if w.tag == "eng" else w.text for w in holder))
    if not (named and own) or named & content_terms(text[: claimed[0][0]]):
        return False
    after = [word for word in words_in(text) if word.start >= claimed[0][1]]
    if any(word.text in _BY for word in after):
        return False
    has_moved = named <= content_terms(text[claimed[0][1] :])
    return has_moved or (strictly and own[-1].text in map(str.lower, lacking_words(evidence)))


def _holder(text: str, force: int) -> list[Word]:
    """The nouns that stand right before the "must", in its clause."""
    start = max((a for a, _ in clause_spans(text) if a <= force), default=0)
    holder: list[Word] = []
    for word in reversed([w for w in words_in(text) if start <= w.start and w.end <= force]):
        if not (word.is_content and word.tag.startswith(("n", "j", "eng"))):
            break
        holder.insert(0, word)
    return holder


def compares_wrongly(evidence: Evidence) -> bool:
    """Whether it calls one of two things more or less, against the two figures of its passages."""
    text = evidence.wanted.text
    cue = _COMPARES.search(text)
    if not cue or evidence.sums or any(_COMPARES.search(line.text) for line in evidence.lines):
        return False
    lines = evidence.shortlist if len(evidence.shortlist) <= 2 else evidence.lines
    figures = stated_figures(lines)
    if len(figures) != 2 or not comparable(*(each.values[0] for each in figures)):
        return False
    start = max(a for a, _ in clause_spans(text) if a <= cue.start())
    subject = set(terms(text[start : cue.start()]))
    one, other = (_own_words(*pair) & subject for pair in (figures, figures[::-1]))
    if bool(one) == bool(other):
        return False
    own, rival = map(_size, figures if one else figures[::-1])
    return own <= rival if any(cue.groups()) else own >= rival


def _own_words(figure: Stated, other: Stated) -> set[str]:
    near, its = ({t for t, b in each.slot.words.items() if b > PASSED} for each in (figure, other))
    return (near - its) | {str(year) for year in figure.years if year not in other.years}


def _size(figure: Stated) -> float:
    return figure.values[0].value * base_unit(figure.values[0].unit)[1]
