"""reStructuredText, Sphinx's too. Nothing that it includes or links to is opened."""

import re
import textwrap
from collections.abc import Iterator

from docutils import nodes
from docutils.core import publish_doctree

from factdesk.agents.readers.cells import Cell, spread
from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.limits import check_characters, check_nesting
from factdesk.agents.readers.marks import Mark, MarkedText, Marks
from factdesk.agents.readers.pieces import TITLE, Extract, Piece, clean, visible
from factdesk.agents.readers.tables import form_field, table_pieces
from factdesk.agents.readers.wrapping import join_lines
from factdesk.contracts.failures import Failure, failure

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "syntax_highlight": "none",
    "docinfo_xform": False,
    "sectsubtitle_xform": False,
    "line_length_limit": 10**7,
}
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?)::(.*)\n?((?:[ \t]+:[\w-]+:.*\n?)*)((?s:.*))")
_ROLE = re.compile(r":[\w:.-]+:`[~!]?(.*?)(?: ?<[^<>]*>)?`", re.DOTALL)
_MARKS = {"superscript": Mark.RAISED, "subscript": Mark.LOWERED}
_UNSHOWN = (nodes.comment, nodes.substitution_definition, nodes.target, nodes.label, nodes.raw)


def extract(data: bytes) -> Extract:
    text = visible(decode(data))
    check_characters(len(text))
    reader = _Reader()
    pieces = list(reader.parse(text, 0))
    return Extract(pieces, skipped=reader.skipped + reader.marks.skipped())


class _Reader:
    def __init__(self) -> None:
        self.marks = Marks()
        self.skipped: list[Failure] = []

    def parse(self, text: str, depth: int) -> Iterator[Piece]:
        return self._within(publish_doctree(text, settings_overrides=_SETTINGS), depth)

    def _within(self, parent: nodes.Element, depth: int) -> Iterator[Piece]:
        check_nesting(depth)
        for node in parent.children:
            if isinstance(node, nodes.Element) and not isinstance(node, _UNSHOWN):
                yield from self._block(node, depth + 1)

    def _block(self, node: nodes.Element, depth: int) -> Iterator[Piece]:
        if isinstance(node, nodes.system_message):
            for source in node.findall(nodes.literal_block):
                yield from self._unknown(source.astext(), depth)
        elif isinstance(node, nodes.literal_block | nodes.doctest_block | nodes.math_block):
            parts = (
                each
                for each in node.children
                if "ln" not in getattr(each, "attributes", {}).get("classes", ())
            )
            yield Piece("".join(part.astext() for part in parts), "code")
        elif isinstance(node, nodes.title | nodes.subtitle):
            yield Piece(
                self._text(node),
                "heading",
                TITLE if depth == 1 and node.tagname == "title" else depth,
            )
        elif isinstance(node, nodes.TextElement):
            yield Piece(self._text(node))
        elif isinstance(node, nodes.table):
            yield from self._table(node, depth)
        elif isinstance(node, nodes.field):
            label, *value = self._within(node, depth)
            yield from form_field(label.text, value)
        elif isinstance(node, nodes.image):
            self.marks.left_out["pictures"] += 1
        else:
            yield from self._container(node, depth)

    def _container(self, node: nodes.Element, depth: int) -> list[Piece]:
        pieces = list(self._within(node, depth))
        if isinstance(node, nodes.list_item) and pieces and pieces[0].kind == "paragraph":
            pieces[0].kind = "list_item"
            if isinstance(node.parent, nodes.enumerated_list):
                number = node.parent.get("start", 1) + node.parent.index(node)
                pieces[0].text = f"{number}. {pieces[0].text}"
        for piece in pieces:
            if isinstance(node, nodes.footnote):
                piece.kind = "footnote"
            elif isinstance(node, nodes.citation):
                piece.kind = "bibliography"
            elif "contents" in node["classes"]:
                piece.kind = "contents"
        return pieces

    def _unknown(self, source: str, depth: int) -> Iterator[Piece]:
        """What docutils could not parse: mostly a directive of Sphinx's, whose body is text."""
        found = _DIRECTIVE.match(source)
        if not found:
            yield from map(Piece, source.splitlines())
            return
        name, argument, body = found[1], found[2].strip(), textwrap.dedent(found[4])
        if "include" in name or name.startswith("auto") or ":file:" in found[3]:
            self.skipped.append(failure("file.part.included_file", name=clean(argument)))
        elif "code" in name or name in ("doctest", "ipython", "math", "testoutput"):
            yield Piece(body, "code")
        elif name not in ("toctree", "index", "raw", "highlight", "currentmodule", "module"):
            yield Piece(f"{name}: {argument}" if argument else "")
            yield from self.parse(body, depth)

    def _table(self, table: nodes.table, depth: int) -> list[Piece]:
        group = next(table.findall(nodes.tgroup))
        rows = [
            [
                (
                    Cell.holding(list(self._within(entry, depth)), is_head=part.tagname == "thead"),
                    entry.get("morecols", 0) + 1,
                    entry.get("morerows", 0) + 1,
                )
                for entry in row.children
                if isinstance(entry, nodes.entry)
            ]
            for part in group.children
            if isinstance(part, nodes.thead | nodes.tbody)
            for row in part.children
        ]
        titles = (self._text(each) for each in table.children if isinstance(each, nodes.title))
        return table_pieces(spread(rows), " ".join(titles))

    def _text(self, node: nodes.Element) -> str:
        return join_lines(self.marks.shown(_runs(node, Mark.NONE)).split("\n"))


def _runs(node: nodes.Node, mark: Mark) -> Iterator[MarkedText]:
    if not isinstance(node, nodes.Element):
        yield node.astext(), mark
    elif isinstance(node, nodes.problematic):  # a role of Sphinx's, such as :func:`open`
        text = node.astext()
        is_struck = text.startswith((":strike:", ":del:"))
        yield _ROLE.sub(r"\1", text), mark | (Mark.STRUCK if is_struck else Mark.NONE)
    elif not isinstance(node, nodes.footnote_reference | nodes.image):
        if {"strike", "del"} & set(node["classes"]):
            mark |= Mark.STRUCK
        for child in node.children:
            yield from _runs(child, mark | _MARKS.get(node.tagname, Mark.NONE))
