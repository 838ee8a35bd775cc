"""Keeps a draft's footnote marks and links, which the readers drop, as ⟦n⟧ in its text."""

import io
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote
from zipfile import BadZipFile

import docx
from docx.opc.exceptions import PackageNotFoundError
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn

from factdesk.agents.readers.decoding import decode

MARK = re.compile(r"⟦(\d{1,6})⟧")

_NOTE = re.compile(r"^ {0,3}\[\^([^\]\s]{1,40})\]: *(.*)$", re.MULTILINE)
_TARGET = re.compile(r"^ {0,3}\[([^\]^\n]{1,200})\]: +<?([^\s>]+)", re.MULTILINE)
_USE = re.compile(
    r"\[\^(?P<note>[^\]\s]{1,40})\](?!:)"
    r"|(?<![!\\])\[(?P<text>[^\[\]\n]{1,300})\]"
    r"(?:\(<?(?P<target>[^)\n>]{1,500})>?\)|\[(?P<label>[^\]^\n]{1,200})\])"
)


@dataclass(frozen=True)
class Pointer:
    text: str  # of the note, or the link's target
    is_note: bool


def with_marks(name: str, data: bytes) -> tuple[bytes, list[Pointer]]:
    """Call it only on a file that a reader has accepted, and so found to be within the limits."""
    if name.lower().endswith((".md", ".markdown")):
        return _in_markdown(decode(data))
    return _in_word(data) if name.lower().endswith(".docx") else (data, [])


def _in_markdown(text: str) -> tuple[bytes, list[Pointer]]:
    notes, targets = dict(_NOTE.findall(text)), dict(_TARGET.findall(text))
    pointers: list[Pointer] = []

    def mark(use: re.Match[str]) -> str:
        points_to = notes.get(use["note"]) or use["target"] or targets.get(use["label"])
        if not points_to or points_to.startswith("#"):
            return use.group()
        pointers.append(Pointer(unquote(points_to), bool(use["note"])))
        return f"{use.group()}⟦{len(pointers) - 1}⟧"

    return _USE.sub(mark, text).encode(), pointers


def _in_word(data: bytes) -> tuple[bytes, list[Pointer]]:
    document = open_word(data)
    if document is None:
        return data, []
    notes = _notes(document)
    pointers: list[Pointer] = []
    tags = [qn(f"w:{tag}") for tag in ("footnoteReference", "endnoteReference", "hyperlink")]
    for element in list(document.element.body.iter(*tags)):
        if element.tag != qn("w:hyperlink"):
            points_to = notes.get((element.tag.removesuffix("Reference"), element.get(qn("w:id"))))
        else:
            link = document.part.rels.get(element.get(qn("r:id")))
            points_to = link and unquote(link.target_ref)
        if points_to:
            pointers.append(Pointer(points_to, element.tag != qn("w:hyperlink")))
            run: Any = OxmlElement("w:r")
            run.text = f"⟦{len(pointers) - 1}⟧"
            (element.getparent() if pointers[-1].is_note else element).addnext(run)
    marked = io.BytesIO()
    document.save(marked)
    return marked.getvalue(), pointers


def open_word(data: bytes) -> Any:
    """None if it is not really a Word file, or of a kind that python-docx cannot edit."""
    try:
        return docx.Document(io.BytesIO(data))
    except (BadZipFile, KeyError, ValueError, SyntaxError, PackageNotFoundError):
        return None


def _notes(document: Any) -> dict[tuple[str, str], str]:
    parts = [
        relation.target_part
        for relation in document.part.rels.values()
        if relation.reltype.endswith(("/footnotes", "/endnotes")) and not relation.is_external
    ]
    return {
        (note.tag, note.get(qn("w:id"), "")): "".join(t.text or "" for t in note.iter(qn("w:t")))
        for part in parts
        for note in parse_xml(part.blob)
    }
