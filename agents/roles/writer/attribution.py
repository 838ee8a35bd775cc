"""Whose words a quote is. Written by code from the source's card, never by a model."""

import re
from pathlib import PurePosixPath

from factdesk.agents.reading.context import names_subject
from factdesk.agents.text.dates import RECENT_YEAR, years_in
from factdesk.agents.text.normal import fold
from factdesk.agents.text.numerals import CHINESE_NUMERAL, chinese_number
from factdesk.agents.text.places import NATION
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.years import is_measure
from factdesk.contracts.claims import Claim
from factdesk.contracts.language import HAN
from factdesk.contracts.phrases import Phrases, phrase
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import Language, shortened

LONGEST_NAME = 80  # characters; the reference has the rest

_QUALIFIES = re.compile(rf"(?<!\d){RECENT_YEAR}(?!\d)|[{HAN}]")
_CHINESE_ARTICLE = re.compile(f"第({CHINESE_NUMERAL})条")


def attribution(
    claim: Claim,
    card: SourceCard,
    language: Language,
    *,
    always: bool = False,
    under: str = "",
    in_run: bool = False,
) -> str:
    """The source, then the quote's setting. `under` is a heading that the reader sees above it.

    Empty for what independent sources confirm and needs no setting, unless `always`. `in_run`:
    readers see a setting only where it changes, so it must not come and go with the wording.
    """
    source = source_name(claim, card, language)
    period = _period(claim, card, language, under, in_run=in_run)
    setting = _setting(claim, card, language, f"{source} {under}", period)
    named = card.about.official or claim.is_outdated or always or card.retracted
    if claim.standing == "confirmed" and not (named or setting):
        return ""
    if language == "en":
        return ", ".join([source, *setting])
    joint = "，" if setting and not (_articles(claim) or setting[0].startswith("“")) else ""
    return source + joint + "，".join(setting)


def source_name(claim: Claim, card: SourceCard, language: Language) -> str:
    """The same for every quote of a source, so that a run of them can give it once."""
    say, official, title = Phrases("writer", language), card.about.official, _title(card)
    # A law is known by its name, unless another place may have one of the same name.
    known = official and _articles(claim) and title != card.about.title.strip()
    details = ["" if known else _author(card, title), _edition(card, title, language)]
    details += [
        say("abstract_only") * card.abstract_only,
        say("retracted") * card.retracted,
    ]
    if language == "zh":
        title = title.replace("《", "〈").replace("》", "〉")
    work = say("superseded", say("work", title)) if claim.is_outdated else say("work", title)
    opening = say("according_to_official" if official else "according_to", work)
    return say.aside(opening, say.join("comma", details))


def _setting(
    claim: Claim, card: SourceCard, language: Language, shown: str, period: str
) -> list[str]:
    """What the quote leaves to its document, and neither it nor the words before it say."""
    context, articles = claim.context, _articles(claim)
    said = fold(f"{shown} {card.about.title} {claim.text}")
    is_nations = context.subject == NATION and card.about.official
    is_named = is_nations or not context.subject or names_subject(said, context.subject)

    def unsaid(text: str, key: str) -> str:
        return "" if fold(text.strip()) in said else phrase(f"writer.{key}", language, _clip(text))

    setting = [
        "、".join(articles) if language == "zh" else " and ".join(map(_in_english, articles)),
        ""
        if articles
        else phrase("writer.under", language, h)
        if (h := _dating_heading(claim))
        else "",
        "" if articles or is_named else _clip(context.subject),
        # A name inside a quote may be that of someone who is spoken to.
        "" if claim.text.startswith(context.speaker) else _spoken_by(context.speaker, language),
        period,
        # What leads into results or plans says no more than their year and mood do.
        unsaid(context.lead.rstrip("：:"), "following") if context.mood in ("", "rule") else "",
        unsaid(context.unit, "unit"),
    ]
    return [each for each in setting if each]


def _spoken_by(speaker: str, language: Language) -> str:
    return phrase("writer.speaker", language, _clip(speaker))


def _period(
    claim: Claim, card: SourceCard, language: Language, heading: str, *, in_run: bool
) -> str:
    """A target reads like a result, and last year's figure like one of the document's own year."""
    context = claim.context
    if context.mood in ("rule", "view") or context.speaker or claim.amendment or claim.calculation:
        return ""
    has_figure = any(map(is_measure, quantities(claim.text)))
    is_target = context.mood == "plan" and (has_figure or in_run)
    own_years = years_in(f"{card.title} {card.name} {card.about.date}")
    has_year = years_in(claim.text) or any(str(year) in claim.text for year in context.years)
    is_dated = has_year and not (in_run and is_target)
    years = [] if is_dated else [str(year) for year in context.years]
    if all(
        year in heading or (year in own_years and not (has_figure or is_target)) for year in years
    ):
        years = []
    span = phrase("writer.years", language, "–".join(dict.fromkeys(years[:1] + years[-1:])))
    if is_target:
        return phrase("writer.planned_for" if years else "writer.planned", language, years=span)
    return span if years else ""


def short_attribution(claim: Claim, card: SourceCard, language: Language) -> str:
    """For prose, which spells out its own setting: the issuer, where that says enough."""
    issuer, exact = _clip(card.about.issuer), card.about.official or claim.is_outdated
    if not issuer or exact or card.abstract_only or card.retracted:
        return source_name(claim, card, language)
    say, year = Phrases("writer", language), card.about.date[:4]
    return say.aside(say("according_to", issuer), year and say("years", year))


def _title(card: SourceCard) -> str:
    stem = PurePosixPath(card.name).stem or card.name
    title = card.about.title.strip()
    # Every government calls its report 政府工作报告; the file's name may say whose, and when.
    if not title or (stem.endswith(title) and _QUALIFIES.search(stem.removesuffix(title))):
        title = stem.replace("_", " ")
    if title.startswith("《") and title.find("》") == len(title) - 1:
        title = title[1:-1]
    if card.about.official and title.endswith(("法", "法典", "条例")):
        title = title.removeprefix("中华人民共和国")  # the customary short form
    return _clip(title)


def _author(card: SourceCard, title: str) -> str:
    """Who speaks, unless the title says so."""
    issuer, authors = card.about.issuer, card.about.authors
    author = issuer or (authors[0] if len(authors) == 1 else "")
    place = author.removesuffix("人民政府")
    return "" if place.casefold() in title.casefold() else _clip(author)


def _edition(card: SourceCard, title: str, language: Language) -> str:
    version, year = card.about.version, card.about.date[:4]
    version = "" if version in title else _clip(version)
    if not year or years_in(title + version):
        return version
    say = Phrases("writer", language)
    return say("edition", version=version, year=year) if version else say("years", year)


def _articles(claim: Claim) -> list[str]:
    """Those that the text is quoted from, not those that merely agree with it."""
    first, *others = claim.citations
    quoted = [c for c in others if c.source_id == first.source_id and c.quote in claim.text]
    in_order = sorted([first, *quoted], key=lambda citation: citation.start)
    return list(dict.fromkeys(c.locator.article for c in in_order if c.locator.article))


def _dating_heading(claim: Claim) -> str:
    """A report of 2025 reviews 2024, and often only its heading tells which year a line means."""
    if claim.context.years or years_in(claim.text):
        return ""
    headings = reversed(claim.citations[0].locator.headings)
    return next((_clip(heading) for heading in headings if years_in(heading)), "")


def _in_english(article: str) -> str:
    found = _CHINESE_ARTICLE.fullmatch(article)
    return f"Article {chinese_number(found[1])}" if found else article


def _clip(text: str) -> str:
    return shortened(" ".join(text.split()), LONGEST_NAME)
