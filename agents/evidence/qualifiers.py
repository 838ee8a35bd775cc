"""The clauses that decide what the rest of a sentence commits to: who says it, if and for whom."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from factdesk.agents.reading.context.moods import mood_of_heading, mood_of_words
from factdesk.agents.text.clauses import SEMICOLON, clause_spans
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.years import is_measure

# A setting is a time or place that may only be scenery. A scope always narrows what is said.
Kind = Literal["denial", "negation", "view", "speaker", "condition", "scope", "plan", "setting"]

_IS_FALSE = re.compile(
    r"\b(?:(?:is|are|was|were|be|proved|seems?) (?:\w+ly )?(?:false|untrue|wrong|incorrect|mistaken"
    r"|unfounded|baseless|a (?:\w+ )?(?:myth|hoax|lie))\b(?![ -](?:positive|negative))"
    r"|not (?:true|the case)|debunked|disproved?n?)|n['’]t (?:true|the case)"
    r"|不属实|并非事实|不是事实|与事实不符|是错误的|是不对的|是假的|纯属[虚捏造谣]|并非如此|毫无根据"
    r"|[系是为](?:谣言|误传|误读)"
)
_POINTS_BACK = re.compile(
    r"(?:(?:But|However,|In fact,) )?(?:[Tt]his|[Tt]hat|[Ii]t is)\b|.{0,6}[这该此]|上述|经核实"
)
_OPENING = r"^\W*(?:(?:and|but|yet|only) |[但而仅只]是?)?"
_CUES: dict[Kind, re.Pattern[str]] = {
    "denial": re.compile(
        rf"{_IS_FALSE.pattern}|\b(?:no (?:\w+ )?(?:evidence|proof)|myth(?::| that)|misconception"
        r"|rumou?r(?:s|ed)?|allegedly|supposedly|purportedly"
        r"|false (?:claim|report|belief|statement)s?"
        r"|(?:falsely|wrongly|mistakenly|erroneously) (?:claim|said|report|believ|stat)\w*"
        r"|(?:den(?:y|ies|ied)|refute[sd]?|doubts?|doubted)(?<!no doubt) (?:\w+ ){0,3}that)"
        r"|辟谣|网传|谣传|据传|传言|传闻|谎称|误以为|误认为|没有证据|(?<!不可)否认"
    ),
    "condition": re.compile(
        r"\b(?:if|unless|except|provided that|only when|so long as|as long as|assuming)\b"
        rf"|{_OPENING}(?:should|were|had) (?:the|an?|it|they)\b"
        r"|如果|假[如设定若]|倘若|除非|只有|只要|一旦|除外|除[^，。；]{1,40}外|(?<!目)的[，,]"
        rf"|{_OPENING}(?:若(?!干)|如(?![今下同何期])|经(?![济营过历])[^，]*(?:批准|同意|许可|核准))"
    ),
    "view": re.compile(
        r"(?:认为|觉得|主张|声称|宣称|担心|担忧|质疑|看来|指责|指控|怀疑|猜测)\W*$"
        r"|\b(?:thinks?|thought|believed?s?|argued?s?|contend(?:s|ed)?|alleged?s?|claim(?:s|ed)?"
        r"|insist(?:s|ed)?|fear(?:s|ed)?|suspect(?:s|ed)?|speculated?s?|view|opinion)(?: that)?\W*$"
    ),
    "speaker": re.compile(
        r"(?:表示|指出|透露|回应|介绍|反映|(?<![名简统俗号小])[说称])\W*$"
        rf"|{_OPENING}(?:according to|per|据(?!此))"
        r"|\b(?:sa(?:ys?|id)|wr(?:ote|ites)|told \w+|report(?:s|ed)|stated?s?)(?: that)?\W*$"
        r"|^\W*sa(?:ys|id) "
    ),
    "scope": re.compile(
        r"\b(?:scenario|(?:best|worst|base|extreme)[ -]case|simulation|hypothetical\w*)\b"
        rf"|(?:情景|情形|情况|条件|前提|假设|口径)[下中]\W*$|(?<!记)[者时]\W*$|{_OPENING}"
        r"(?:(?:among|excluding|without|apart from|except for)\b|在.*[中里]\W*$|剔除|扣除|不[含计]"
        r"|对(?![此外内接标口话照])[^\d处给予]*$|就.*而言|按.*(?:计|计算|测算|估算)\W*$)"
    ),
    "negation": re.compile(
        r"\b(?:not|never|neither|nor|no(?! [\d.])|cannot|prohibited|forbidden)\b|n['’]t\b"
        r"|不得|不准|不许|不能|不应|不予|不属于|不适用|禁止|严禁|并非|没有"
    ),
    "setting": re.compile(
        rf"{_OPENING}(?:(?:in|for|under|within|during|when|where|at|on|by|with)\b"
        r"(?! (?:addition|fact|total|all|short|turn|particular|contrast|example|instance|average"
        r"|the (?:same time|other hand)|(?:fiscal )?\d{4}\W*$))"
        r"|在(?!.*(?:下|同时|基础上)\W*$).{1,12}$"
        r"|[^\W\d]{0,8}[\d—\-至]*.{0,3}(?:半年|季度|月份?|期间|时期|以来|[两三四五十]年[来间]?)\W*$)"
    ),
}
_REACHES_FORWARD: tuple[Kind, ...] = ("denial", "view", "speaker", "plan", "setting")
_REACHES_BACK: tuple[Kind, ...] = ("denial", "condition", "view", "speaker")
_REPORTS = re.compile(
    r"(?:认为|声称|宣称|主张|担心|质疑)(?![，：,:]|[^，。]*的，)"
    r"|\b(?:sa(?:ys?|id)|thinks?|(?:believe|argue|allege|state)[sd]?"
    r"|(?:claim|contend|insist|fear|suspect|report)(?:s|ed)?) that "
)
_BEGINS_ANEW = re.compile(r", (?:and|but) (?:I|we|you) ")
_EXCEPTS = re.compile(r"\b(?:if|unless|except|provided|only when|long as|assuming)\b|除外|前提是")


@dataclass(frozen=True)
class Qualifier:
    kind: Kind
    start: int
    end: int


def qualifiers(sentence: str, start: int, end: int) -> list[Qualifier]:
    """The clauses outside `sentence[start:end]` that govern it. A cut must keep them."""
    spans = governed_spans(sentence)
    has_figure = any(map(is_measure, quantities(sentence[start:end])))
    colon = next((last for _, last in spans if sentence[last - 1] in ":："), 0)
    found = []
    for first, last in spans:
        if start < last and first < end:
            continue
        clause, before = sentence[first:last], last <= start
        between = sentence[last - 1 : start] if before else sentence[end - 1 : first]
        anew = _BEGINS_ANEW.search(sentence, last - 1) if before else None
        apart = bool(SEMICOLON.search(between) or (anew and anew.start() < start))
        leads_in = before and last <= colon and not SEMICOLON.search(sentence[:colon])
        leads_in = leads_in and (last == colon or not clause.isascii())
        for kind in kinds_of(clause, leads_in=leads_in and last == colon):
            if not (leads_in or _matters(kind, clause, has_figure)):
                continue
            if kind == "setting" and first and clause.isascii():
                continue  # an aside
            if before:
                governs = leads_in or not apart or (not first and kind in _REACHES_FORWARD)
            else:
                governs = not apart and kind in _REACHES_BACK and _looks_back(clause, kind)
            if governs or kind == "denial":
                found.append(Qualifier(kind, first, last))
                break
    return found


def attributes(text: str) -> bool:
    """Whether it gives what it says as somebody's word."""
    kinds = {kind for start, end in governed_spans(text) for kind in kinds_of(text[start:end])}
    return bool(kinds & {"view", "speaker"}) or mood_of_words(text) == "view"


def governed_spans(sentence: str) -> list[tuple[int, int]]:
    """Its clauses. In "critics argue that …" and 反对者认为…, no comma ends the clause."""
    ends = {end for _, end in clause_spans(sentence)}
    return list(pairwise(sorted({0, *ends, *(m.end() for m in _REPORTS.finditer(sentence))})))


def kinds_of(clause: str, *, leads_in: bool = False) -> Iterator[Kind]:
    """The gravest first."""
    folded = fold(clause)
    yield from (kind for kind, cue in _CUES.items() if cue.search(folded))
    if mood_of_words(clause) == "plan" or (leads_in and mood_of_heading(clause) == "plan"):
        yield "plan"


def _matters(kind: Kind, clause: str, has_figure: bool) -> bool:
    """English marks the future on each verb. Chinese scenery matters where it dates a figure."""
    if kind == "plan":
        return has_figure and not clause.isascii()
    return kind != "setting" or has_figure or clause.isascii()


def _looks_back(clause: str, kind: Kind) -> bool:
    """Chinese puts a speaker or a condition before what it governs; only exceptions follow."""
    if kind == "condition" and clause.isascii():
        return bool(_EXCEPTS.search(" ".join(fold(clause).split()[:3]).removeprefix("because if")))
    return clause.isascii() or kind == "denial" or bool(_EXCEPTS.search(fold(clause)))


def cue(kind: Kind, text: str) -> str:
    found = _CUES[kind].search(fold(text))
    return found.group() if found else ""


def denial_after(next_sentence: str) -> str:
    """As in "… This is false.", which takes back the sentence before."""
    is_comment = _POINTS_BACK.match(next_sentence) and not re.search(r"\w that \w", next_sentence)
    found = _IS_FALSE.search(fold(next_sentence[:60])) if is_comment else None
    return found.group() if found else ""
