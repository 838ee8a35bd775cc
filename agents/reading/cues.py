"""The words by which people say what they want, from `cues.toml`."""

import re
import tomllib
from collections.abc import Iterable
from importlib import resources

from factdesk.contracts.calculations import Arithmetic

_LISTS = tomllib.loads(resources.files(__package__).joinpath("cues.toml").read_text("utf-8"))


def _pattern(entries: list[str]) -> re.Pattern[str]:
    """Longer entries first, so that taking one out leaves no stump."""
    ordered = sorted(entries, key=len, reverse=True)
    latin = "|".join(each for each in ordered if each.isascii())
    bounded = [rf"(?<![a-z])(?:{latin})(?![a-z])"] if latin else []
    return re.compile("|".join([*(each for each in ordered if not each.isascii()), *bounded]))


CHANGES, EDITIONS, OLDER, SURVEY, ALL = (
    _pattern(_LISTS["way"][name]) for name in ("changes", "editions", "older", "survey", "all")
)
RESULT, PLAN, RULE = (_pattern(_LISTS["mood"][name]) for name in ("result", "plan", "rule"))
COMPARE, REQUEST, VAGUE, MEASURING, APPENDIX, PROBLEMS = (
    _pattern(_LISTS["words"][name])
    for name in ("compare", "request", "vague", "measuring", "appendix", "problems")
)
DECISION, COURTESY, WHY, CAUSE = (
    _pattern(_LISTS["words"][name]) for name in ("decision", "courtesy", "why", "cause")
)
OPERATIONS: dict[Arithmetic, re.Pattern[str]] = {
    name: _pattern(entries) for name, entries in _LISTS["operation"].items()
}


def is_appended(headings: Iterable[str]) -> bool:
    return any(APPENDIX.search(heading.lower()) for heading in headings)


def spans_of(text: str, *patterns: re.Pattern[str]) -> list[tuple[int, int]]:
    return [found.span() for pattern in patterns for found in pattern.finditer(text)]


def without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """With spaces in their place, so that offsets hold."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)
