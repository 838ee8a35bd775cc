"""Web pages."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from factdesk.agents.readers import markers
from factdesk.agents.readers.cells import Cell, spread
from factdesk.agents.readers.code import is_code
from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.equations import equation_text
from factdesk.agents.readers.html_content import content_of, drop_unseen
from factdesk.agents.readers.html_styles import mark_elements, mark_of
from factdesk.agents.readers.limits import check_nesting
from factdesk.agents.readers.marks import Mark, MarkedText, Marks
from factdesk.agents.readers.pieces import TITLE, Extract, Piece, clean, visible
from factdesk.agents.readers.tables import form_field, table_pieces
from factdesk.agents.readers.wrapping import join_lines, paragraphs, wrap_width
from factdesk.contracts.documents import About, BlockKind
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(
    "address article aside blockquote body center dd details div dl dt fieldset figcaption figure"  # noqa: SIM905
    " footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p section summary td th tr"
    " ul".split()
)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_SOURCE_WRAP = re.compile(
    r"(?<=[\u3001-\u9fff\uff00-\uffef])\r?\n[ \t]*(?=[\u3001-\u9fff\uff00-\uffef])"
)
_HIGHLIGHTED = re.compile("highlight|code|lang|listing|brush|prettyprint|literal", re.IGNORECASE)
_META = {
    "title": ("citation_title", "articletitle", "dc.title", "og:title"),
    "issuer": ("citation_publisher", "dc.publisher"),
    "date": (
        "article:modified_time",
        "citation_publication_date",
        "citation_date",
        "article:published_time",
        "pubdate",
        "dc.date",
        "date",
    ),
}


def extract(data: bytes) -> Extract:
    return from_text(decode(data))


def from_text(source: str) -> Extract:
    page, marks = _parse(source), Marks()
    declared = _declared(page)
    has_scripts = page.find(".//script") is not None
    mark_elements(page)
    drop_unseen(page, marks)
    pieces = _Walk(marks, 0).through(content_of(page))
    _mark_title(pieces, declared.title)
    scripted = [failure("file.part.scripted")]
    return Extract(pieces, declared, scripted if has_scripts and not pieces else marks.skipped())


def chapter_pieces(
    source: str, marks: Marks, sheet_at: Callable[[str], str] = lambda _: ""
) -> list[Piece]:
    """For HTML that is all content, as in a book or inside Markdown.

    `sheet_at` gives the style sheet that a link names.
    """
    page = _parse(source)
    links = (link for link in page.iter("link") if link.get("rel") == "stylesheet")
    mark_elements(page, [sheet_at(link.get("href", "")) for link in links])
    drop_unseen(page, marks)
    return _Walk(marks, 0).through(page)


def _parse(source: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # Browsers show what follows a stray end tag; libxml2 drops it.
    source = re.sub(r"</(?:html|body)\s*>", "", visible(source), flags=re.IGNORECASE)
    page = etree.fromstring(source.encode() + b"<p></p>", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise Unreadable(
            failure("file.elements_nested", limit=2048),
            code="nested_too_deep",
        )
    return page if page is not None else lxml.html.Element("html")


def _declared(page: HtmlElement) -> About:
    metas: dict[str, list[str]] = {}
    for meta in page.iter("meta"):
        if content := meta.get("content", "").strip():
            metas.setdefault((meta.get("name") or meta.get("property", "")).lower(), []).append(
                content
            )
    said = {
        detail: next((metas[name][0] for name in names if name in metas), "")
        for detail, names in _META.items()
    }
    return About(
        title=clean(said["title"] or page.findtext("head/title") or ""),
        issuer=said["issuer"],
        authors=tuple(
            metas.get("citation_author") or metas.get("dc.creator") or metas.get("author", ())
        ),
        date=said["date"],
    )


def _mark_title(pieces: list[Piece], declared: str) -> None:
    """The line that the page's title begins with, or else its only top heading."""
    tops = [piece for piece in pieces if piece.kind == "heading" and piece.level == 1]
    named = [
        piece
        for piece in pieces[:25]
        if piece.kind in ("heading", "paragraph")
        and not piece.text.endswith(("。", "."))
        and re.match(rf"{re.escape(piece.text[:200])}(?:$| ?[-_|–—·:])", declared)
    ]
    for title in named[:1] or (tops if len(tops) == 1 and tops[0] in pieces[:25] else []):
        title.kind, title.level = "heading", TITLE


@dataclass(slots=True)
class _Walk:
    """Only tables recurse: pages with unclosed tags nest deeper than Python's stack."""

    marks: Marks
    depth: int
    pieces: list[Piece] = field(default_factory=list)
    runs: list[MarkedText] = field(default_factory=list)
    heading: int = 0
    marker: str | None = None  # of a list item whose text is still to come
    numbers: dict[HtmlElement, int] = field(default_factory=dict)

    def through(self, root: HtmlElement) -> list[Piece]:
        check_nesting(self.depth)
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            if element.tag in _BLOCKS:
                self._end_block()
            if event == "end":
                self.heading = 0 if element.tag in _HEADINGS else self.heading
                self.marker = None if element.tag == "li" else self.marker
                if element is not root:
                    self._add(element.tail, element.getparent())
            elif self._take_whole(element):
                walker.skip_subtree()
            else:
                self._open(element)
        self._end_block()
        return self.pieces

    def _open(self, element: HtmlElement) -> None:
        if element.tag in _HEADINGS:
            self.heading = int(element.tag[1])
        elif element.tag == "li":
            self.marker = self._number(element)
        elif element.tag == "br":
            self.runs.append(("\n", Mark.NONE))
        self._add(element.text, element)

    def _number(self, item: HtmlElement) -> str:
        parent = item.getparent()
        if parent is None or parent.tag != "ol":
            return ""
        following = self.numbers.get(parent, _count(parent, "start", 1) - 1) + 1
        self.numbers[parent] = _count(item, "value", following)
        return f"{self.numbers[parent]}. "

    def _take_whole(self, element: HtmlElement) -> bool:
        if element.tag == "sup" and element.xpath(".//a[contains(@href, '#')] | parent::a"):
            return True  # the mark of a note
        if element.tag in ("input", "select"):
            self._add(_entered(element), element)
            return True
        if element.tag == "math":
            self._add(equation_text(element), element)
            return True
        if element.tag == "table":
            pieces = self._table(element)
        elif element.tag == "pre":
            pieces = _preformatted(element, self.marks)
        elif (
            element.tag == "dl"
            and element.find("dt") is not None
            and element.find("dd") is not None
        ):
            pieces = self._definitions(element)
        else:
            return False
        self._end_block()
        self.pieces += pieces
        return True

    def _add(self, text: str | None, owner: HtmlElement) -> None:
        if text:
            self.runs.append((_SPACE.sub(" ", _SOURCE_WRAP.sub("", text)), mark_of(owner)))

    def _end_block(self) -> None:
        if not self.runs:
            return
        lines = self.marks.shown(self.runs).split("\n")
        self.runs = []
        if self.heading:
            texts = [join_lines([clean(line) for line in lines])]
        else:
            texts = paragraphs(lines, wrap_width(lines))
        for text in filter(None, texts):
            kind: BlockKind = "paragraph"
            if self.heading and len(text) < 200 and not text.endswith("。"):
                kind = "heading"
            elif self.marker is not None:
                kind, text = "list_item", text if markers.is_item(text) else self.marker + text
            self.marker = None
            self.pieces.append(Piece(text, kind, self.heading))

    def _cell(self, element: HtmlElement) -> Cell:
        is_head = element.tag == "th" or element.getparent().getparent().tag == "thead"
        bold = "".join(each.text_content() for each in element.iter("b", "strong")).strip()
        is_bold = bool(bold) and bold == element.text_content().strip()
        content = _Walk(self.marks, self.depth + 1).through(element)
        return Cell.holding(content, is_head=is_head, is_bold=is_bold)

    def _table(self, table: HtmlElement) -> list[Piece]:
        rows = table.xpath("tr | *[not(self::table)]/tr | form/tbody/tr")
        if not rows:
            return [Piece(table.text_content())]
        cells = [
            [
                (
                    self._cell(cell),
                    min(_count(cell, "colspan", 1), 1000) or 1,
                    _count(cell, "rowspan", 1) or len(rows),
                )
                for cell in row.xpath("td | th | form/td")
            ]
            for row in rows
        ]
        caption = clean(" ".join(each.text_content() for each in table.iterfind("caption")))
        pieces = table_pieces(spread(cells), caption)
        return pieces if any(piece.cells for piece in pieces) else [Piece(caption), *pieces]

    def _definitions(self, definitions: HtmlElement) -> list[Piece]:
        groups: list[tuple[str, list[Piece]]] = [("", [])]
        for element in definitions:
            content = _Walk(self.marks, self.depth + 1).through(element)
            if element.tag == "dt":
                groups.append((" ".join(piece.text for piece in content), []))
            else:
                groups[-1][1].extend(content)
        pieces: list[Piece] = []
        for term, content in groups:
            pieces += form_field(term, content) if term and content else [Piece(term), *content]
        return pieces


def _count(element: HtmlElement, name: str, default: int) -> int:
    value = element.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 7 else default


def _entered(field: HtmlElement) -> str:
    """What a form shows as filled in. A search box and an untouched list say nothing."""
    if field.tag == "select":
        return " ".join(each.text_content() for each in field.iterfind(".//option[@selected]"))
    kind = field.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return "☐" if field.get("checked") is None else "☑"
    is_shown = kind in ("text", "number", "date") and bool(
        field.xpath("ancestor::td | ancestor::label | @readonly | @disabled")
    )
    return str(field.get("value", "")) if is_shown else ""


def _preformatted(element: HtmlElement, marks: Marks) -> list[Piece]:
    runs: list[MarkedText] = []
    for event, each in etree.iterwalk(element, events=("start", "end")):
        if event == "start":
            runs.append(("\n" if each.tag == "br" else each.text or "", mark_of(each)))
        elif each is not element:
            is_line = each.tag in ("div", "li", "p") and not (each.tail or "").startswith("\n")
            runs.append(("\n" * is_line + (each.tail or ""), mark_of(each.getparent())))
    text = marks.shown(runs)
    names = " ".join(each.get("class", "") for each in (element, element.getparent()))
    if element.find(".//code") is not None or _HIGHLIGHTED.search(names) or is_code(text):
        return [Piece(text, "code")]
    lines = text.splitlines()
    return [Piece(paragraph) for paragraph in paragraphs(lines, wrap_width(lines))]
