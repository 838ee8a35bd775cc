"""The force with which a clause is said: a yes, a no, a may or a must."""

import re
from functools import lru_cache
from typing import Literal

from factdesk.agents.text.normal import fold
from factdesk.agents.text.words import folded_in_place

Force = Literal["need_not", "forbidden", "denied", "must", "may", "stated"]

# The negative ones first: 不可以 is not 可以.
_FORCE_WORDS: dict[Force, str] = {
    "need_not": r"无需|无须|不需要?|不必|不用|\bneed not\b|\bnot (?:required|obliged) to\b"
    r"|\b(?:do|does)(?: not|n't) (?:have|need) to\b",
    "forbidden": r"不得|不准|不许|不能|不可以?|不允许|不应[当该]?|禁止|严禁|\bcan(?:not|'t)\b"
    r"|\b(?:must|may|shall) not\b|\b(?:not (?:allowed|permitted)|forbidden|prohibited)(?: to)?\b",
    "denied": r"没有|并[不未非]|尚未|不再|不予|不(?![同断仅但少久动过满足]|[超低高多]于?)"
    r"|未(?![来成满])"
    r"|\b(?:(?:do|does|did) )?(?:not|never|no longer|no(?! (?:more|less|fewer|later)\b|\.))\b"
    r"|n't\b",
    "must": r"应当|应该|必须|需要|(?<![相对适响供反效答])应(?![用急对届聘答])|须"
    r"|\b(?:must|shall|(?:required|obliged|has|have|needs?) to)\b",
    "may": r"可以|允许|有权|(?<![许认])可(?![能持再靠见])"
    r"|\b(?:may(?! \d)|can|(?:allowed|permitted)(?: to)?)\b",
}
_FORCE = re.compile("|".join(f"(?P<{force}>{words})" for force, words in _FORCE_WORDS.items()))
_NEGATIVE = ("need_not", "forbidden", "denied")


@lru_cache(maxsize=4096)
def force_of(clause: str) -> Force:
    found = {word.lastgroup for word in _FORCE.finditer(_folded(clause))}
    return next((force for force in _FORCE_WORDS if force in found), "stated")


@lru_cache(maxsize=4096)
def without_force(text: str) -> str:
    return _FORCE.sub("", _folded(text))


def force_spans(text: str) -> list[tuple[int, int]]:
    """Where it says that something must, may, must not or need not be done."""
    found = _FORCE.finditer(folded_in_place(text).replace("’", "'"))
    return [word.span() for word in found if word.lastgroup != "denied"]


def opposed(one: Force, other: Force) -> bool:
    """可以 against 应当, and a yes against a no. What may be done need not be done."""
    pair = {one, other}
    mixed = (one in _NEGATIVE) != (other in _NEGATIVE)
    return pair == {"must", "may"} or (mixed and pair != {"may", "need_not"})


def _folded(text: str) -> str:
    return fold(text).replace("’", "'")
