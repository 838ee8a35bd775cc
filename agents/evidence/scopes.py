"""A sentence that says one thing of several must hold for each: "all three reports", 甲和乙都."""

import re

from factdesk.agents.evidence.parties import Parties
from factdesk.agents.text.quantities import quantities

_DOCUMENTS = "reports|sources|documents|studies|papers|filings|surveys"
_ALL_SOURCES = re.compile(
    rf"(?i:(?:all|both|each|every)\b(?P<en>(?: \w+){{0,4}}?) (?:{_DOCUMENTS})"
    r" (?:\w+ly )?(?:say|state|report|show|agree|find|found|said|note|confirm)\w*(?: that)? )"
    r"|(?P<zh>(?:上述|这)?(?:[两二三四五六七八九十\d]+[份个项部篇]|各|所有)[^，。]{0,8}"
    r"(?:报告|来源|文件|材料|研究|法律))[均都](?:明确)?(?:提到|提出|指出|显示|认为|表明|称|规定)[，：]?"
)
_EACH = re.compile(r"[都均](?<![平人年日月户]均)|\b(?:both|each|all)\b ?", re.IGNORECASE)
_AND = re.compile(r"[、和与及]|,? and |, ")


def of_all_sources(text: str) -> tuple[str, int | None] | None:
    """What all the sources are said to say, and how many they are said to be."""
    found = _ALL_SOURCES.match(text)
    if not found:
        return None
    counts = quantities((found["en"] or found["zh"] or "").replace("部", "个").replace("篇", "个"))
    count = int(counts[0].value) if counts else 2 if text[:4].lower() == "both" else None
    return text[found.end() :], count


def for_each_party(text: str, parties: Parties) -> list[str]:
    """The sentence once for each party that it lists, or just the sentence."""
    each = next((m for m in _EACH.finditer(text) if m.start()), None)
    if not each or len(parties.bodies) < 2:
        return [text]
    listed = _AND.split(text[: each.start()].strip())
    named = [parties.named_in(item) for item in listed]
    if len(listed) < 2 or not all(found and len(found.bodies) == 1 for found in named):
        return [text]
    year = re.match(r"\d{4}年，?", listed[0])
    openings = [listed[0], *((year[0] if year else "") + item for item in listed[1:])]
    rest = (" " if text.isascii() else "") + text[each.end() :]
    return [opening + rest for opening in openings]
