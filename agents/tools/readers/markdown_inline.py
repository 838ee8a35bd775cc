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
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]{1,40}\]")
# Marks that plain prose has: 2*3, ``quoted'', __init__.py, and f[x](y), which is no link.
_LITERAL = re.compile(
    r"(?<=[A-Za-z0-9)])\*{1,2}(?=[A-Za-z0-9(])|`{1,2}(?=[^`\n]{0,300}?'(?:'|\W|$))(?![^`]{0,300}`(?!`?\s?\w))"
    r"|\](?=\((?![^\s)]{0,300}[/.#]))"
)
# CommonMark leaves **注意：**正文 as it is, because no space follows the closing mark.
_STRONG = re.compile(r"\*\*(?=\S)([^*\n]{1,300})\*\*")
_STAND_INS = {"*": "\ufdd0", "`": "\ufdd1", "]": "\ufdd2"}  # noncharacters, kept for such use
_HIDE = str.maketrans(_STAND_INS)
_RESTORE = str.maketrans({stand_in: mark for mark, stand_in in _STAND_INS.items()})


def inline_text(source: str, links: frozenset[str]) -> str:
    """`links` are the labels that the document defines, as in `[label]: https://…`."""
    source = _FOOTNOTE_MARK.sub("", source)
    if not links and not _MAY_BE_MARKED.search(source):
        return source
    guarded = _LITERAL.sub(lambda found: found[0].translate(_HIDE), source)
    references = {label.upper(): {"href": "", "title": ""} for label in links}
    tokens = _INLINE.parseInline(guarded, {"references": references})[0].children or []
    return "".join(_texts(tokens)).translate(_RESTORE)


def _texts(tokens: list[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "html_inline":
            if tag := HTML_TAG.fullmatch(token.content):
                yield "\n" if tag[1].lower() == "br" else ""
            elif not token.content.startswith("<!--"):
                yield token.content
        elif token.type in ("s_open", "s_close"):  # without its marks, struck text reads as true
            yield token.markup
        elif token.type == "text":
            yield _STRONG.sub(r"\1", token.content)
        elif token.type != "image":
            yield token.content
