"""Steers a question to the documents of the place, year, law and version that it names."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from factdesk.agents.roles.searcher.guides import fields_asked, guides_for, service_in
from factdesk.agents.text.normal import fold
from factdesk.agents.text.places import NATION, NATIONAL, provinces_in
from factdesk.contracts.passages import Origin
from factdesk.store.search.index import Collection, Weights

UNNAMED = 0.6  # what is left of the score of a document that is neither asked for nor ruled out

_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?!\d)(?:年度?)?")
_NAMES_A_REPORT = re.compile(r"\d{4}年[^，？]{0,10}报告")
_VERSION = re.compile(
    r"(?:\d{4}年)?(?:修订|修改|修正|修法)[前后]的?|\d{4}年版的?|[新旧原]法|[新旧]版|现行(?:规定|法律)?"
)
_OLDER = re.compile(
    r"(?:修订|修改|修正|修法)前|[旧原]法|旧版|before the (?:\d{4} )?(?:amend|revis)"
)
_PREAMBLE = re.compile(r"^(?:根据|按照?|依据|依照)[^，,]{0,20}[，,]|(?:政府)?工作报告[中里]?")
_DOINGS = re.compile(
    r"(?:情况|形势|工作|发展得)(?:怎么?样|如何)|进展|成效|打算|部署|举措|做了|(?:什么|哪些)安排"
)
_RULES = re.compile(r"规定|应当|可以|不得|必须|要求|条件|程序|[依合违]法|法[律规]|条例|办法")
_LEFT_OVER = re.compile(r"^[\s，,：:的中里对给在]+")


@dataclass(frozen=True)
class Scope:
    question: str  # without the words that the steering has used up
    fit: Weights  # for each passage: 1 if asked for, 0 if ruled out
    other_versions: dict[int, list[int]]  # by document, unless the question chose a version
    guides: list[int]  # the service guides whose fields are asked for
    steered: bool  # the question named a place, year, law or version that the library has


async def scope_of(question: str, collection: Collection) -> Scope:
    origins, documents = collection.layout.origins, collection.layout.documents
    asked = fold(question)
    fit = np.ones(len(collection), np.float32)
    used: list[str] = []

    places = _places_asked(asked, origins)
    if places and any(origin.place for origin in origins):
        own = _mask([origin.place in places for origin in origins])[documents]
        # The nation's laws hold in every province; its work report says nothing of one.
        barred = [
            bool(o.place) and o.place not in places and (o.place != NATION or o.yearly)
            for o in origins
        ]
        fit[_mask(barred)[documents]] = 0
        if _asks_what_was_done(asked, places, origins):
            laws = [
                bool(o.law) and o.place not in places and fold(o.law) not in asked for o in origins
            ]
            fit[_mask(laws)[documents]] = 0
        if own.any():
            fit[~own] *= UNNAMED
            used += [NATIONAL if p == NATION else f"{re.escape(p)}[省市]?" for p in places]

    years = [int(year) for year in _YEAR.findall(_VERSION.sub("", asked))]
    if years and any(origin.yearly for origin in origins):
        own, barred_rows = _by_year(asked, years, collection)
        for year in years:
            naming = await collection.postings(str(year))
            barred_rows[naming.rows[naming.in_body > 0]] = False
        fit[barred_rows] = 0
        used += [r"\d{4}年度?"] if (own & (fit > 0)).any() else []

    versions = _versions(origins)
    named = {law for law, _ in versions if len(law) > 2 and fold(law) in asked}
    if named:
        fit[~_mask([origin.law in named for origin in origins])[documents]] *= UNNAMED
        used += [f"《?(?:中华人民共和国)?{re.escape(fold(law))}》?" for law in sorted(named)]
    others: dict[int, list[int]] = {}
    for family in versions.values():
        wanted = _version_asked(asked, {origins[each].year or 0 for each in family})
        newest = max(origins[each].year or 0 for each in family)
        rest = [each for each in family if (origins[each].year or 0) != (wanted or newest)]
        if rest:
            fit[np.isin(documents, rest)] = 0
            others |= {each: rest for each in family if wanted is None}
    if versions:
        used.append(_VERSION.pattern)
    guides = await _steer_to_guides(question, collection, fit)
    rest_of_it = _without(question, used)
    return Scope(rest_of_it, fit, others, guides, steered=rest_of_it != question)


async def _steer_to_guides(question: str, collection: Collection, fit: Weights) -> list[int]:
    """Every guide has a fee and a time limit, and another service's are no answer."""
    origins, documents = collection.layout.origins, collection.layout.documents
    if not (fields_asked(question) and any(origin.guide for origin in origins)):
        return []
    in_scope = np.unique(documents[fit > 0]).tolist()
    guides = guides_for(question, {each: origins[each] for each in in_scope if origins[each].guide})
    barred = _mask([origin.guide for origin in origins])[documents] & ~np.isin(documents, guides)
    service = service_in(question)
    for term in () if guides else service:
        barred[(await collection.postings(term)).rows] = False
    fit[barred & bool(service)] = 0
    return guides


def _mask(values: list[bool]) -> NDArray[np.bool_]:
    return np.array(values, np.bool_)


def _places_asked(asked: str, origins: list[Origin]) -> list[str]:
    own = {origin.place for origin in origins} - {"", NATION}
    local = sorted({*provinces_in(asked), *(place for place in own if fold(place) in asked)})
    return local or ([NATION] if re.search(NATIONAL, asked) else [])


def _asks_what_was_done(asked: str, places: list[str], origins: list[Origin]) -> bool:
    """A province's work report tells what it did or plans. The nation's laws cannot."""
    has_report = any(o.yearly and o.place in places and o.place != NATION for o in origins)
    return has_report and bool(_DOINGS.search(asked)) and not _RULES.search(asked)


def _by_year(
    asked: str, years: list[int], collection: Collection
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The passages of work reports that speak of those years, and those that do not."""
    layout = collection.layout
    yearly = _mask([origin.yearly and bool(origin.year) for origin in layout.origins])
    published = np.array([origin.year or 0 for origin in layout.origins])[layout.documents]
    if _NAMES_A_REPORT.search(asked):
        own = np.isin(published, years)
    else:
        either = np.isin(published, years) | np.isin(published - 1, years)
        own = np.where(layout.years > 0, np.isin(layout.years, years), either)
    return own & yearly[layout.documents], ~own & yearly[layout.documents]


def _versions(origins: list[Origin]) -> dict[tuple[str, str], list[int]]:
    families: dict[tuple[str, str], list[int]] = defaultdict(list)
    for document, origin in enumerate(origins):
        if origin.law and origin.year:
            families[origin.law, origin.place].append(document)
    return families


def _version_asked(asked: str, years: set[int]) -> int | None:
    """The year of the version that the question chooses, if it chooses one."""
    named = [int(year) for year in _YEAR.findall(asked) if int(year) in years]
    if _OLDER.search(asked):
        return max((year for year in years if year < max(named or years)), default=min(years))
    if named:
        return named[0]
    return max(years) if _VERSION.search(asked) else None


def _without(question: str, used: list[str]) -> str:
    """Left in, 广东 and 2024年 would favour whichever sentence happens to repeat them."""
    if not used:
        return question
    rest = _PREAMBLE.sub("", fold(question))
    if (rest := re.sub("|".join(used), "", rest)) == fold(question):
        return question
    rest = _LEFT_OVER.sub("", rest)
    return rest if sum(map(str.isalnum, rest)) >= 2 else question
