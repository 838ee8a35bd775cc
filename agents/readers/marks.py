"""What formatting means, for every format: a reader says how a run is set, and `Marks` decides."""

import re
from collections.abc import Iterable
from enum import Flag, auto
from itertools import groupby

from factdesk.agents.readers.left_out import LeftOut
from factdesk.contracts.failures import Failure


class Mark(Flag):
    NONE = 0
    STRUCK = auto()
    HIDDEN = auto()  # also covered, or drawn in the colour of the paper
    RAISED = auto()
    LOWERED = auto()


MarkedText = tuple[str, Mark]

_SUPERSCRIPTS = str.maketrans("0123456789+-−–n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ⁿ")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[-−–+]?(?:\d{1,3}|n)")
_NOTE_MARK = re.compile(r"[\[(（]?[\d,–∗*†‡§ -]+[\])）]?|\[\w{1,2}\]|\([a-z]\)")
_BASE_OF_POWER = re.compile(r"(?:\d|(?<![A-Za-z])(?:[A-Za-z]|[kcdmh]m|ft|ha)|米)$")


class Marks:
    """One for each file, so that what was left out of it can be told."""

    def __init__(self) -> None:
        self.left_out = LeftOut()

    def shown(self, runs: Iterable[MarkedText]) -> str:
        """The runs of one paragraph or cell, as the text that holds for a person who reads it."""
        joined = [
            ("".join(text for text, _ in group), mark)
            for mark, group in groupby((run for run in runs if run[0]), key=lambda run: run[1])
        ]
        texts: list[str] = []
        for at, (text, mark) in enumerate(joined):
            before = "".join(texts[-3:])
            after = joined[at + 1][0] if at + 1 < len(joined) else ""
            if not text.strip():
                texts.append(text)
            elif mark & (Mark.STRUCK | Mark.HIDDEN):
                self.left_out["hidden_text" if Mark.HIDDEN in mark else "struck_out_text"] += 1
                texts.append(" " if text != text.strip() and before.isascii() else "")
            elif Mark.RAISED in mark and after[:1] in ("/", "⁄") and text.isdecimal():
                texts.append(f" {text}" if before[-1:].isdigit() else text)  # 1½ set by hand
            elif Mark.RAISED in mark:
                plain = raised(before, text)
                would_join = after[:1].isdigit() and (plain or before)[-1:].isdecimal()
                texts.append(plain + " " if would_join else plain)
            elif Mark.LOWERED in mark and (before[-1:].isdigit() or after[:1].isdigit()):
                texts.append(text.translate(_SUBSCRIPTS))
            else:  # CO₂ is searched for as CO2
                texts.append(text)
        return "".join(texts)

    def skipped(self) -> list[Failure]:
        """For `Extract.skipped`."""
        return self.left_out.skipped()


def as_exponent(text: str) -> str:
    if _EXPONENT.fullmatch(text):
        return text.translate(_SUPERSCRIPTS)
    return f"^{text}" if text.isalnum() else f"^({text})"


def raised(before: str, text: str) -> str:
    """Superscript `text` as plain text: 10⁶ must not read 106, and a note's mark is no figure."""
    mark = text.strip()
    if _EXPONENT.fullmatch(mark) and _BASE_OF_POWER.search(before[-4:]):
        return text.translate(_SUPERSCRIPTS)
    if before.strip() and _NOTE_MARK.fullmatch(mark):
        return " " if text[-1].isspace() else ""
    if before[-1:].isdigit() and mark.lower() not in ("st", "nd", "rd", "th", "er", "e", "o"):
        return (
            as_exponent(mark) + text[len(text.rstrip()) :]
            if mark[:1].isalnum() or mark[:1] in "-−"
            else text
        )
    return text
