"""A sentence that says its source: "According to the Bridge Study, …", 根据《…》，…."""

import re
from dataclasses import dataclass

from factdesk.agents.evidence.library import Library
from factdesk.contracts.sources import Source

_ARTICLE = re.compile(r"第[零〇一二三四五六七八九十百千\d]{1,9}条|Article \d{1,4}")
_NAME = r"(?:“[^”]{1,200}”|\([^)]{1,100}\)|[^,“(]){1,200}"
_ATTRIBUTION = re.compile(
    rf"^(?:根据|依据|依照|按照|据)?(?:已被取代的)?[^，。《]{{0,8}}《[^》]{{1,80}}》(?:（[^）]{{1,40}}）)?"
    rf"(?:(?:{_ARTICLE.pattern})(?:第.{{1,3}}[款项])?、?){{0,9}}(?:“[^”]{{1,80}}”部分)?"
    r"(?:(?:的|明确)?(?:规定|指出|提出|显示|要求|记载)[，,：:]?|[，,：:])"
    r"|^(?:根据|依据|依照|按照|据)[^，。]{2,30}，"
    rf"|^According to {_NAME}(?:, under “[^”]{{1,80}}”)?[,:] "
    rf"|, according to {_NAME}(?=\.$)"
    r"|^[^,]{1,100}? (?:says|states|reports|notes|provides) that "
)


@dataclass(frozen=True)
class Attributed:
    claim: str  # the sentence without the words that name its source
    sources: tuple[Source, ...] = ()
    articles: tuple[str, ...] = ()  # where in the source it says that this stands
    words: str = ""


def attributed(sentence: str, library: Library) -> Attributed:
    """Words that name no source of the library stay, as part of what is claimed."""
    found = _ATTRIBUTION.search(sentence)
    named = library.named_in(found[0]) if found else []
    if not found or not named:
        return Attributed(sentence)
    # 提出 and 要求 say that what follows is a plan.
    kept = re.search("提出|要求", found[0].rpartition("》")[2])
    claim = sentence[: found.start()] + (f"{kept[0]}，" if kept else "") + sentence[found.end() :]
    return Attributed(claim, tuple(named), tuple(_ARTICLE.findall(found[0])), found[0])
