"""Holds a draft to its chapter contract.

A finding is `must_fix` only where its owner can mend it: a sentence can be removed, and the words
of an author or a language model changed. A quote cannot be reworded, nor evidence wished up.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from factdesk.agents.roles.reviewer import chapter_faults as faults
from factdesk.agents.roles.reviewer.statements import Statement, statements
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms
from factdesk.contracts.chapter import ChapterContract, Term, subject_of
from factdesk.contracts.documents import Locator
from factdesk.contracts.language import HAN, language_of
from factdesk.contracts.review import Finding
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.work import ReviewRequest

COVERED = 0.6  # of a promise's terms, in one sentence with its headings
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")


def breaches(request: ReviewRequest) -> Iterator[Finding]:
    contract = request.task.chapter
    if contract is None:
        return
    stated = statements(request)
    cards = {card.id: card for card in request.sources}
    yield from _broken_promises(request, contract, stated)
    for each in stated:
        yield from _barred_sources(contract, each, cards)
    for each in (*stated, *_commentary(request)):
        yield from _trespasses(contract, each)
        yield from _wrong_terms(contract.terms, each)


def _commentary(request: ReviewRequest) -> Iterator[Statement]:
    """Judgements and an author's connecting words. The other frames are fixed phrases."""
    language = request.task.report_language
    for section in request.draft.sections:
        for sentence in section.sentences:
            if sentence.kind == "judgement" or (sentence.kind == "frame" and sentence.author):
                yield Statement(section.id, sentence, (), None, Locator(), language)


def _broken_promises(
    request: ReviewRequest, contract: ChapterContract, stated: Sequence[Statement]
) -> Iterator[Finding]:
    shown = {id_ for section in request.outline.sections for id_ in section.conflict_ids}
    disputed = {c.sub_question_id for c in request.verified.conflicts if c.id in shown}
    promises = [(goal, faults.GOAL_NOT_MET) for goal in contract.goals]
    promises += [(subject, faults.SCOPE_NOT_COVERED) for subject in contract.scope]
    serving: set[str] = set()
    for number, (promise, fault) in enumerate(promises, 1):
        wanted = set(terms(subject_of(promise)))
        parts = {p.id for p in request.plan.sub_questions if set(terms(p.text)) == wanted}
        # A manuscript, or a plan that was edited, has no part for it: then its words must show.
        keeping = {
            each.sentence.id
            for each in stated
            if any(parts.intersection(claim.sub_question_ids) for claim in each.claims)
            or len(wanted & _subject(each)) >= COVERED * len(wanted)
        }
        serving |= keeping
        if not keeping and not parts & disputed:
            place = min(parts, default=f"promise{number}")
            yield fault.found(request.task.report_language, sub_question_id=place, promise=promise)
    promised = " ".join(subject_of(promise) for promise, _ in promises)
    vocabulary = set(terms(promised))
    for each in stated if contract.scope else ():
        comparable = language_of(each.text) == language_of(promised)
        if comparable and each.sentence.id not in serving and not vocabulary & _subject(each):
            yield each.has(faults.BEYOND_SCOPE)


def _subject(statement: Statement) -> frozenset[str]:
    return statement.terms.union(*map(terms, statement.locator.headings))


def _trespasses(contract: ChapterContract, each: Statement) -> Iterator[Finding]:
    others = [(subject, "") for subject in contract.non_scope]
    others += [(subject, n.title) for n in contract.neighbours for subject in n.covers]
    words = _words(each.text)
    heading = _words(each.locator.headings[-1]) if each.locator.headings else ""
    own = [_words(subject_of(promise)) for promise in (*contract.goals, *contract.scope)]
    for subject, neighbour in others:
        theirs = _words(subject)
        if theirs not in words and theirs not in heading:
            continue
        # "Night ferries" is carved out of "ferries"; any other overlap is the author's to judge.
        straddles = any(ours in words and ours not in theirs for ours in own)
        if theirs in words and not straddles:
            fault = faults.NEIGHBOURS_SUBJECT if neighbour else faults.EXCLUDED_SUBJECT
        else:
            fault = faults.TOUCHES_NEIGHBOUR if neighbour else faults.TOUCHES_EXCLUDED
        yield each.has(fault, subject=subject, neighbour=neighbour)


def _wrong_terms(agreed: Sequence[Term], each: Statement) -> Iterator[Finding]:
    words = _words(each.text, stemmed=False) if agreed else ""
    for term in agreed:
        right = _words(term.use, stemmed=False)
        for avoided in term.avoid:
            wrong = _words(avoided, stemmed=False)
            # 复议 is no fault inside 行政复议, where that is the agreed term.
            rest = words.replace(right, " | ") if wrong in right else words
            if wrong in rest:
                fault = faults.TERM_IN_QUOTE if _is_quoted(each) else faults.WRONG_TERM
                yield each.has(fault, avoided=avoided, use=term.use)


def _is_quoted(each: Statement) -> bool:
    text = "".join(each.text.split())
    return any(text in "".join(claim.text.split()) for claim in each.claims)


def _words(text: str, *, stemmed: bool = True) -> str:
    """Each word or Chinese character between spaces, so that `in` finds whole phrases.

    Unstemmed, only a plural is folded: a glossary may well tell "operator" from "operation".
    """
    words = _WORD.findall(fold(text))
    forms = (next(iter(terms(w)), w) if stemmed and w.isascii() else _singular(w) for w in words)
    return "".join(f" {form} " for form in forms)


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word.endswith("s") else word


def _barred_sources(
    contract: ChapterContract, each: Statement, cards: Mapping[str, SourceCard]
) -> Iterator[Finding]:
    """One source that the policy allows is enough for a claim."""
    for claim in each.claims:
        cited = [cards[c.source_id] for c in claim.citations if c.source_id in cards]
        good = [card for card in cited if card.grade <= contract.lowest_grade]
        if cited and not good:
            grades = {"grade": cited[0].grade, "lowest": contract.lowest_grade}
            yield each.has(faults.LOW_GRADE, source=cited[0].title, **grades)
        elif good and contract.primary_sources_only and not any(map(_is_primary, good)):
            unranked = [card for card in good if card.policy.rank is None]
            fault = faults.NOT_KNOWN_PRIMARY if unranked else faults.SECONDARY_SOURCE
            yield each.has(fault, source=(unranked or good)[0].title)


def _is_primary(card: SourceCard) -> bool:
    return card.policy.rank == "primary" or (card.policy.rank is None and card.about.official)
