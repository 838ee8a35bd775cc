"""The small words that decide what a sentence commits to, and the words that carry its content."""

import re
from functools import cache

from factdesk.agents.text.normal import fold
from factdesk.agents.text.places import provinces_in
from factdesk.agents.text.quantities import Quantity, quantities
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import HAN

_FUNCTION_WORDS = """he she him her hers his they them theirs we our us you your i my these those
there here also then than so such but yet while whereas although though however after before
during into onto upon about over under between among through within being having would could
will both each other another some any very later former well including since until because
if as up out now still just s t himself herself itself themselves"""

_MODALS = {
    "must": "must|shall|required to|obliged to|has to|have to|应当|必须|应该|须|应",
    "should": "should|ought to|宜",
    "may": "may|might|can|could|可以|可能|有权|可",
    "will": "will|将",
    "forbidden": "不得|不准|禁止|严禁",
}
MODALS = {word: force for force, words in _MODALS.items() for word in words.split("|")}

_LOOKS_AHEAD = re.compile(
    r"\b(?:will|would|shall|should|must|may|might|can|could|to be|due|set to|guidance|outlook"
    r"|(?:expect|plan|aim|hope|intend|target|goal|forecast|project|propos|schedul|anticipat|estimat"
    r"|predict|promis|pledg|want|likel|announc|recommend)\w*)\b"
    r"|目标|计划|规划|预[期计]|安排|提出|部署|争取|力争|打算|拟|将|(?<![主重])要|应|须|可能|有望|到\d{4}年"
)
_TITLE = re.compile("《([^《》]{1,60})》")
_HAN_RUN = re.compile(f"[{HAN}]+")
_WORD = re.compile(rf"[^\W_{HAN}]+")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:] )[\"'“‘(]?$")


@cache
def _function_terms() -> frozenset[str]:
    return frozenset(terms(_FUNCTION_WORDS))


def simplified(text: str) -> str:
    """Only the Chinese characters change: the model learned from simplified ones."""
    return _HAN_RUN.sub(lambda run: fold(run.group()), text)


def without(text: str, figures: list[Quantity]) -> str:
    for figure in reversed(figures):
        text = f"{text[: figure.start]} {text[figure.end :]}"
    return text


def content_terms(text: str) -> set[str]:
    """Figures are left out: they are compared by value."""
    found = terms(without(text, quantities(text)))
    return {term for term in found if not term.isdigit()} - _function_terms()


def looks_ahead(text: str) -> bool:
    """Whether any word of it could mark a plan. It errs towards yes."""
    return bool(_LOOKS_AHEAD.search(fold(text)))


def is_name(word: str) -> bool:
    return word != word.lower() and bool(content_terms(word))


def latin_names(text: str) -> list[str]:
    """Words with a capital that does not come from opening a sentence."""
    text = without(text, quantities(text))
    return [
        word.group()
        for word in _WORD.finditer(text)
        if is_name(word.group())
        and not (word.group().istitle() and _OPENS_SENTENCE.search(text[: word.start()][-4:]))
    ]


def chinese_names(text: str) -> list[str]:
    """Titles and provinces. Nothing marks other Chinese names, so they are left to the model."""
    if text.isascii():
        return []
    return [title.strip() for title in _TITLE.findall(text)] + provinces_in(fold(text))
