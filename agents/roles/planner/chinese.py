"""Splits a Chinese question into parts that each ask one thing and stand alone."""

import re

from factdesk.agents.text.asking import ASKING_ZH
from factdesk.agents.text.places import NATIONAL, PROVINCE, SHORT_FORMS, spell_out

MAX_EXPANSION = 6  # parts made of one clause
MAX_SUBJECT_CHARACTERS = 16

_ASKS = re.compile(ASKING_ZH)
_COMPARE = re.compile(r"^请?(?:比较|对比)(?:一下)?")
_SENTENCE = re.compile(r"(?:《[^《》]{1,80}》|“[^“”]{1,80}”|[^？?。；;！!\n])+[？?。；;！!\n]*")
_NUMBERING = re.compile(r"^\s*(?:[（(]?\d{1,2}[）).、](?!\d)|[（(]?[一二三四五六七八九][）)、])\s*")
_LINK = re.compile(r"^(?:另外|此外|还有|以及|同时|那么|其次)[，,]?")
_GOES_ON = re.compile(r"还|又|再|能|可|是否|最|要|有没有|有无|为什么|为何")
_REFERS_BACK = re.compile(r"这|那|该|其(?!他)|它|他|她|此|上述|[二两]者")
_PRONOUN = re.compile(r"^(?:[它他她]们?|其(?![他中余次实]))")
# A part has no subject of its own if it asks almost at once, or opens with a preposition.
_NO_SUBJECT = re.compile(rf"(?:.{{0,4}}?|(?:对|在|向|从|涉及|需要?)[^，]{{0,8}}?)(?:{ASKING_ZH})")
_SUBJECT_END = re.compile(
    rf"的(?=[^，]{{1,8}}(?:是|如何))|[，,]|是|有|在|于|应当?|需要?|可以|(?<![功性产智新])能(?![源力])"
    rf"|最[多少长迟晚高低]|{ASKING_ZH}"
)
_PREAMBLE = re.compile(r"^(?:请问|请|我想知道|(?:根据|按照?|依据|依照)[^，,]{1,20}[，,])")

_AND = r"(?:以及|[、和与及跟])"
_YEAR = r"(?:19|20)\d\d"
_YEARS = re.compile(rf"{_YEAR}(?:年[版度]?)?(?:{_AND}{_YEAR}(?:年[版度]?)?)+")
_PLACES = re.compile(rf"{PROVINCE}(?:{_AND}{PROVINCE})+(?:[两三四五六](?:地|省市?|市))?")
_VERSIONS = re.compile(r"(修订|修改|修正|修法)前(?:后|[和与]\1?后)|新旧(?:两[部版个])?")
_EACH = re.compile(r"分别|各自|各(?=[是有为要需在应能多几占])")
_DIFFERENCE = re.compile(
    r"(?:相比[，,]?)?(?:上|方面)?(?:发生了|有了?)(?:什么|哪些|何|怎样的)(?:变化|不同|区别|差别|差异|异同)"
)
# These characters join two things only where they are no part of a word.
_JOINER = re.compile(
    r"[，,](?:以及|[和与及])|以及|、|(?<![共总缓饱温调中柔])和(?![平谐解睦])|(?<![参赠给])与(?![否会其])"
)
_BOTH = re.compile(r"[，,]?这?[两二三](?:种情[形况]|者|类|项|个)")
_SCOPES = [
    re.compile(rf"{PROVINCE}|{NATIONAL}"),
    re.compile(rf"{_YEAR}年(?!修|版)"),
    re.compile(
        r"《[^《》]{1,40}》|^[^\W\d的对]{2,12}?(?<![违合依非方办做执司新旧])(?:法|条例)(?=\d|[修规对中的])"
    ),
]
_OPENING_SCOPE = re.compile(rf"(?:{PROVINCE}|{NATIONAL}|{_YEAR}年|[的在给])*")


def split(question: str) -> list[str]:
    asked = [clause for sentence in _sentences(question) for clause in _clauses(sentence)]
    parts = []
    for at, clause in enumerate(asked):
        whole = _carry(clause, asked[:at])
        parts += [part + ("？" if _ASKS.search(part) else "") for part in _expand(whole)]
    return parts


def _sentences(question: str) -> list[str]:
    """A sentence that only sets the scene goes with the question that it leads to."""
    found = [_NUMBERING.sub("", each.strip()) for each in _SENTENCE.findall(question)]
    asking = [bool(_ASKS.search(each)) or each.endswith(("？", "?")) for each in found]
    bare = [each.rstrip("？?。；;！!") for each in found]
    if not any(asking):
        return bare if "。" not in question.rstrip("。") else [question]
    sentences, scene = [], []
    for text, asks in zip(bare, asking, strict=True):
        scene.append(text)
        if asks:
            sentences.append(_LINK.sub("", "，".join(scene)))
            scene = []
    return sentences + [text for text in scene if _COMPARE.match(text)]


def _clauses(sentence: str) -> list[str]:
    clauses: list[str] = []
    scene: list[str] = []
    for clause in re.split(r"，|,(?!\d)", sentence):
        if not (_ASKS.search(clause) or (_COMPARE.match(clause) and not clauses)):
            scene.append(clause)
        elif clauses and not scene and _GOES_ON.match(clause):
            clauses[-1] += f"，{clause}"
        else:
            clauses.append("，".join([*scene, _LINK.sub("", clause)]))
            scene = []
    if clauses:
        clauses[-1] = "，".join([clauses[-1], *scene])
    return [clause for clause in clauses or [sentence] if any(map(str.isalnum, clause))]


def _carry(clause: str, earlier: list[str]) -> str:
    """Gives a later part the subject, place, year and law that it leaves unsaid."""
    if not earlier:
        return clause
    if clause.endswith("呢") and not _ASKS.search(clause[:-1]):
        return _same_again(clause[:-1].removeprefix("那"), earlier[-1])
    leans = _REFERS_BACK.match(clause) or _NO_SUBJECT.match(clause)
    own_scope = any(scope.match(clause) for scope in _SCOPES)
    if leans and not own_scope and (subject := _subject(earlier[0])) and subject not in clause:
        named, replaced = _PRONOUN.subn(lambda _: subject, clause)
        clause = named if replaced else f"{subject}：{clause}"
    scopes = [
        next((found for before in earlier[::-1] if (found := _scope_in(scope, before))), "")
        for scope in _SCOPES
        if not scope.search(clause) or _only_the_nation(scope, clause, earlier)
    ]
    return "".join(scope for scope in scopes if scope not in clause) + clause


def _same_again(case: str, before: str) -> str:
    """浙江呢 asks the last question again, of another place, year or case."""
    for scope in _SCOPES:
        if scope.fullmatch(case) and (old := _scope_in(scope, before)):
            return before.replace(old, case, 1)
    return f"{case}，{before}"


def _only_the_nation(scope: re.Pattern[str], clause: str, earlier: list[str]) -> bool:
    """在全国排第几 is still about the province that was named before."""
    return scope is _SCOPES[0] and "在全国" in clause and bool(re.search(PROVINCE, earlier[-1]))


def _scope_in(scope: re.Pattern[str], text: str) -> str:
    several = {0: _PLACES.search(text) or re.search(SHORT_FORMS, text), 1: _YEARS.search(text)}
    found = several.get(_SCOPES.index(scope)) or scope.search(text)
    return found.group() if found else ""


def _subject(clause: str) -> str:
    text = _COMPARE.sub("", _PREAMBLE.sub("", clause))
    opening = _OPENING_SCOPE.match(text)
    text = text[opening.end() :] if opening else text
    end = _SUBJECT_END.search(text, 2)
    subject = (text[: end.start()] if end else text).removesuffix("时")
    # What stands just before "how many" is a verb, and would make a broken subject.
    counted = end and end.group() in ("多少", "多大", "几", "多久")
    fits = len(subject) <= MAX_SUBJECT_CHARACTERS and not counted
    return subject if fits and not (_ASKS.search(subject) or _VERSIONS.search(subject)) else ""


def _expand(clause: str) -> list[str]:
    """One part for each version, year, place and thing that the clause asks about."""
    parts = [clause]
    for rule in (_by_version, _by_year, _by_place, _by_thing):
        more = [each for part in parts for each in rule(part)]
        if len(more) <= MAX_EXPANSION or len(parts) == 1:
            parts = more
    if len(parts) == 1:
        return parts
    return [_DIFFERENCE.sub("是怎样的", _EACH.sub("", _COMPARE.sub("", part))) for part in parts]


def _swap(clause: str, found: re.Match[str], choices: list[str]) -> list[str]:
    return [clause[: found.start()] + choice + clause[found.end() :] for choice in choices]


def _by_version(clause: str) -> list[str]:
    found = _VERSIONS.search(clause)
    if not found or clause.startswith("动能", found.end()):
        return [clause]
    change = found[1]
    sides = [f"{change}前", f"{change}后"] if change else ["修订前的", "修订后的"]
    return _swap(clause, found, sides)


def _by_year(clause: str) -> list[str]:
    found = _YEARS.search(clause)
    if not found or clause.startswith(("之间", "间"), found.end()):
        return [clause]
    unit = "年版" if "版" in found.group() else "年"
    return _swap(clause, found, [year + unit for year in re.findall(_YEAR, found.group())])


def _by_place(clause: str) -> list[str]:
    if found := re.search(SHORT_FORMS, clause):
        return _swap(clause, found, spell_out(found["letters"]))
    found = _PLACES.search(clause)
    if not found or re.match(r"之间|间|.{0,12}(?:合作|共建|联合|交界)", clause[found.end() :]):
        return [clause]
    return _swap(clause, found, re.findall(PROVINCE, found.group()))


def _by_thing(clause: str) -> list[str]:
    """甲和乙分别是多少. What stands before the first thing or after the last belongs to each."""
    marker = _EACH.search(clause) or _DIFFERENCE.search(clause)
    head, tail = (clause[: marker.start()], clause[marker.start() :]) if marker else ("", "")
    if both := _BOTH.search(head):
        head, tail = head[: both.start()], head[both.end() :] + tail
    things = _JOINER.split(head.rstrip("，,"))
    if len(things) < 2 or min(map(len, things)) < 2 or head.count("《") > len(things):
        return [clause]
    scene, comma, things[0] = things[0].rpartition("，")
    opening = _OPENING_SCOPE.match(things[0])
    shared = opening.end() if opening and opening.end() < len(things[0]) else 0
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
