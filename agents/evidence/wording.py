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

_IS_FALSE = re.compile(
    r"\b(?:(?:is|are|was|were|be|proved|seems?) (?:\w+ly )?(?:false|untrue|wrong|incorrect|mistaken"
    r"|unfounded|baseless|a (?:\w+ )?(?:myth|hoax|lie))\b(?![ -](?:positive|negative))"
    r"|not (?:true|the case)|debunked|disproved?n?)|n['’]t (?:true|the case)"
    r"|不属实|并非事实|不是事实|与事实不符|是错误的|是不对的|是假的|纯属[虚捏造谣]|并非如此|毫无根据"
    r"|[系是为](?:谣言|误传|误读)"
)
# Says that the words around it are wrong, or only somebody's word.
_DENIAL = re.compile(
    rf"{_IS_FALSE.pattern}|\b(?:no (?:\w+ )?(?:evidence|proof)|myth(?::| that)|misconception"
    r"|rumou?r(?:s|ed)?|allegedly|supposedly|purportedly|false (?:claim|report|belief|statement)s?"
    r"|(?:falsely|wrongly|mistakenly|erroneously) (?:claim|said|report|believ|stat)\w*"
    r"|(?:den(?:y|ies|ied)|refute[sd]?|doubts?|doubted)(?<!no doubt) (?:\w+ ){0,3}that)"
    r"|辟谣|网传|谣传|据传|传言|传闻|谎称|误以为|误认为|没有证据|(?<!不可)否认"
)
_POINTS_BACK = re.compile(
    r"(?:(?:But|However,|In fact,) )?(?:[Tt]his|[Tt]hat|[Ii]t is)\b|.{0,6}[这该此]|上述|经核实"
)
# Reaches over the clauses that follow it.
_GOVERNING_NEGATION = re.compile(
    r"\b(?:not|never|neither|nor|no(?! [\d.])|cannot|prohibited|forbidden)\b|n['’]t\b"
    r"|不得|不准|不许|不能|不应|不予|不属于|不适用|禁止|严禁|并非|没有",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:if|unless|except|provided that|only when|so long as|as long as)\b"
    r"|如果|假如|倘若|除非|只有|除外|除[^，。；]{1,40}外|的[，,]",
    re.IGNORECASE,
)
_MODALS = {
    "must": "must|shall|required to|obliged to|has to|have to|应当|必须|应该|须|应",
    "should": "should|ought to|宜",
    "may": "may|might|can|could|可以|可能|有权|可",
    "will": "will|将",
    "forbidden": "不得|不准|禁止|严禁",
}
MODALS = {word: force for force, words in _MODALS.items() for word in words.split("|")}

_TITLE = re.compile("《([^《》]{1,60})》")
_HAN_RUN = re.compile(f"[{HAN}]+")
_WORD = re.compile(rf"[^\W_{HAN}]+")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:] )[\"'“‘(]?$")
CLAUSE_END = re.compile(r"(?<!\d)[,，:：]|[,，:：](?!\d)|[;；]|——|\s[—–|]\s|\t")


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


def denial(text: str) -> str:
    return _first(_DENIAL, text)


def denial_after(next_sentence: str) -> str:
    """As in "… This is false.", which takes back the sentence before."""
    is_comment = _POINTS_BACK.match(next_sentence) and not re.search(r"\w that \w", next_sentence)
    return _first(_IS_FALSE, next_sentence[:60]) if is_comment else ""


def governing_negation(text: str) -> str:
    return _first(_GOVERNING_NEGATION, text)


def condition(text: str) -> str:
    return _first(_CONDITION, text)


def _first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(fold(text))
    return found.group() if found else ""
