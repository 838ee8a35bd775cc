"""What the Writer refuses at sight, so that the model can be asked again at once.

Passing proves nothing. Whether a passage bears a sentence out is the FactChecker's to say.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from factdesk.agents.evidence.advice import facts_in
from factdesk.agents.evidence.quoted import figure_fault, stray_words
from factdesk.agents.llm.replies import links_in
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.contracts.claims import Claim
from factdesk.contracts.language import count_words, language_of

LONGEST_WORDS = 80
LONGEST_CHARACTERS = 800
LONGEST_TERM_WORDS = 4
MOST_CITED = 8  # by a fact; more would only borrow standing

_IN_QUOTES = re.compile('["“]([^"“”]*)["”]')


def fact_fault(
    text: str, cited: Sequence[Claim], material: Material, *, figures: bool = True
) -> str:
    """Why it cannot stand, in words for the model; empty if nothing is plainly wrong."""
    of_figures = _faults_of_figures(text, cited, material) if figures else ()
    return next(chain(_fact_faults(text, cited, material), of_figures), "")


def subject_fault(subject: str, cited: Sequence[Claim], material: Material) -> str:
    """A cell is too terse for the checker to notice a word that was slipped into its subject."""
    given = f"{_held(cited, material)} {material.request.task.question}"
    alike = all(language_of(claim.text) == language_of(subject) for claim in cited)
    strays = alike and stray_words(subject, given)
    return "its subject is not in the words of its passage" if strays else ""


def judgement_fault(text: str, cited: Sequence[Claim], material: Material) -> str:
    """The facts that advice presupposes are the FactChecker's to check."""
    return next(_judgement_faults(text, cited, material), "")


def comment_fault(text: str, cited: Sequence[Claim], material: Material) -> str:
    """Whether it slips in a fact is the second reader's to say."""
    terms = (q for q in _IN_QUOTES.finditer(text) if count_words(q[1]) <= LONGEST_TERM_WORDS)
    for term in list(terms):  # it may set off a term of its own, but quote nobody
        text = text.replace(term[0], term[1])
    return next(_faults_of_form(text, cited, material), "")


def _fact_faults(text: str, cited: Sequence[Claim], material: Material) -> Iterator[str]:
    yield from _faults_of_form(text, cited, material)
    if len(cited) > MOST_CITED:
        yield "it cites too many passages"
    if text.endswith(("?", "？")):
        yield "it is a question"


def _judgement_faults(text: str, cited: Sequence[Claim], material: Material) -> Iterator[str]:
    yield from _faults_of_form(text, cited, material)
    for fact in facts_in(text, "judgement"):
        if fact.text == text and not fact.only_figures:
            yield "a judgement must say what should be done or may follow"
        yield from _faults_of_figures(fact.text, cited, material)


def _faults_of_figures(text: str, cited: Sequence[Claim], material: Material) -> Iterator[str]:
    if fault := figure_fault(text, cited, material.cards):
        yield f"it has a figure that the passages it cites do not give for this. {fault}"


def _faults_of_form(text: str, cited: Sequence[Claim], material: Material) -> Iterator[str]:
    if not any(map(str.isalnum, text)):
        yield "it is empty"
    if len(text) > LONGEST_CHARACTERS or count_words(text) > LONGEST_WORDS:
        yield "it is too long"
    if not cited:
        yield "it cites no id that the evidence has"
    held = _held(cited, material)
    if any(link not in held for link in links_in(text)):
        yield "it holds a link"
    named = f"{held} {material.request.task.question}"  # people shorten a name, in quotation marks
    if any(quoted.strip(",.，。") not in named for quoted in _IN_QUOTES.findall(text)):
        yield "it has words in quotation marks that are not the passage's"


def _held(cited: Sequence[Claim], material: Material) -> str:
    return " ".join(f"{claim.text} {material.setting(claim)}" for claim in cited)
