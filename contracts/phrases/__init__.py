"""Every phrase that a user reads, in English and in Chinese.

The phrases are data. In the TOML files beside this one, each key holds `["English", "中文"]`, and
its full name begins with its file's: `report.draft`, `pages.inbox.ready`. A subject's file, or
folder, is read when one of its phrases is first asked for.
"""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from factdesk.contracts.values import Language

LANGUAGES: tuple[Language, ...] = ("en", "zh")
FOLDER = Path(__file__).parent
COMMON = "common"  # the subject of punctuation, dates and places


def phrase(key: str, language: Language, /, *values: object, **named: object) -> str:
    """By its full key. With a `count` of 1 it takes its `_one` form, where it has one."""
    subject, _, name = key.partition(".")
    known = phrases_on(subject, language)
    if named.get("count") == 1 and f"{name}_one" in known:
        name = f"{name}_one"
    return known[name].format(*values, **named)


@dataclass(frozen=True)
class Phrases:
    """One subject's phrases in one language, by their short keys, and the common ones."""

    subject: str
    language: Language

    def __call__(self, key: str, /, *values: object, **named: object) -> str:
        subject = self.subject if self.has(key) else COMMON
        return phrase(f"{subject}.{key}", self.language, *values, **named)

    def has(self, key: str) -> bool:
        return key in phrases_on(self.subject, self.language)

    def join(self, separator: str, parts: Iterable[str]) -> str:
        return self(separator).join(part for part in parts if part)

    def aside(self, text: str, remark: str) -> str:
        return text + self("aside", text=remark) if remark else text

    def date(self, iso: str) -> str:
        """From 2023, 2023-09 or 2023-09-01. Anything else is left as the source gave it."""
        parts = iso.split("-")
        if len(parts) > 3 or not all(part.isdecimal() and len(part) <= 4 for part in parts):
            return iso
        year, month, day = [*map(int, parts), 0, 0][:3]
        if month > 12:
            return iso
        name = self("months").split()[month - 1]
        key = "date_day" if day else "date_month" if month else "date_year"
        return self(key, year=year, month=name, day=day)

    def time(self, iso: str) -> str:
        day, _, clock = iso.replace(" ", "T").partition("T")
        return f"{self.date(day)} {clock[:5]} UTC" if clock else self.date(day)


@cache
def subjects() -> Mapping[str, Path]:
    return {path.stem: path for path in FOLDER.iterdir() if not path.name.startswith("_")}


@cache
def phrases_on(subject: str, language: Language) -> Mapping[str, str]:
    column = LANGUAGES.index(language)
    return {key: pair[column] for key, pair in pairs_in(subjects()[subject]).items()}


@cache
def pairs_in(path: Path) -> Mapping[str, list[str]]:
    if path.is_dir():
        return dict(_flattened({file.stem: _read(file) for file in sorted(path.glob("*.toml"))}))
    return dict(_flattened(_read(path)))


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
