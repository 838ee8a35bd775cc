"""Every word on the pages. In words/*.toml each key holds `["English", "中文"]`, side by side."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from factdesk.contracts.values import Language

LANGUAGES: tuple[Language, ...] = ("en", "zh")
FOLDER = Path(__file__).with_name("words")


@cache
def phrases(language: Language) -> dict[str, str]:
    """By dotted key, which begins with the file's name."""
    column = LANGUAGES.index(language)
    return {
        key: pair[column]
        for path in sorted(FOLDER.glob("*.toml"))
        for key, pair in _flatten(path.stem, tomllib.loads(path.read_text(encoding="utf-8")))
    }


def _flatten(prefix: str, table: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(f"{prefix}.{name}", value)
        else:
            yield f"{prefix}.{name}", value


@dataclass(frozen=True)
class Words:
    language: Language

    def __call__(self, key: str, /, **values: object) -> str:
        """A phrase with a `count` of 1 takes its `_one` form, where it has one."""
        table = phrases(self.language)
        if values.get("count") == 1 and f"{key}_one" in table:
            key = f"{key}_one"
        return table[key].format(**values)

    def has(self, key: str) -> bool:
        return key in phrases(self.language)
