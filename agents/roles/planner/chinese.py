"""Splits a Chinese question into what it asks, one thing at a time."""

import re

from factdesk.agents.text.answer_types import ASKING_ZH

MAX_SUBJECT_CHARACTERS = 16

# 没说犯了什么错 asks nothing.
_ASKS = re.compile(
    r"^(?![^，]*(?:(?<!有)没(?!有)[^，]*什么|不知|不清楚|无法确定))"
    rf"[^，]*?(?:{ASKING_ZH})"
)
_SENTENCE = re.compile(r"(?:《[^《》]{1,80}》|“[^“”]{1,80}”|[^？?。；;！!\n])+[？?。；;！!\n]*")
_NUMBERING = re.compile(r"^\s*(?:[（(]?\d{1,2}[）).、](?!\d)|[（(]?[一二三四五六七八九][）)、])\s*")
_LINK = re.compile(r"^(?:另外|此外|还有|以及|同时|那么|其次)[，,]?")
_EACH = re.compile(r"分别|各自|各(?=[是有为要需在应能多几占])")
# These characters join two things only where they are no part of a word.
_JOINER = re.compile(
    r"[，,](?:以及|[和与及])|以及|、|(?<![共总缓饱温调中柔])和(?![平谐解睦])|(?<![参赠给])与(?![否会其])"
)
_BOTH = re.compile(r"[，,]?这?[两二三](?:种情[形况]|者|类|项|个)")
_GOES_ON = re.compile(r"还|又|再|能|可|是否|最|要|有没有|有无|为什么|为何|这|那")
PRONOUN = re.compile(r"^(?:[它他她]们?|其(?![他中余次实])|[该此][^\W\d](?=[的是有在于对]))")
# A part has no subject of its own if it points back, asks almost at once, or opens with "对".
LEANS = re.compile(
    rf"[这那该它他她此]|其(?!他)|上述|[二两]者|(?:.{{0,4}}?|(?:对|在|向|从|涉及|需要?)[^，]{{0,8}}?)(?:{ASKING_ZH})"
)
_SUBJECT_END = re.compile(
    rf"的(?=[^，]{{1,8}}(?:是|如何))|[，,]|每|是|有|在|于|应当?|需要?|可以|(?<![功性产智新])能(?![源力])"
    rf"|最[多少长迟晚高低]|增长了|{ASKING_ZH}"
)


def split(question: str) -> list[str]:
    """A sentence that only sets the scene goes with the question that it leads to."""
    asked: list[str] = []
    scene: list[str] = []
    for found in _SENTENCE.findall(question):
        sentence = _NUMBERING.sub("", found.strip())
        scene.append(sentence.rstrip("？?。；;！!"))
        if sentence.endswith(("？", "?")) or any(map(_ASKS.search, sentence.split("，"))):
            if (
                asked
                and "，" in asked[-1]
                and len(scene) == 1
                and sentence.startswith(("能", "可以", "还"))
            ):
                asked[-1] += sentence  # more about the case that was just told
            else:
                asked += [f"{clause}？" for clause in _clauses(_LINK.sub("", "，".join(scene)))]
            scene = []
    return [*asked, *filter(None, ["，".join(scene)])]


def _clauses(sentence: str) -> list[str]:
    clauses: list[str] = []
    scene: list[str] = []
    for clause in re.split(r"，|,(?!\d)", sentence):
        if not (_ASKS.search(clause) or (clause.startswith(("比较", "对比")) and not clauses)):
            scene.append(clause)
        elif clauses and not scene and _GOES_ON.match(clause):
            clauses[-1] += f"，{clause}"
        else:
            clauses.append("，".join([*scene, _LINK.sub("", clause)]))
            scene = []
    if clauses:
        clauses[-1] = "，".join([clauses[-1], *scene])
    return clauses or [sentence]


def subject_in(text: str) -> str:
    """What a question is about, from the words that follow its place and year."""
    text = text.lstrip("的在给 ")
    end = _SUBJECT_END.search(text, 2)
    subject = (text[: end.start()] if end else text).removesuffix("时").strip("？ ")
    # What stands just before "how many" is a verb, and would make a broken subject.
    counted = end and end.group() in ("多少", "多大", "几", "多久")
    fits = len(subject) <= MAX_SUBJECT_CHARACTERS and not counted
    return subject if fits and not _ASKS.search(subject) else ""


def by_thing(clause: str, opening: int) -> list[str]:
    """甲和乙分别是多少. What stands before the first thing or after the last belongs to each,
    as do the `opening` characters that name a place or a year.
    """
    marker = _EACH.search(clause)
    head, tail = (clause[: marker.start()], clause[marker.end() :]) if marker else ("", "")
    if both := _BOTH.search(head):
        head, tail = head[: both.start()], head[both.end() :] + tail
    things = _JOINER.split(head.rstrip("，,"))
    if len(things) < 2 or min(map(len, things)) < 2 or head.count("《") > len(things):
        return [clause]
    scene, comma, things[0] = things[0].rpartition("，")
    shared = opening if opening < len(things[0]) and not scene else 0
    if "的" not in things[-1]:
        shared = max(shared, things[0].rstrip("的").rfind("的") + 1)
    prefix, things[0] = scene + comma + things[0][:shared], things[0][shared:]
    if (cut := _end_of_last(things[0], things[-1])) < len(things[-1]):
        things[-1], tail = things[-1][:cut], things[-1][cut:] + tail
    return [prefix + thing + tail for thing in things]


def _end_of_last(first: str, last: str) -> int:
    """In 对个人和对单位的罚款, the last thing ends where it stops being like the first."""
    if (pause := last.find("，")) > 0:
        return pause
    cut = last.find("的")
    alike = cut > 0 and (abs(cut - len(first)) <= 1 or first[0] == last[0])
    return cut if alike and "的" not in first else len(last)
