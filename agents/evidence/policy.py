"""Whether a source may be used for a claim."""

import re
from collections.abc import Sequence
from datetime import date

from factdesk.agents.evidence.reasons import reason
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.wording import content_terms
from factdesk.agents.models.client import Models
from factdesk.agents.text.dates import years_in
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.quantity_agreement import comparable, implies
from factdesk.agents.text.terms import terms
from factdesk.agents.text.years import is_measure
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import Citation, SourceCard

IS_ABOUT = 0.5

_AS_IT_WAS = re.compile(
    r"修[订改正]前|[原旧](?:法|版|规定|条文|条例|办法|来|先|《)|此前|曾|已被取代|废止"
    r"|\b(?:former\w*|previous\w*|superseded|repealed|used to|earlier|old|until|before the)\b",
    re.IGNORECASE,
)
_AS_IT_IS = re.compile(r"现行|目前|\b(?:current\w*|now|today|in force)\b", re.IGNORECASE)
_FROM = re.compile(r"(?:[由从原]|\bfrom\b)[^\d，,；;到至]{0,24}$", re.IGNORECASE)
_RANGE = re.compile(r"\b(?:rang|var[yi])\w*|不等", re.IGNORECASE)


def edition_name(card: SourceCard) -> str:
    edition = card.about.version or card.about.date[:4]
    return card.title if edition in card.title else f"{card.title} {edition}"


def speaks_of_old_text(text: str, card: SourceCard) -> bool:
    """Whether a sentence means an earlier edition on purpose: it says so, or gives its year."""
    year = card.about.date[:4] or "".join(years_in(card.name)[:1])
    dated = year and year in text and not _AS_IT_IS.search(text)
    return bool(dated or _AS_IT_WAS.search(text))


def gives_old_and_new(text: str, old: Sequence[Citation], new: Sequence[Citation]) -> bool:
    """Whether each figure from an old edition is the "from" of a change to one now in force."""
    before, now = ([f for span in spans for f in quantities(span.quote)] for spans in (old, new))
    figures = [figure for figure in quantities(text) if is_measure(figure)]
    current = [f for f in figures if any(implies(stated, f) for stated in now)]
    former = [f for f in figures if f not in current and any(implies(s, f) for s in before)]
    return (
        bool(former)
        and not _RANGE.search(text)
        and all(_FROM.search(text, 0, figure.start) for figure in former)
        and all(any(comparable(figure, other) for other in current) for figure in former)
    )


def has_expired(card: SourceCard, today: date) -> bool:
    """It may still be used on the day of its expiry."""
    return card.policy.expires is not None and card.policy.expires < today


async def bar(statement: Statement, card: SourceCard, today: date, models: Models) -> Ruling | None:
    """Why this source cannot support this statement, whatever it says."""
    policy, language = card.policy, statement.language
    if has_expired(card, today):
        return Ruling("unknown", reason("expired", language, card.title, policy.expires))
    if limit := await _subject_of(statement.text, policy.limits, models):
        return Ruling("narrow", reason("limited", language, card.title, limit), beyond_use=True)
    if policy.allowed_use and not await _subject_of(statement.text, policy.allowed_use, models):
        allowed = ("、" if language == "zh" else ", ").join(policy.allowed_use)
        why = reason("not_allowed", language, card.title, allowed)
        return Ruling("narrow", why, beyond_use=True)
    if card.id in statement.superseded and not speaks_of_old_text(statement.text, card):
        old, new = edition_name(card), statement.superseded[card.id]
        return Ruling("narrow", reason("superseded", language, old, new))
    return None


async def _subject_of(text: str, subjects: Sequence[str], models: Models) -> str:
    """The first that the text is about: by its words, or failing that by the model's reading."""
    subjects = [subject for subject in subjects if subject.strip()]
    words = set(terms(text)) if subjects else set()
    for subject in subjects:
        if (wanted := content_terms(subject)) and wanted <= words:
            return subject
    english = all(language_of(each) == "en" for each in (text, *subjects))
    hypotheses = [
        f"这段话与{subject}有关。"
        if language_of(subject) == "zh"
        else f"This text is about {subject}."
        for subject in subjects
    ]
    use = "entail_en" if english else "entail_multi"
    scores = await models.entail(use, [(text, hypothesis) for hypothesis in hypotheses])
    about = (s for s, e in zip(subjects, scores, strict=True) if e.entails >= IS_ABOUT)
    return next(about, "")
