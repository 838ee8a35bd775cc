"""The numbers that Word draws before paragraphs. 第二十条 is often one, and not in the text."""

import re
import string
from dataclasses import dataclass

from lxml.etree import _Element as Element

_DIGITS = "零一二三四五六七八九"
_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


def attribute(element: Element, name: str) -> str:
    """Strict and transitional files differ in namespace; an attribute is in its element's."""
    return element.get(element.tag[: element.tag.find("}") + 1] + name, "")


def setting(element: Element | None, *path: str) -> str | None:
    """The `val` of the descendant at `path`; None if there is no such element."""
    found = None if element is None else element.find("/".join(f"{{*}}{step}" for step in path))
    return None if found is None else attribute(found, "val")


@dataclass(frozen=True, slots=True)
class _Level:
    start: int
    style: str
    pattern: str  # 第%1条


class Numbering:
    def __init__(self, part: Element | None) -> None:
        self._lists: dict[str, tuple[str, dict[int, _Level]]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}  # lists of one definition count together
        if part is None:
            return
        definitions = {
            attribute(each, "abstractNumId"): _levels(each)
            for each in part.iterfind("{*}abstractNum")
        }
        for each in part.iterfind("{*}num"):
            name, definition = attribute(each, "numId"), setting(each, "abstractNumId") or ""
            self._lists[name] = definition, definitions.get(definition, {}) | _levels(each)
            self._restarts[name] = {
                int(attribute(override, "ilvl") or 0): int(start)
                for override in each.iterfind("{*}lvlOverride")
                if (start := setting(override, "startOverride"))
            }

    def next_marker(self, name: str, depth: int) -> str | None:
        """Empty for a bullet; None if the paragraph is in no list."""
        definition, levels = self._lists.get(name, ("", {}))
        if depth not in levels:
            return None
        counts = self._counts.setdefault(definition, {})
        following = counts.get(depth, levels[depth].start - 1) + 1
        counts[depth] = self._restarts[name].pop(depth, following)
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        if levels[depth].style == "bullet":
            return ""

        def number(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            level = levels.get(at)
            return _written(counts.get(at, level.start), level.style) if level else ""

        return re.sub(r"%(\d)", number, levels[depth].pattern) or None


def _levels(parent: Element) -> dict[int, _Level]:
    return {
        int(attribute(level, "ilvl") or 0): _Level(
            int(setting(level, "start") or 1),
            setting(level, "numFmt") or "decimal",
            setting(level, "lvlText") or "",
        )
        for level in parent.iter("{*}lvl")
    }


def _written(number: int, style: str) -> str:
    if style == "none":
        return ""
    if not 0 < number < 10_000:
        return str(number)
    if style.startswith(("chinese", "japanese", "taiwanese", "ideographDigital")):
        return _chinese(number)
    if style.startswith("decimalEnclosedCircle") and number <= 20:
        return chr(ord("①") + number - 1)
    if style.endswith("Letter"):
        text = string.ascii_lowercase[(number - 1) % 26] * ((number + 25) // 26)
    elif style.endswith("Roman"):
        text = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
    else:
        text = f"{number:02}" if style == "decimalZero" else str(number)
    return text.upper() if style.startswith("upper") else text


def _chinese(number: int) -> str:
    units = ("千", "百", "十", "")
    text = "".join(
        _DIGITS[int(digit)] + (unit if digit != "0" else "")
        for digit, unit in zip(f"{number:04}", units, strict=True)
    )
    return re.sub("^一十", "十", re.sub("零+", "零", text).strip("零"))
