"""A Word copy of a draft with a comment on each doubtful sentence."""

import copy
import io
import re
from typing import Any

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.run import Run

from factdesk.gateway.audit.draft import Audit
from factdesk.gateway.audit.marks import open_word
from factdesk.gateway.audit.summary import grounds, label, printable

_PIECE = re.compile(r"[^,，;；:：.。()（）]+")
_REACH = 300  # letters between the pieces of one sentence: a citation, or other cells of its row


def word_copy(audit: Audit, data: bytes) -> bytes:
    """`data` is the audited file. A Word original keeps its formatting and its own comments."""
    document = open_word(data) if audit.name.lower().endswith(".docx") else None
    if document is None:
        document = docx.Document()
        for paragraph in filter(None, printable(audit.text).split("\n")):
            document.add_paragraph(paragraph)
    body = _Body(document)
    for sentence in audit.sentences:
        runs, exact = body.find(sentence.text, cut=sentence.needs_a_look)
        if sentence.needs_a_look:
            why, *quotes = grounds(audit, sentence)
            lines = [f"[{label(audit, sentence)}] {why}", *quotes]
            about = [] if exact else [f"“{printable(sentence.text)}”"]
            document.add_comment(runs, "\n".join(about + lines), author="factdesk", initials="fd")
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


class _Body:
    """The document's letters in order, since the reader's text differs in marks and spacing."""

    def __init__(self, document: Any) -> None:
        self._document = document
        if not any(_letters(t.text or "") for t in document.element.body.iter(qn("w:t"))):
            document.add_paragraph("factdesk")  # a comment needs words to stand on
        texts = [text for text in document.element.body.iter(qn("w:t")) if text.text]
        self._places = [(t, at) for t in texts for at, c in enumerate(t.text) if c.isalnum()]
        self._letters = "".join(text.text[at] for text, at in self._places)
        self._cursor = 0

    def find(self, sentence: str, *, cut: bool) -> tuple[list[Run], bool]:
        """Its first and last run, and whether it was found whole. A footnote's is not."""
        whole = self._search(_letters(sentence))
        start, end = (
            whole or self._by_pieces(sentence) or (max(self._cursor - 1, 0), self._cursor or 1)
        )
        self._cursor = end
        if not cut:
            return [], bool(whole)
        self._cut_before(start)
        self._cut_before(end)
        edges = (self._places[at][0].getparent() for at in (start, end - 1))
        return [Run(run, self._document) for run in edges], bool(whole)

    def _search(self, letters: str) -> tuple[int, int] | None:
        at = self._letters.find(letters, self._cursor)
        at = at if at >= 0 else self._letters.find(letters)
        return (at, at + len(letters)) if letters and at >= 0 else None

    def _by_pieces(self, sentence: str) -> tuple[int, int] | None:
        """A table row is read with its column heads, and a list item with its number."""
        start, end = None, self._cursor
        for piece in filter(None, map(_letters, _PIECE.findall(sentence))):
            at = self._letters.find(piece, end, end + len(piece) + _REACH)
            if at >= 0:
                start, end = at if start is None else start, at + len(piece)
        return None if start is None else (start, end)

    def _cut_before(self, letter: int) -> None:
        """Splits a run in two that look the same, so that this letter opens the second."""
        if letter >= len(self._places):
            return
        text, offset = self._places[letter]
        run = text.getparent()
        if not offset and text is run.find(qn("w:t")):
            return
        second: Any = OxmlElement("w:r")
        rest: Any = OxmlElement("w:t")
        rest.text, text.text = text.text[offset:], text.text[:offset]
        for each in (text, rest):
            each.set(qn("xml:space"), "preserve")
        second.extend([*map(copy.deepcopy, run.findall(qn("w:rPr"))), rest, *text.itersiblings()])
        run.addnext(second)
        while letter < len(self._places) and self._places[letter][0] is text:
            self._places[letter] = (rest, self._places[letter][1] - offset)
            letter += 1
