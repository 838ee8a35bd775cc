"""The marks inside a Markdown paragraph come off, and no word goes with them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

from markdown_it import MarkdownIt
from markdown_it.token import Token

from factdesk.agents.readers.marks import Mark, MarkedText, Marks

_ELEMENTS = (
    "a|abbr|article|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figcaption"
    "|figure|font|h[1-6]|hr|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|s|script|section|small"
    "|source|span|strike|strong|style|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul|video"
)
# Attributes need values, so that "a <b and c> d" is not a tag.
HTML_TAG = re.compile(
    rf"</?({_ELEMENTS})(?:\s+(?:[\w:-]+=(?:\"[^\"]*\"|'[^']*'|[^\s\"'>]+)|open))*\s*/?>", re.I
)
_INLINE = MarkdownIt("commonmark")
_MAY_BE_MARKED = re.compile(r"[*_`<\\&~]|\][(\[]")
_LABEL = re.compile(r"\[([^\[\]]{1,200})\]")
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]{1,40}\]")
# Marks that plain prose has: ``quoted'', a blank ____, a masked 138****0000, and f[x](y).
_LITERAL = re.compile(
    r"(?P<code>(?<!`)`[^`\s](?:[^`]{0,300}[^`\s])?`(?![`A-Za-z])|`` `[^`]{1,100}` ``)"
    r"|`+|_{3,}|\*{4,}|\](?=\((?![^\s)]{0,300}[/.#]))"
)
# CommonMark leaves **注意：**正文 as it is, because no space follows the closing mark.
_STRONG = re.compile(r"(?<![A-Za-z0-9])\*\*(?=\S)([^*\n]{1,300})\*\*")
# Not the range 5~~10, nor a line of tildes.
_STRUCK = re.compile(r"(?P<code>`[^`]{1,300}`)|(?<![\d~])~~(?![\s~])([^~]{1,2000})(?<!\s)~~(?!~)")
_STAND_INS = dict(zip("*_`]", "\ufdd0\ufdd1\ufdd2\ufdd3", strict=True))  # noncharacters
_HIDE = str.maketrans(_STAND_INS)
_RESTORE = str.maketrans({stand_in: mark for mark, stand_in in _STAND_INS.items()})
_TAG_MARKS = {
    **dict.fromkeys(("del", "s", "strike"), Mark.STRUCK),
    "sup": Mark.RAISED,
    "sub": Mark.LOWERED,
}


@dataclass(frozen=True, slots=True)
class Inline:
    links: frozenset[str]  # the labels that the document defines, as in `[label]: https://…`
    marks: Marks

    def text(self, source: str) -> str:
        source = _FOOTNOTE_MARK.sub("", source)
        if not _MAY_BE_MARKED.search(source) and not (self.links and "]" in source):
            return source
        # CommonMark leaves 费用~~50元。~~80元 as it is, for want of spaces.
        guarded = _STRUCK.sub(lambda found: found["code"] or f"<del>{found[2]}</del>", source)
        guarded = _LITERAL.sub(lambda found: found["code"] or found[0].translate(_HIDE), guarded)
        used = (label.upper() for label in _LABEL.findall(source) if label.lower() in self.links)
        references = {label: {"href": "", "title": ""} for label in used}
        tokens = _INLINE.parseInline(guarded, {"references": references})[0].children or []
        return self.marks.shown(_runs(tokens)).translate(_RESTORE)


def _runs(tokens: list[Token]) -> Iterator[MarkedText]:
    closers: list[str] = []
    opened: dict[str, Mark] = {}  # by tag
    for at, token in enumerate(tokens):
        text = token.content
        if token.type in ("softbreak", "hardbreak"):
            text = "\n"
        elif token.type == "html_inline":
            text = _take_tag(token.content, opened, tokens[at : at + 200])
        elif token.type in ("em_open", "strong_open"):
            before = "".join(each.content[-1:] or " " for each in tokens[max(at - 1, 0) : at])
            text = token.markup if before.isascii() and before.isalnum() else ""  # 2*3*4
            closers.append(text)
        elif token.type in ("em_close", "strong_close"):
            text = closers.pop()
        elif token.type == "text":
            text = _STRONG.sub(r"\1", token.content)
        elif token.type == "image":
            text = ""
        yield text, reduce(or_, opened.values(), Mark.NONE)


def _take_tag(source: str, opened: dict[str, Mark], following: list[Token]) -> str:
    tag = HTML_TAG.fullmatch(source)
    if not tag:
        return "" if source.startswith("<!--") else source
    name = tag[1].lower()
    if source.startswith("</"):
        opened.pop(name, None)
    elif any(each.content.lower() == f"</{name}>" for each in following):
        is_hidden = re.search(r"display: *none|visibility: *hidden", source)
        styled = (
            Mark.HIDDEN if is_hidden else Mark.STRUCK if "line-through" in source else Mark.NONE
        )
        opened[name] = _TAG_MARKS.get(name, styled)
    return "\n" if name == "br" else ""
