"""Who is speaking: the turns of a transcript, and the "X said" of minutes and news."""

import re
from collections import Counter

from factdesk.contracts.documents import Document
from factdesk.contracts.language import HAN

MIN_TURNS = 3
MIN_SPOKEN_SHARE = 0.5  # of the labelled lines that end as sentences do; a form's fields do not

_PERSON = r"[A-ZÀ-Þ][\w.'’-]*(?: (?:[A-ZÀ-Þ\d][\w.'’-]*|of|for|the|and|de|van|von|ap|al)){0,6}"
_LABEL = re.compile(
    r"(?:[\[(（]?\d\d?:\d\d(?::\d\d)?[\])）]? ?)?"
    rf"(?:(?P<name>{_PERSON}|[{HAN}][{HAN}A-Z·、 ]{{0,24}})"
    r"(?: ?[(（][^()（）\n]{1,60}[)）])? ?[:：]"
    r"|[【\[](?P<boxed>[^】\]\d\n]{1,24})[】\]][:：]?"
    r"|(?P<called>(?:Mr|Ms|Mrs|Dr|Senator|Chairman|Chairwoman|The)\.? [A-Z]{3,}[A-Z -]*)\.)\s*"
)
_SPOKEN = re.compile(r"[。！？.!?…—][\"'”’）)\]]*$")
_OF_A_MEETING = re.compile(
    r"会议|纪要|记录|实录|发布会|座谈|访谈|听证|\b(?:minutes|transcript|hearing|meeting|interview|call)\b",
    re.IGNORECASE,
)
_NO_SPEAKER = re.compile(
    r"(?:备?注|说明|附件|来源|议题|决议|决定|结论|时间|地点|出席|列席|参会|缺席|记录|各位|同志们).*"
    r"|.*(?:如下|以下|包括|[是为有])"
    r"|(?:Notes?|Source|Example|Action|Decision|Resolved|Date|Time|Present|Apologies|Item|Agenda)\b.*",
    re.IGNORECASE,
)
_VERBS = "认为|表示|指出|强调|声称|主张|透露"
# These are nouns too, so they count only after a short name or a title.
_NOUNS = "介绍|建议|提出|要求|回应|补充|(?<![名简统俗号小传])[说称]"
_SAYS = re.compile(
    rf"(?:(?:对此|会上|此外|同时)，)?(?P<zh>[{HAN}A-Za-z·]{{1,24}}?)(?:在[^，。]{{1,20}}[时上中])?"
    rf"(?:还|也|则|进一步)?(?:{_VERBS}|(?P<noun>{_NOUNS}))[说称]?[，：]"
    rf"|(?P<en>{_PERSON})(?:, [^,]{{2,60}},)? (?:also )?"
    r"(?:said|says|noted|argue[sd]?|explained|added|asked|stated|continued|replied|believes?)\b"
)
_SAID = re.compile(rf"[,，][”\"] (?:said (?P<en>{_PERSON})|(?P<first>{_PERSON}) said)")
_TITLED = re.compile(".{1,3}|.*(?:会议|[长员人者家]|书记|主任|经理|教授|代表|同志).{0,3}")
_PRONOUN = re.compile("[他她]们?|He|She|They")
_NOBODY = re.compile(
    r"我们?|I|We|You|It|This|That|(?:As|And) .*|.*[来据地的是要总上]|换句话|(?:按|根据).*"
)


def turns(document: Document) -> dict[int, str]:
    """The speaker of each block that opens a turn, by the block's start. Empty ends a turn."""
    text = document.text
    labelled = {}
    for block in document.blocks:
        if block.kind in ("paragraph", "list_item", "heading") and not block.locator.article:
            label = _LABEL.match(text, block.start, block.end)
            if label:
                said = text[label.end() : block.end]
                name = (label["name"] or label["boxed"] or label["called"]).strip()
                labelled[block.start] = (name, not said or bool(_SPOKEN.search(said[-6:])))
    named = [turn for turn in labelled.values() if not _NO_SPEAKER.fullmatch(turn[0])]
    spoken = Counter(name for name, is_speech in named if is_speech)
    recurring = sum(count for count in spoken.values() if count > 1)
    announced = _OF_A_MEETING.search(document.about.title or text[:60])
    takes_turns = spoken.total() >= MIN_TURNS and 2 * recurring >= spoken.total()
    if len(spoken) < 2 or not (announced or takes_turns):
        return {}
    if not announced and spoken.total() < MIN_SPOKEN_SHARE * len(named):
        return {}
    return {start: name if name in spoken else "" for start, (name, _) in labelled.items()}


def quoted_speaker(sentence: str, before: str) -> str:
    """To whom a sentence gives its words. "He" is the speaker `before`."""
    found = _SAYS.match(sentence) or _SAID.search(sentence)
    name = next(filter(None, found.groups())).rstrip(".") if found else ""
    if found and found.groupdict().get("noun") and not _TITLED.fullmatch(name):
        return ""
    if _PRONOUN.fullmatch(name):
        return before
    return "" if _NOBODY.fullmatch(name) else name
