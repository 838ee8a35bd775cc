"""Whose document or section it is: a law, a company, a place or an issuer."""

import re
from pathlib import PurePosixPath
from typing import Literal

from factdesk.agents.text.normal import fold
from factdesk.agents.text.places import NATION, PROVINCE
from factdesk.contracts.documents import Document
from factdesk.contracts.language import HAN

MIN_ARTICLES = 2
MAX_TITLE_CHARACTERS = 200
FRONT_CHARACTERS = 3000  # a cover page

_MACHINE_NAME = re.compile(r"[0-9a-f-]{8,}|[a-z_ -]{0,10}[\d-]*", re.IGNORECASE)
_NOT_THE_NAME = re.compile(r"中[华華]人民共和[国國]|[(（][^()（）]*[)）]|[《》]|[_ -]*\d{4}年?版?$")
# Chinese has no spaces, so a name is only trusted where a phrase begins.
_BEGINS = rf"(?:(?<![{HAN}])|(?<=\d年)|(?<=年度)|(?<=[半全]年)|(?<=季度)|(?<=\d月)|(?<=关于))"
_NAME = rf"(?:(?![年度的关及在对])[{HAN}])"
_PLACE = re.compile(
    rf"{_BEGINS}(?![全我本该各]|季度|[上下]半)"
    rf"(?:(?P<province>{PROVINCE})(?!路|[大中]学|银行)(?P<within>{_NAME}{{2,4}}?[市县区])?"
    rf"|(?P<local>{_NAME}{{2,9}}?自治[州县旗]|{_NAME}{{2,4}}?[市县区州镇旗](?:市|县|区)?))(?!场)"
)
_COMPANY = re.compile(
    rf"{_BEGINS}(?![本我该各子分母总]公司|上市){_NAME}(?:{_NAME}|[A-Za-z（）]){{1,24}}?"
    r"(?:(?:集团|银行|控股)?(?:股份)?有限(?:责任)?公司|集团|公司|银行|大学|医院)"
    r"|\b(?!(?:The|Our|This|THE|OUR|Parent|Total)\b)"
    r"(?:(?:\d*[A-Z][\w&.'’-]*|&) ){0,4}\d*[A-Z][\w&.'’-]*,? "
    r"(?:Inc|INC|Ltd|LTD|Limited|LLC|plc|PLC|Corp|Corporation|CORPORATION|Company|COMPANY"
    r"|Co|CO|AG|GmbH|N\.V|S\.A)\b(?:\.?,? (?:Inc|INC|Ltd|LTD)\b)?"
)
_REGISTRANT = re.compile(r"([^\n]{2,80}?)\s*\(Exact name of registrant", re.IGNORECASE)
_PERIODIC = (
    r"(?i:(?:annual|interim|quarterly|financial|(?:half|full)[ -]year(?:ly)?|[QH][1-4]"
    r"|(?:first|second|third|fourth)[ -]quarter)(?: \d{4})? (?:\w+ )?"
    r"(?:report|results|review|accounts|statements)(?: (?:and|&) accounts)?)"
)
_YEAR = r"(?:FY ?)?\d{4}(?:[/–-]\d\d(?:\d\d)?)?"
_BARE_NAME = (
    r"(?!(?:The|Our|Group|Company|Draft|FY\d*)\b)[A-Z][\w&.-]*(?: (?:[A-Z][\w&.-]*|&)){0,4}?"
)
# A firm's own account of a period is headed by its name, with or without "Ltd".
_OWN_REPORT = re.compile(
    rf"(?:The )?({_BARE_NAME})(?:['’]s)?[ :,|–—-]+(?:{_YEAR} )?{_PERIODIC}(?:[ ,:(].*)?"
    rf"|(?:{_YEAR} )?{_PERIODIC}(?: {_YEAR})?(?: of |: | [|–—-] )({_BARE_NAME})"
    rf"|({_NAME}{{2,12}}?)[ ：]?\d{{4}} ?年?(?:半?年?度报告|半?年报|第?[一二三四]季度报告)(?:摘要)?"
)
_CENTRAL = re.compile(r"(?:\d{4}年度?)?(?:中华人民共和国|国务院|国家统计局|全国|中国)")
_OWN_LEVEL = re.compile("[全我本]([省市县区州镇])(?!场)")
_OWN_COMPANY = re.compile(r"\b(?:[Ww]e|[Tt]he (?:Company|Group))\b|本公司")
_FORM = re.compile(
    r"^the |^中华人民共和国"
    r"|(?:[,.]? (?:inc|ltd|limited|llc|plc|corp|corporation|company|co)\b\.?)+$"
    r"|(?<=..)(?:(?:集团|控股)?(?:股份)?(?:有限)?(?:责任)?公司|集团"
    r"|(?:省|市|县|(?:壮族|回族|维吾尔)?自治区|新?区)(?:人民政府)?)$"
)


def file_title(name: str, document: Document) -> str:
    """The file's name, unless a machine chose it."""
    stem = PurePosixPath(name).stem[:MAX_TITLE_CHARACTERS]
    return "" if _MACHINE_NAME.fullmatch(stem) else stem.replace("_", " ")


def has_articles(document: Document) -> bool:
    return len({block.locator.article for block in document.blocks} - {""}) >= MIN_ARTICLES


def is_law(document: Document) -> bool:
    """Some official rules number their parts 一、二、 and have no articles."""
    named = re.search("(?:法|条例|规定|细则)(?:[(（].{1,12})?$", document.about.title)
    return has_articles(document) or bool(named and document.about.official)


def subject_of(name: str, document: Document) -> str:
    about, text = document.about, document.text
    titles = [about.title[:MAX_TITLE_CHARACTERS], file_title(name, document)]
    if is_law(document) and any(titles):
        return _NOT_THE_NAME.sub("", titles[0] or titles[1]).strip(" _-")
    front = text[:FRONT_CHARACTERS]
    # The pattern is slow to fail, as it tries every start.
    if "registrant" in front.lower() and (registrant := _REGISTRANT.search(front)):
        return _company_in(registrant[1], last=True) or registrant[1].strip()
    for label in (*titles, about.issuer):
        if named := _company_in(label) or _place_in(label, text, about.issuer):
            return named
    if about.official and any(map(_CENTRAL.match, (about.issuer, *titles))):
        return NATION
    named = about.issuer or _own_company(titles, text) or _own_place(titles, text)
    return named or next(filter(None, map(_reporter, titles)), "")


def subject_of_heading(heading: str) -> str:
    """The place or company that a heading consists of, as in a report with a part for each."""
    found = _COMPANY.fullmatch(heading.rstrip(".")) or _PLACE.fullmatch(heading)
    if not found or (found.re is _PLACE and not _is_place(found, "", "")):
        return ""
    return heading


def kind_of_subject(subject: str, title: str = "") -> Literal["place", "company", ""]:
    """A place or a company speaks of itself. Any other issuer may speak of anything."""
    if _COMPANY.fullmatch(subject):
        return "company"
    if subject == NATION or _PLACE.fullmatch(subject):
        return "place"
    return "company" if same_subject(_reporter(title), subject) else ""


def places_in(text: str) -> list[str]:
    """The provinces, cities and counties that open a phrase of it."""
    found = (place for place in _PLACE.finditer(text) if _is_place(place, "", ""))
    return [place["province"] or place["local"] for place in found if names_subject(text, place[0])]


def same_subject(one: str, other: str) -> bool:
    """浙江 is 浙江省, and "Ulta Beauty" is "Ulta Beauty, Inc."."""
    return bool(one and other) and _short(one) == _short(other)


def names_subject(text: str, subject: str) -> bool:
    """Whether `text` names the subject, in full or without 省, 市, "Inc." and the like."""
    short, text = _short(subject), fold(text)
    if not short:
        return False
    if short.isascii():
        return bool(re.search(rf"(?<![a-z0-9]){re.escape(short)}(?![a-z0-9])", text))
    # In 太湖南岸 and 黄河北部, the last character opens a word of its own.
    across = r"(?![岸部侧面边端麓方])" if short[-1] in "东南西北" else ""
    return bool(re.search(f"{re.escape(short)}{across}", text))


def _short(subject: str) -> str:
    return _FORM.sub("", fold(subject).strip())


def _reporter(title: str) -> str:
    found = _OWN_REPORT.fullmatch(title[:MAX_TITLE_CHARACTERS])
    return next(filter(None, found.groups())) if found else ""


def _company_in(label: str, last: bool = False) -> str:
    found = _COMPANY.findall(label)
    return found[-1 if last else 0] if found else ""


def _place_in(label: str, text: str, issuer: str) -> str:
    for found in _PLACE.finditer(label):
        if found["within"] and _is_used(found["within"], text, issuer):
            return found["within"]
        if _is_place(found, text, issuer):
            return found["province"] or found["local"]
    return ""


def _is_place(found: re.Match[str], text: str, issuer: str) -> bool:
    """智慧城市 ends as a place does, but few other words of three characters do."""
    local = found["local"]
    if not local or "自治" in local:
        return True
    return (len(local) == 3 and local[-1] in "市县") or _is_used(local, text, issuer)


def _is_used(place: str, text: str, issuer: str) -> bool:
    """Whether the document speaks as that place: 全市 and 我市 for a city."""
    if re.search("..(?:[城上超]市|[地小社园景校片]区)$", place):
        return False
    return place in issuer or any(f"{own}{place[-1]}" in text for own in "全我")


def _own_company(titles: list[str], text: str) -> str:
    """The first company named, if the title names it too or the text opens with it."""
    found = _COMPANY.search(text[:FRONT_CHARACTERS])
    if not found:
        return ""
    speaks = found.start() == 0 and _OWN_COMPANY.search(text)
    return found[0] if speaks or names_subject(" ".join(titles), found[0]) else ""


def _own_place(titles: list[str], text: str) -> str:
    """Where the text says 全市 or 我县: the only place of that rank that its opening names."""
    level = _OWN_LEVEL.search(text)
    if not level:
        return ""
    for title in titles:  # 苏州 in the title, 苏州市 in the text
        for word in re.findall(rf"{_BEGINS}({_NAME}{{2}})", title):
            if word + level[1] in text:
                return str(word + level[1])
    places = _PLACE.finditer(text, 0, min(level.start(), FRONT_CHARACTERS))
    named = {p[0] for p in places if p[0].endswith(level[1]) and _is_place(p, text, "")}
    return named.pop() if len(named) == 1 else ""
