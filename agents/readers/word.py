"""Word documents, as they read with tracked changes accepted.

python-docx passes over footnotes, text boxes, content controls and tracked insertions, so the
parts are read with lxml.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from factdesk.agents.readers import markers
from factdesk.agents.readers.cells import EMPTY, Cell
from factdesk.agents.readers.limits import check_nesting
from factdesk.agents.readers.marks import raised
from factdesk.agents.readers.pieces import TITLE, Extract, Piece
from factdesk.agents.readers.structure import is_phrase
from factdesk.agents.readers.tables import table_pieces
from factdesk.agents.readers.word_numbering import Numbering, attribute, setting
from factdesk.agents.readers.wrapping import paragraphs, wrap_width
from factdesk.contracts.documents import BlockKind

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, a text box's second copy for old readers, and the sounds written over characters.
_PASSED_OVER = frozenset(("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"))
_HEADING_STYLE = re.compile(r"(?:heading|标题|標題) ?(\d)")
_SYMBOLS = {"F0A3": "≤", "F0B3": "≥", "F0B1": "±", "F0B4": "×", "F0B0": "°", "F06D": "μ"}
_BOXES = {"0052": "☑", "F052": "☑", "F0FE": "☑", "00FE": "☑", "F0FC": "✓", "00A3": "☐", "F0A8": "☐"}


def extract(data: bytes) -> Extract:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        main = _related(archive, "")["officeDocument"]
        parts = {
            role: _parse(archive, path)
            for role, path in _related(archive, main).items()
            if role in ("styles", "numbering", "footnotes", "endnotes")
            and path in archive.namelist()
        }
        document = _parse(archive, main)
    pieces = list(_Reader(parts).blocks(document, 0))
    skipped = []
    if next(document.iter("{*}altChunk"), None) is not None:
        skipped.append("an embedded document; open the file in Word and save it again")
    if next(document.iter("{*}blip"), None) is not None and not any(p.text.strip() for p in pieces):
        skipped.append("it holds only pictures; save it as PDF to have them read by OCR")
    return Extract(pieces, skipped=skipped)


def _parse(archive: zipfile.ZipFile, path: str) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(archive.read(path), parser)


def _related(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    return {
        link.get("Type", "").rpartition("/")[2]: posixpath.normpath(
            posixpath.join(folder, link.get("Target", ""))
        ).lstrip("/")
        for link in (_parse(archive, listing) if listing in archive.namelist() else ())
    }


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _is_on(value: str | None) -> bool:
    return value is not None and value not in ("0", "false", "off")


class _Reader:
    def __init__(self, parts: dict[str, Element]) -> None:
        self._numbering = Numbering(parts.get("numbering"))
        self._styles = {attribute(style, "styleId"): style for style in parts.get("styles", ())}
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
            name = _name(element)
            if name == "p":
                yield from self._paragraph(element, depth)
            elif name == "tbl":
                yield from self._table(element, depth + 1)
            elif name not in _PASSED_OVER:
                yield from self.blocks(element, depth)
            if depth == 0:
                yield from self._waiting_notes
                self._waiting_notes = []

    def _paragraph(self, paragraph: Element, depth: int) -> Iterator[Piece]:
        texts: list[str] = []
        boxes: list[Piece] = []
        self._gather(paragraph, texts, boxes, depth)
        text = "".join(texts)
        styles = self._style_chain(paragraph)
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
        yield from boxes

    def _gather(self, parent: Element, texts: list[str], boxes: list[Piece], depth: int) -> None:
        for element in parent:
            name = _name(element)
            if name == "t":
                text = (element.text or "").replace("\n", " ")
                is_raised = setting(parent, "rPr", "vertAlign") == "superscript"
                texts.append(raised("".join(texts[-3:]), text) if is_raised and text else text)
            elif name in _CHARACTERS:
                texts.append(_CHARACTERS[name])
            elif name == "sym":
                signs = _SYMBOLS if attribute(element, "font") == "Symbol" else _BOXES
                texts.append(signs.get(attribute(element, "char").upper(), ""))
            elif name in ("footnoteReference", "endnoteReference"):
                self._note(name.removesuffix("Reference"), attribute(element, "id"), depth)
            elif name == "txbxContent":
                boxes += self.blocks(element, depth + 1)
            elif name not in _PASSED_OVER and not (name == "r" and _is_withdrawn(element)):
                self._gather(element, texts, boxes, depth)

    def _note(self, kind: str, name: str, depth: int) -> None:
        if (note := self._notes.pop((kind, name), None)) is not None:
            self._note_counts[kind] += 1
            text = " ".join(piece.text for piece in self.blocks(note, depth + 1))
            self._waiting_notes.append(Piece(f"[{self._note_counts[kind]}] {text}", "footnote"))

    def _style_chain(self, paragraph: Element) -> list[Element]:
        chain: list[Element] = []
        style = self._styles.get(setting(paragraph, "pPr", "pStyle") or "?")
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(setting(style, "basedOn") or "?")
        return chain

    def _marker(self, sources: list[Element]) -> str | None:
        name = _inherited(sources, "numPr", "numId")
        depth = int(_inherited(sources, "numPr", "ilvl") or 0) if name else 0
        return self._numbering.next_marker(name, depth) if name else None

    def _table(self, table: Element, depth: int) -> list[Piece]:
        rows: list[list[Cell]] = []
        for source in _children(table, "tr"):
            if source.find("{*}trPr/{*}del") is not None:
                continue
            is_head = _is_on(setting(source, "trPr", "tblHeader"))
            row = [EMPTY] * min(int(setting(source, "trPr", "gridBefore") or 0), 64)
            for place in _children(source, "tc"):
                merged = setting(place, "tcPr", "vMerge") in ("", "continue")
                if merged and rows and len(row) < len(rows[-1]):
                    cell = rows[-1][len(row)]
                else:
                    cell = Cell.holding(list(self.blocks(place, depth)), is_head=is_head)
                row += [cell] * min(int(setting(place, "tcPr", "gridSpan") or 1), 64)
            rows.append(row)
        return table_pieces(rows, setting(table, "tblPr", "tblCaption") or "")


def _children(parent: Element, name: str) -> Iterator[Element]:
    """Content controls can wrap rows and cells."""
    for element in parent:
        if _name(element) == name:
            yield element
        elif _name(element) in ("sdt", "sdtContent", "customXml"):
            yield from _children(element, name)


def _is_withdrawn(run: Element) -> bool:
    """Hidden or struck through."""
    return any(
        _name(mark) in ("vanish", "strike", "dstrike") and _is_on(attribute(mark, "val"))
        for mark in run.iterfind("{*}rPr/*")
    )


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
