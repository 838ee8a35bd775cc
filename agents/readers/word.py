"""Word documents, as they read with tracked changes accepted.

python-docx passes over footnotes, text boxes, content controls and tracked insertions, so the
parts are read with lxml.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from factdesk.agents.readers import markers
from factdesk.agents.readers.cells import EMPTY, Cell
from factdesk.agents.readers.drawings import chart_pieces, diagram_pieces, is_large
from factdesk.agents.readers.equations import equation_text
from factdesk.agents.readers.limits import check_nesting
from factdesk.agents.readers.marks import Mark, MarkedText, Marks
from factdesk.agents.readers.packages import Package, link_id, local_name
from factdesk.agents.readers.pieces import TITLE, Extract, Piece
from factdesk.agents.readers.structure import is_phrase
from factdesk.agents.readers.tables import table_pieces
from factdesk.agents.readers.word_covers import find_covered
from factdesk.agents.readers.word_numbering import Numbering, attribute, setting
from factdesk.agents.readers.word_runs import Styles, field_value, is_on, mark_of
from factdesk.agents.readers.wrapping import paragraphs, wrap_width
from factdesk.contracts.documents import BlockKind
from factdesk.contracts.failures import failure

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, a text box's second copy for old readers, and the sounds written over characters.
_PASSED_OVER = frozenset(("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"))
_HEADING_STYLE = re.compile(r"(?:heading|标题|標題) ?(\d)")
_SYMBOLS = {"F0A3": "≤", "F0B3": "≥", "F0B1": "±", "F0B4": "×", "F0B0": "°", "F06D": "μ"}
_BOXES = {"0052": "☑", "F052": "☑", "F0FE": "☑", "00FE": "☑", "F0FC": "✓", "00A3": "☐", "F0A8": "☐"}
_CODE_STYLES = ("source code", "html preformatted", "code", "code block", "代码")


def extract(data: bytes) -> Extract:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        package = Package(archive)
        main = next(link.path for link in package.links("") if link.role == "officeDocument")
        document = package.xml(main)
        reader = _Reader(package, main, document)
        pieces = _with_code_joined(reader.blocks(document, 0))
    skipped = []
    if next(document.iter("{*}altChunk"), None) is not None:
        skipped.append(failure("file.part.embedded_document"))
    if next(document.iter("{*}blip"), None) is not None and not any(p.text.strip() for p in pieces):
        return Extract([], skipped=[failure("file.part.all_pictures")])
    return Extract(pieces, skipped=skipped + reader.marks.skipped())


def _with_code_joined(pieces: Iterator[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in pieces:
        if joined and joined[-1].kind == piece.kind == "code":
            joined[-1].text += f"\n{piece.text}"
        else:
            joined.append(piece)
    return joined


@dataclass(slots=True)
class _Paragraph:
    style: str | None
    is_on_white: bool
    runs: list[MarkedText] = field(default_factory=list)
    beside: list[Piece] = field(default_factory=list)  # text boxes, charts and diagrams


class _Reader:
    def __init__(self, package: Package, main: str, document: Element) -> None:
        links = package.links(main)
        parts = {
            link.role: package.xml(link.path)
            for link in links
            if link.role in ("styles", "numbering", "footnotes", "endnotes")
        }
        self.marks = Marks()
        self._package, self._paths = package, {link.id: link.path for link in links}
        self._has_background = document.find("{*}background") is not None
        self._numbering = Numbering(parts.get("numbering"))
        self._styles = Styles(parts.get("styles"))
        covered = find_covered(document, self._styles, lambda link: self._paths.get(link, ""))
        self._covered = covered.elements
        self.marks.left_out["shapes_over_text"] = covered.doubts
        self._notes = {
            (kind, attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in parts.get(f"{kind}s", ())
        }
        self._note_counts = {"footnote": 0, "endnote": 0}
        self._waiting_notes: list[Piece] = []

    def blocks(self, parent: Element, depth: int) -> Iterator[Piece]:
        """Notes follow the paragraph or table that refers to them."""
        check_nesting(depth)
        for element in parent:
            name = local_name(element)
            if name == "p":
                yield from self._paragraph(element, depth)
            elif name == "tbl":
                yield from self._table(element, depth + 1)
            elif name not in _PASSED_OVER and not _is_unfilled(element):
                yield from self.blocks(element, depth)
            if depth == 0:
                yield from self._waiting_notes
                self._waiting_notes = []

    def _paragraph(self, paragraph: Element, depth: int) -> Iterator[Piece]:
        style = setting(paragraph, "pPr", "pStyle")
        is_backed = any(paragraph.find(f".//{{*}}{name}") is not None for name in ("shd", "anchor"))
        gathered = _Paragraph(style, not (depth or is_backed or self._has_background))
        self._gather(paragraph, gathered, Mark.NONE, depth)
        if paragraph in self._covered:
            gathered.runs = [(text, Mark.HIDDEN) for text, _ in gathered.runs]
        text = self.marks.shown(gathered.runs)
        styles = self._styles.chain(style)
        if any((setting(each, "name") or "").lower() in _CODE_STYLES for each in styles):
            yield Piece(text, "code")
            return
        kind, level = _role(paragraph, styles, text)
        deleted = paragraph.find("{*}pPr/{*}rPr/{*}del") is not None and not text
        marker = None if deleted else self._marker([paragraph, *styles])
        if marker and text.strip():
            text = marker + ("" if marker[-1] in "、）" else " ") + text.lstrip()
        opens_part = markers.ARTICLE.match(text) or markers.DIVISION.match(text)
        if marker is not None and kind == "paragraph" and not opens_part:
            kind = "list_item"
        lines = text.split("\n")
        for at, line in enumerate(paragraphs(lines, wrap_width(lines), flowing=kind == "heading")):
            yield Piece(line, kind if at == 0 or kind == "contents" else "paragraph", level)
        yield from gathered.beside

    def _gather(self, parent: Element, into: _Paragraph, mark: Mark, depth: int) -> None:
        for element in parent:
            name = local_name(element)
            if (text := _text_of(element, name)) is not None:
                into.runs.append((text, mark))
            elif name == "r":
                settings = self._styles.of_run(element, into.style)
                own = mark_of(element, settings, is_on_white=into.is_on_white)
                self._gather(element, into, own, depth)
            elif name in _PASSED_OVER or mark & (Mark.STRUCK | Mark.HIDDEN):
                continue
            elif name == "anchor" and element in self._covered:
                self.marks.left_out["hidden_text"] += element.find(".//{*}t") is not None
            elif name in ("footnoteReference", "endnoteReference"):
                self._note(name.removesuffix("Reference"), attribute(element, "id"), depth)
            elif name == "txbxContent":
                into.beside += self.blocks(element, depth + 1)
            elif not _is_unfilled(element):
                into.beside += self._drawn(element, name)
                self._gather(element, into, mark, depth)

    def _drawn(self, element: Element, name: str) -> list[Piece]:
        left_out = self.marks.left_out
        if name == "chart":
            if path := self._paths.get(link_id(element)):
                return chart_pieces(self._package.xml(path), self.marks)
            left_out["charts_without_saved_data"] += 1
        elif name == "relIds" and (path := self._paths.get(link_id(element, "dm"))):
            return diagram_pieces(self._package.xml(path), self.marks)
        elif name == "pic" and (size := element.find(".//{*}xfrm/{*}ext")) is not None:
            left_out["pictures"] += is_large(int(size.get("cx", 0)), int(size.get("cy", 0)))
        elif name == "OLEObject":
            left_out["embedded_objects"] += 1
        elif name == "commentReference":
            left_out["comments"] += 1
        return []

    def _note(self, kind: str, name: str, depth: int) -> None:
        if (note := self._notes.pop((kind, name), None)) is not None:
            self._note_counts[kind] += 1
            text = " ".join(piece.text for piece in self.blocks(note, depth + 1))
            self._waiting_notes.append(Piece(f"[{self._note_counts[kind]}] {text}", "footnote"))

    def _marker(self, sources: list[Element]) -> str | None:
        name = _inherited(sources, "numPr", "numId")
        depth = int(_inherited(sources, "numPr", "ilvl") or 0) if name else 0
        return self._numbering.next_marker(name, depth) if name else None

    def _is_bold(self, cell: Element) -> bool:
        bold = [
            is_on(self._styles.of_run(run, setting(paragraph, "pPr", "pStyle")).get("b"))
            for paragraph in cell.iterfind("{*}p")
            for run in paragraph.iterfind("{*}r[{*}t]")
        ]
        return bool(bold) and all(bold)

    def _table(self, table: Element, depth: int) -> list[Piece]:
        rows: list[list[Cell]] = []
        for source in _children(table, "tr"):
            if source.find("{*}trPr/{*}del") is not None:
                continue
            is_head = is_on(setting(source, "trPr", "tblHeader"))
            row = [EMPTY] * min(int(setting(source, "trPr", "gridBefore") or 0), 64)
            for place in _children(source, "tc"):
                merged = setting(place, "tcPr", "vMerge") in ("", "continue")
                if merged and rows and len(row) < len(rows[-1]):
                    cell = rows[-1][len(row)]
                else:
                    content = list(self.blocks(place, depth))
                    cell = Cell.holding(content, is_head=is_head, is_bold=self._is_bold(place))
                row += [cell] * min(int(setting(place, "tcPr", "gridSpan") or 1), 64)
            rows.append(row)
        return table_pieces(rows, setting(table, "tblPr", "tblCaption") or "")


def _children(parent: Element, name: str) -> Iterator[Element]:
    """Content controls can wrap rows and cells."""
    for element in parent:
        if local_name(element) == name:
            yield element
        elif local_name(element) in ("sdt", "sdtContent", "customXml"):
            yield from _children(element, name)


def _text_of(element: Element, name: str) -> str | None:
    if name == "t":
        return (element.text or "").replace("\n", " ")
    if name == "sym":
        signs = _SYMBOLS if attribute(element, "font") == "Symbol" else _BOXES
        return signs.get(attribute(element, "char").upper(), "")
    if name == "oMath":
        return equation_text(element) + (" " if _is_followed_by_equation(element) else "")
    return field_value(element) if name == "ffData" else _CHARACTERS.get(name)


def _is_followed_by_equation(element: Element) -> bool:
    following = element.getnext()
    return following is not None and following.tag == element.tag


def _is_unfilled(element: Element) -> bool:
    """A content control that still shows its prompt, such as "Choose an item."."""
    return local_name(element) == "sdt" and element.find("{*}sdtPr/{*}showingPlcHdr") is not None


def _inherited(sources: list[Element], *path: str) -> str | None:
    return next((value for source in sources if (value := setting(source, "pPr", *path))), None)


def _role(paragraph: Element, styles: list[Element], text: str) -> tuple[BlockKind, int]:
    names = [(setting(style, "name") or "").lower() for style in styles]
    own = names[0] if names else ""
    if own.startswith(("toc ", "目录", "table of figures")):
        return "contents", 1
    if own in ("bibliography", "endnote bibliography"):
        return "bibliography", 1
    # Body text often carries a heading's style by accident, and a heading is never evidence.
    if len(text) > 200 or text.rstrip().endswith(("。", "；")):
        return "paragraph", 1
    if own in ("title", "标题"):
        return "heading", TITLE
    if styled := next(filter(None, map(_HEADING_STYLE.fullmatch, names)), None):
        return "heading", int(styled[1])
    outline = int(_inherited([paragraph, *styles], "outlineLvl") or 9)
    if outline < 9 and is_phrase(text.strip()):
        return "heading", outline + 1
    return "paragraph", 1
