"""Every word that an export adds to a report, in each language. The words are in wording.toml."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from factdesk.contracts.documents import Locator
from factdesk.contracts.values import Language


@cache
def phrases() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Wording:
    language: Language

    def __call__(self, key: str, /, **values: object) -> str:
        """A phrase with a `count` of 1 takes its `_one` form, where the language has one."""
        table = phrases()[self.language]
        if values.get("count") == 1 and f"{key}_one" in table:
            key = f"{key}_one"
        return table[key].format(**values)

    def join(self, separator: str, parts: Iterable[str]) -> str:
        return self(separator).join(part for part in parts if part)

    def aside(self, text: str, remark: str) -> str:
        return text + self("aside", text=remark) if remark else text

    def because(self, text: str, cause: str) -> str:
        return self.join("colon", [text, without_stop(cause)])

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

    def place(self, locator: Locator) -> str:
        """Where to look in the original: the page or the row, then the headings and the article."""
        trail = dict.fromkeys(map(unwrap, (*locator.headings, locator.article)))
        trail.pop(locator.sheet, None)
        return self.join(
            "comma",
            [
                self("page", number=locator.page) if locator.page else "",
                self("sheet", name=locator.sheet) if locator.sheet else "",
                self("row", number=locator.row) if locator.row else "",
                " › ".join(clip(step, 60) for step in trail if step),
            ],
        )


def unwrap(text: str) -> str:
    """Touches white space alone, so that a quote keeps its joiners and rare characters."""
    return " ".join(text.split())


def without_stop(text: str) -> str:
    return unwrap(text).rstrip(".。")


def clip(text: str, width: int) -> str:
    """One line of at most `width` columns, a Chinese character taking two. Cuts between words."""
    line = unwrap(text)
    used = 0
    for index, character in enumerate(line):
        used += 2 if character >= "\u2e80" else 1
        if used > width:
            return _whole_words(line, index) + "…"
    return line


def _whole_words(line: str, end: int) -> str:
    """Half of a figure would be another figure."""
    cut = end
    while cut and all("!" <= c <= "~" for c in line[cut - 1 : cut + 1]):
        cut -= 1
    return line[: cut or end].rstrip()
