"""Checks of what the sentences say: scope, repetition, attribution and terms."""

import re
from collections import Counter
from collections.abc import Iterator

from factdesk.agents.roles.reviewer import faults
from factdesk.agents.roles.reviewer.statements import Statement, statements
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import HAN, language_of
from factdesk.contracts.review import Finding
from factdesk.contracts.work import ReviewRequest

_ACRONYM = re.compile(r"\(([A-Z]{2,8})\)")
# Chinese does not mark where a name starts, so its last characters stand for it.
_SHORT_NAME = re.compile(
    rf"([{HAN}]{{4}})》?[（(](?:以下)?(?:简称|统称)为?[“\"]?([^）)”\"]{{1,20}})"
)
_NOT_A_LETTER = re.compile(r"\W+")


def out_of_scope(request: ReviewRequest) -> Iterator[Finding]:
    """A link to any other quote is enough: a bridging passage shares little with the question."""
    allowed = {section.id: set(section.claim_ids) for section in request.outline.sections}
    wordings = {w for part in request.plan.sub_questions for w in (part.text, *part.queries)}
    asked = set(terms(" ".join((request.task.question, *wordings))))
    # A survey or a comparison of editions is about whatever its document says.
    read_whole = {part.id for part in request.plan.sub_questions if part.is_read_whole}
    stated = statements(request)
    subjects = [each.terms | set(terms(_setting(each))) for each in stated]
    used = Counter(term for subject in subjects for term in subject)
    for each, subject in zip(stated, subjects, strict=True):
        comparable = language_of(each.text) == language_of(request.task.question)
        comparable &= all(read_whole.isdisjoint(c.sub_question_ids) for c in each.claims)
        if not allowed.get(each.section_id, set()).issuperset(each.sentence.claim_ids):
            yield each.has(faults.NOT_ALLOWED)
        elif comparable and not any(term in asked or used[term] > 1 for term in subject):
            yield each.has(faults.UNRELATED)


def _setting(statement: Statement) -> str:
    title = statement.card.about.title if statement.card else ""
    return " ".join((title, *statement.locator.headings))


def repetition(request: ReviewRequest) -> Iterator[Finding]:
    seen: dict[str, Statement] = {}
    for each in statements(request):
        if not each.restates and seen.setdefault(each.text, each) is not each:
            yield each.has(faults.REPEATED)
    # Two provinces, or two versions of a law, may say the same words and mean different things.
    by_source: dict[str, list[tuple[str, Statement]]] = {}
    for each in seen.values():
        letters = _NOT_A_LETTER.sub("", fold(each.text))
        by_source.setdefault(each.card.id if each.card else "", []).append((letters, each))
    for quotes in by_source.values():
        quotes.sort(key=lambda quote: -len(quote[0]))
        for at, (letters, each) in enumerate(quotes):
            if whole := next((other for longer, other in quotes[:at] if letters in longer), None):
                yield each.has(faults.NEARLY_REPEATED, other=whole.excerpt)


def unattributed(request: ReviewRequest) -> Iterator[Finding]:
    # A model's prose has footnotes, and names a lone unofficial source once a paragraph.
    in_prose = {s.id for s in request.draft.sections if s.model and not s.setback}
    for each in (each for each in statements(request) if each.section_id not in in_prose):
        alone = each.superseded or any(claim.standing != "confirmed" for claim in each.claims)
        if alone and each.card and not (each.sentence.attribution or each.sentence.author):
            yield each.has(faults.UNATTRIBUTED)


def clashing_terms(request: ReviewRequest) -> Iterator[Finding]:
    defined: dict[str, tuple[str, Statement]] = {}
    for each in statements(request):
        for term, meaning in () if each.superseded else _definitions(each.text):
            first_meaning, first = defined.setdefault(term, (meaning, each))
            if meaning != first_meaning:
                yield each.has(faults.CLASHING_TERMS, term=term, other=first.excerpt)


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    for found in _SHORT_NAME.finditer(text):
        yield found[2], fold(found[1])
    for found in _ACRONYM.finditer(text):
        acronym = found[1]
        words = terms(text[max(0, found.start() - 120) : found.start()])[-len(acronym) :]
        if "".join(word[0] for word in words) == acronym.lower():
            yield acronym, " ".join(words)
