"""Markdown. Much that is saved as Markdown is plain prose, so a doubtful mark stays as text."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from factdesk.agents.readers.cells import Cell
from factdesk.agents.readers.code import is_code
from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.limits import MAX_NESTING, check_characters, check_nesting
from factdesk.agents.readers.markdown_inline import HTML_TAG, Inline
from factdesk.agents.readers.marks import Marks
from factdesk.agents.readers.pieces import TITLE, Extract, Piece, clean, visible
from factdesk.agents.readers.tables import table_pieces
from factdesk.agents.readers.wrapping import paragraphs, wrap_width
from factdesk.contracts.documents import About, BlockKind

# "[1]: Smith" is more often a note than a link.
_BLOCKS = (
    MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 3})
    .enable("table")
    .disable(["reference", "inline"])
)
_UNINDENTED = (
    MarkdownIt("commonmark", _BLOCKS.options)
    .enable("table")
    .disable(["code", "reference", "inline"])
)
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n([\w-]+:.*\n(?:(?:[\w-]+:|[ \t#]|- ).*\n|\n)*)(?:---|\.\.\.)[ \t]*\n"
)
_FIELD = re.compile(r"^([\w-]+):[ \t]*(.*)$", re.MULTILINE)
_LINK_TARGET = re.compile(
    r"^ {0,3}\[([^\]^\n]{1,200})\]: +<?(?:https?:|mailto:|[./#])\S*(?: +[\"'(].*)?$", re.M
)
_FOOTNOTE = re.compile(r"\[\^([^\]\s]{1,40})\]: ")
_TASK_BOX = re.compile(r"^\[[ xX]\] ")
_ANCHOR_ONLY = re.compile(r"\[[^\]]*\]\(#[^)]*\)")


def extract(data: bytes) -> Extract:
    text = decode(data)
    check_characters(len(text))
    return from_text(text)


def from_text(text: str) -> Extract:
    text = visible(text).replace("\r\n", "\n").replace("\r", "\n").lstrip("\n")
    declared = About()
    if front := _FRONT_MATTER.match(text):
        declared, text = _declared(front[1]), text[front.end() :]
    links = frozenset(label.lower() for label in _LINK_TARGET.findall(text))
    inline = Inline(links, Marks())
    pieces = list(_pieces(_BLOCKS.parse(_LINK_TARGET.sub("", text)), inline))
    if pieces and pieces[0].kind == "heading" and pieces[0].level == 1:
        pieces[0].level = TITLE
    return Extract(pieces, declared, inline.marks.skipped())


def _declared(front_matter: str) -> About:
    fields = {key.lower(): value.strip(" \t\"'") for key, value in _FIELD.findall(front_matter)}
    authors = fields.get("author") or fields.get("authors", "")
    names = authors.strip("[]").split(",") if authors.startswith("[") else [authors]
    return About(
        title=fields.get("title", ""),
        issuer=fields.get("issuer") or fields.get("publisher", ""),
        authors=tuple(filter(None, (name.strip(" \"'") for name in names))),
        date=fields.get("updated") or fields.get("date", ""),
        version=fields.get("version", ""),
    )


def _pieces(tokens: list[Token], inline: Inline) -> Iterator[Piece]:
    rows: list[list[Cell]] = []
    marker: str | None = None  # of a list item whose text is still to come
    for at, token in enumerate(tokens):
        check_nesting(token.level)
        opener = tokens[at - 1]
        if token.type == "list_item_open":
            if marker:  # "1. 2. text", or a number that stood alone
                yield Piece(marker)
            marker = f"{token.info}{token.markup} " if token.info else ""
        elif token.type == "list_item_close" and marker is not None:
            yield Piece(marker)
            marker = None
        elif token.type == "fence" or (token.type == "code_block" and is_code(token.content)):
            yield Piece(token.content, "code")
        elif token.type == "code_block":  # prose that was only indented
            yield from _pieces(_UNINDENTED.parse(token.content), inline)
        elif token.type == "html_block":
            yield from _html_block(token.content, inline)
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from table_pieces(rows)
            rows = []
        elif token.type != "inline":
            continue
        elif opener.type in ("th_open", "td_open"):
            lines = inline.text(token.content).split("\n")
            is_bold = token.content.startswith("**") and token.content.endswith("**")
            rows[-1].append(Cell.of(*lines, is_head=opener.type == "th_open", is_bold=is_bold))
        elif opener.type == "heading_open" and not _is_ruled_off_prose(opener, token):
            title = re.sub(r"\{#[\w-]+\}$", "", inline.text(token.content))
            yield Piece((marker or "") + title, "heading", int(opener.tag[1]))
            marker = None
        else:
            yield from _paragraph(token.content, marker, inline)
            marker = None


def _is_ruled_off_prose(opener: Token, line: Token) -> bool:
    """A rule of dashes straight under a paragraph makes it a heading, against its writer's wish."""
    return opener.markup == "-" and (len(line.content) > 100 or line.content[-1:] in ".。")


def _paragraph(source: str, marker: str | None, inline: Inline) -> Iterator[Piece]:
    if _FOOTNOTE.match(source):
        notes = _FOOTNOTE.split(source)
        for label, note in zip(notes[1::2], notes[2::2], strict=True):
            yield Piece(f"[{label}] {inline.text(note)}", "footnote")
        return
    lines = inline.text(source).split("\n")
    texts = paragraphs(lines, wrap_width(lines), flowing=True)
    if marker is not None and texts:
        kind: BlockKind = "contents" if _ANCHOR_ONLY.fullmatch(source) else "list_item"
        yield Piece(marker + _TASK_BOX.sub("", texts.pop(0)), kind)
    yield from map(Piece, texts)


def _html_block(source: str, inline: Inline) -> Iterator[Piece]:
    if source.lstrip().startswith("<!--"):
        yield from _paragraph(source.partition("-->")[2], None, inline)
    elif HTML_TAG.match(source.lstrip()):
        from factdesk.agents.readers.html import chapter_pieces

        yield from chapter_pieces(source, inline.marks)
    else:
        yield Piece(clean(source))
