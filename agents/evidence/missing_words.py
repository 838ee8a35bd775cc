"""The words of a claim that its evidence does not have. A writer's additions are among them."""

import re
from collections.abc import Callable, Iterator

from factdesk.agents.evidence.evidence import Evidence
from factdesk.agents.evidence.reading import root
from factdesk.agents.evidence.wording import content_terms, without
from factdesk.agents.text.clauses import clause_spans
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.terms import terms
from factdesk.agents.text.words import words_in
from factdesk.contracts.language import HAN, HAN_CHARACTER

NEARLY_ALL = 0.75

_LATIN = re.compile(rf"[^\W\d_{HAN}]{{2,}}")
# Verbs of reporting and light verbs, which a paraphrase brings without adding a fact.
_ADD_NOTHING = frozenset(
    terms(
        """said says told noted according mentioned stated described passage article text make made
        take took get got give gave become became use come came go went 表示 指出"""
    )
)


def lacking_words(evidence: Evidence) -> list[str]:
    """Those that are not in its lines, nor in their context or the lines beside them."""
    lines = [x for line in evidence.lines for x in (line, line.beside(-1), line.beside(1)) if x]
    held = frozenset().union(*(x.terms | x.context_terms | x.reading.title_terms for x in lines))
    return list(dict.fromkeys(_lacking(evidence, {root(term) for term in held}.__contains__)))


def absent_words(evidence: Evidence) -> list[str]:
    """Those that are nowhere in the sources of its lines."""
    found = _lacking(evidence, lambda term: any(term in r.roots for r in evidence.readings))
    return list(dict.fromkeys(found))


def has_new_clause(evidence: Evidence) -> bool:
    """Whether a Chinese claim has a clause of several words, nearly all of which are lacking."""
    text, lacking = evidence.wanted.text, set(lacking_words(evidence))
    for start, end in clause_spans(text):
        words = [
            text[start:end][w.start : w.end] for w in words_in(text[start:end]) if w.is_content
        ]
        new = sum(word in lacking for word in words)
        if new >= 2 and new >= NEARLY_ALL * len(words) and not quantities(text[start:end]):
            return True
    return False


def _lacking(evidence: Evidence, has: Callable[[str], bool]) -> Iterator[str]:
    text, named = without(evidence.wanted.text, evidence.wanted.figures), evidence.parties.terms
    named |= _ADD_NOTHING
    for word in _LATIN.findall(text):
        if any(not has(root(term)) for term in content_terms(word) - named):
            yield word
    for each in words_in(text) if HAN_CHARACTER.search(text) else ():
        pairs = set(terms(each.text)) - named
        is_word = each.is_content and len(each.text) > 1 and HAN_CHARACTER.match(fold(each.text))
        if is_word and pairs and not any(map(has, pairs)):
            yield text[each.start : each.end]
