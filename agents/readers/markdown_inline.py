"""The marks inside a Markdown paragraph come off, and no word goes with them."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

_ELEMENTS = (
    "a|abbr|article|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figcaption"
    "|figure|font|h[1-6]|hr|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|s|script|section|small"
    "|source|span|strong|style|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul|video"
)
# Attributes need values, so that "a <b and c> d" is not a tag.
HTML_TAG = re.compile(
    rf"</?({_ELEMENTS})(?:\s+(?:[\w:-]+=(?:\"[^\"]*\"|'[^']*'|[^\s\"'>]+)|open))*\s*/?>", re.I
)
_INLINE = MarkdownIt("commonmark").enable("strikethrough")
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
_STAND_INS = dict(zip("*_`]", "\ufdd0\ufdd1\ufdd2\ufdd3", strict=True))  # noncharacters
_HIDE = str.maketrans(_STAND_INS)
_RESTORE = str.maketrans({stand_in: mark for mark, stand_in in _STAND_INS.items()})


def inline_text(source: str, links: frozenset[str]) -> str:
    """`links` are the labels that the document defines, as in `[label]: https://…`."""
    source = _FOOTNOTE_MARK.sub("", source)
    if not _MAY_BE_MARKED.search(source) and not (links and "]" in source):
        return source
    guarded = _LITERAL.sub(lambda found: found["code"] or found[0].translate(_HIDE), source)
    used = (label.upper() for label in _LABEL.findall(source) if label.lower() in links)
    references = {label: {"href": "", "title": ""} for label in used}
    tokens = _INLINE.parseInline(guarded, {"references": references})[0].children or []
    return "".join(_texts(tokens)).translate(_RESTORE)


def _texts(tokens: list[Token]) -> Iterator[str]:
    closers: list[str] = []
    for at, token in enumerate(tokens):
        if token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "html_inline":
            yield _tag_text(token.content, tokens[max(at - 1, 0)].content)
        elif token.type in ("em_open", "strong_open"):
            before = "".join(each.content[-1:] or " " for each in tokens[max(at - 1, 0) : at])
            closers.append(token.markup if before.isascii() and before.isalnum() else "")  # 2*3*4
            yield closers[-1]
        elif token.type in ("em_close", "strong_close"):
            yield closers.pop()
        elif token.type in ("s_open", "s_close"):  # without its marks, struck text reads as true
            yield token.markup
        elif token.type == "text":
            yield _STRONG.sub(r"\1", token.content)
        elif token.type != "image":
            yield token.content


def _tag_text(source: str, before: str) -> str:
    tag = HTML_TAG.fullmatch(source)
    if not tag:
        return "" if source.startswith("<!--") else source
    if source.lower() == "<sup>" and before[-1:].isdigit():
        return "^"
    return "\n" if tag[1].lower() == "br" else ""
