"""What a document says of itself, from its opening lines and its signature. Nothing is guessed."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from factdesk.agents.readers import markers
from factdesk.agents.readers.dates import leading_date
from factdesk.agents.readers.guide_labels import is_label
from factdesk.agents.readers.official import (
    MASTHEAD,
    is_number,
    is_state_body,
    official_details,
)
from factdesk.agents.readers.paper_year import paper_year
from factdesk.agents.readers.pieces import TITLE, Piece, clean
from factdesk.contracts.documents import About

_LABELS = {
    "title": "标 ?题|標題|Title",
    "issuer": "(?:发文|发布|制定|颁布|印发|编制|發文|發布)(?:机关|机构|单位|部门|機關|單位)"
    "|Issued by|Issuer|Published by|Publisher|AGENCY",
    "authors": "作 ?者|撰稿人?|Authors?|Written by",
    "number": "发文字号|發文字號|文 ?号|文件编号|Document (?:No\\.?|number)|Docket No\\.?",
    "revised": "(?:修订|修改|更新)(?:日期|时间)"
    "|(?:Last )?(?:updated|revised|amended|modified)(?: on)?",
    "signed": "成文日期",
    "date": "(?:发布|发文|公布|印发|發布|發文)(?:日期|时间)|日期"
    "|Date(?: of issue)?|Published(?: on)?|Issued",
    "version": "版本号?|Version|Revision|Edition",
}
_LABEL = re.compile(
    r"(?:^|(?<=[\s;；|·]))(?:"
    + "|".join(f"(?P<{name}>{label})" for name, label in _LABELS.items())
    + r"|[\u4e00-\u9fff]{2,5}) ?[:：] ?",
    re.IGNORECASE,
)
_BARE_DATE = re.compile(r"(?:Last )?(?:updated|revised|published|issued|dated)(?: on)? ", re.I)
_BYLINE = re.compile(r"By ((?:[A-Z][\w.'’-]*,? |and ){1,12}[A-Z][\w'’-]+)$")
_VERSION = re.compile(
    r"\b(?:[Vv]ersion|Rev\.|Revision) ?(\d+(?:\.\d+){0,3})"
    r"|[（(](\d{4} ?年?(?:版|修订版?|修正)|试行|征求意见稿|草案|第.{1,2}版)[）)]"
)
_PROMULGATION = re.compile(r"[（(]\d{4}年[^（）()]{0,120}(?:公布|发布|通过)[^（）()]{0,120}[）)]")
_SITE_NAME = re.compile(r" [|–—·] |[_|]")
# What editors and templates call a file that nobody named.
_NO_TITLE = re.compile(
    r"(?:untitled|unknown|new|web)? ?"
    r"(?:document|page|title|index|home|presentation|sheet|book)?[ \d-]*"
    r"|(?:无标题|未命名|新建).{0,20}|首页|正文|标题|文档\d*|(?:文章|内容)?详情页?|.*\.(?:docx?|html?|pdf)",
    re.IGNORECASE,
)
_FRONT_PIECES = 25
_LONGEST_TITLE = 150


def is_imprint(line: str) -> bool:
    """Whether a line only says who issued the document, when, or under which number."""
    label = _LABEL.match(line)
    return bool((label and label.lastgroup) or is_number(line) or _PROMULGATION.fullmatch(line))


def mark_title(pieces: list[Piece], declared: str) -> None:
    """Where the format marks no title, the first line is one if it reads like one."""
    if (
        len(pieces) > 1
        and _is_title(pieces[0])
        and pieces[0].text == declared
        and not _real(declared)
    ):
        pieces[0].kind = "contents"
    if any(_is_title(piece) for piece in pieces[:_FRONT_PIECES]):
        return
    lines = [piece for piece in pieces[:6] if not _stands_above_title(piece.text)]
    # A page's tabs and a form's labels come first, but name nothing.
    if len(lines) > 1 and _is_stray_label(*lines[:2]):
        headings = [at for at, line in enumerate(lines) if at and line.kind == "heading"]
        lines = lines[headings[0] :] if headings and not is_label(lines[headings[0]].text) else []
    if len(lines) < 2 or not _reads_as_title(lines[0]):
        return
    first, second = lines[:2]
    if _real(declared) and first.text not in declared:
        return
    if first.kind == "heading" and any(
        piece.kind == "heading" and piece.level <= first.level
        for piece in pieces
        if piece is not first
    ):
        return  # the first of several sections
    split = is_state_body(first.text) or ("关于" in first.text and second.text.endswith("通知"))
    if split and _reads_as_title(second) and "关于" in first.text + second.text:
        second.text, first.text = first.text + second.text, ""
        pieces.remove(first)
        first = second
    first.kind, first.level = "heading", TITLE


def describe(pieces: list[Piece], declared: About) -> About:
    front = list(_front(pieces))
    said = dict(reversed(list(_labelled(front))))
    marked = next((piece.text for piece in pieces[:_FRONT_PIECES] if _is_title(piece)), "")
    if len(marked) <= 2 or is_label(marked):  # such as 类型, set as a page's only top heading
        marked = said.get("title") or _real(declared.title) or marked
    title = marked or said.get("title") or _real(declared.title)
    official = official_details(title, front, [piece.text for piece in pieces])
    dates = [
        said.get("revised"),
        said.get("signed"),
        official.date,
        said.get("date"),
        declared.date,
    ]
    version = next(filter(None, map(_VERSION.search, [title, *_short(front)])), None)
    authors = re.split(r"\s*(?:[、，,;；]|\band\b)\s*", said.get("authors", ""))
    about = About(
        title=official.title or title,
        issuer=said.get("issuer", "").rstrip(".。") or official.issuer or clean(declared.issuer),
        authors=tuple(filter(None, authors)) or tuple(map(clean, declared.authors)),
        number=said.get("number") or official.number,
        date=next(filter(None, map(_date, dates)), "")
        or _lone_date(front)
        or paper_year(
            [piece.text for piece in pieces[: 2 * _FRONT_PIECES] if piece.kind != "bibliography"]
        ),
        version=said.get("version")
        or official.version
        or (version[1] or version[2] if version else clean(declared.version)),
    )
    return replace(about, official=official.official or is_state_body(about.issuer))


def _real(declared: str) -> str:
    title = _SITE_NAME.split(clean(declared))[0].strip()
    return "" if _NO_TITLE.fullmatch(title) else title


def _is_stray_label(piece: Piece, below: Piece) -> bool:
    is_word = (
        len(piece.text) <= 2 and len(below.text) < 40 and not markers.ends_sentence(below.text)
    )
    return is_word or is_label(piece.text) or bool(_NO_TITLE.fullmatch(piece.text))


def _is_title(piece: Piece) -> bool:
    return piece.kind == "heading" and piece.level == TITLE


def _stands_above_title(text: str) -> bool:
    return bool(MASTHEAD.fullmatch(text) or re.fullmatch(r"附件 ?\d*[:：]?", text)) or is_number(
        text
    )


def _reads_as_title(piece: Piece) -> bool:
    text = piece.text
    if piece.kind not in ("paragraph", "heading") or len(text) > _LONGEST_TITLE:
        return False
    if markers.opens_block(text) or markers.ends_sentence(text) or _LABEL.match(text):
        return False
    if text[0].islower() or text[-1] in ",，" or not leading_date(text)[1]:
        return False
    # A line with a clause or a figure in it may be a statement that lacks its full stop.
    return piece.kind == "heading" or not (
        re.search(r"[，。：☐☑☒]|: \d|\d[%％]|\. [A-Z]", text) or len(text.split()) > 14
    )


def _front(pieces: list[Piece]) -> Iterator[str]:
    """The lines before the body begins."""
    for piece in pieces[:_FRONT_PIECES]:
        if markers.ARTICLE.match(piece.text) or markers.FIRST_RANK.match(piece.text):
            return
        if piece.kind in ("paragraph", "heading", "list_item") or piece.in_form:
            yield piece.text[:2000]


def _short(front: list[str]) -> list[str]:
    return [line for line in front[:8] if len(line) < 60 and not markers.ends_sentence(line)]


def _labelled(front: list[str]) -> Iterator[tuple[str, str]]:
    for line in front:
        labels = list(_LABEL.finditer(line)) if _LABEL.match(line) and len(line) < 200 else []
        for at, label in enumerate(labels, 1):
            end = labels[at].start() if at < len(labels) else len(line)
            if label.lastgroup and (value := line[label.end() : end].strip(" ;；|·")):
                yield label.lastgroup, value
    for line in _short(front):
        if byline := _BYLINE.match(line):
            yield "authors", byline[1]


def _date(text: str | None) -> str:
    return text if text and re.fullmatch(r"\d{4}", text) else leading_date(text or "")[0]


def _lone_date(front: list[str]) -> str:
    """A date with a line to itself under the title. Several such lines are a diary."""
    dates = set()
    for line in _short(front):
        label = _BARE_DATE.match(line)
        date, rest = leading_date(line[label.end() if label else 0 :].strip("（）()—- "))
        if date and not re.search(r"[^\W\d]", rest):
            dates.add(date)
    return dates.pop() if len(dates) == 1 else ""
