"""LaTeX source, read and never run. Nothing that it includes is opened."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from factdesk.agents.readers.cells import EMPTY, Cell
from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.limits import check_cells, check_characters, check_nesting
from factdesk.agents.readers.marks import Mark, MarkedText, Marks, as_exponent
from factdesk.agents.readers.pieces import TITLE, Extract, Piece, clean, visible
from factdesk.agents.readers.tables import table_pieces
from factdesk.agents.readers.wrapping import join_lines
from factdesk.contracts.documents import About, BlockKind
from factdesk.contracts.failures import Failure, failure

_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_MARKS = {
    **dict.fromkeys(("sout", "st", "xout", "cancel", "deleted"), Mark.STRUCK),
    "phantom": Mark.HIDDEN,
    "textsuperscript": Mark.RAISED,
    "textsubscript": Mark.LOWERED,
}
# The arguments of each command: * a star, [ an optional one, { a required one.
_UNSHOWN = {
    **dict.fromkeys(("cite", "citep", "parencite", "autocite"), "*[[{"),
    **dict.fromkeys(("label", "index", "thanks", "vspace", "hspace", "color", "cline"), "*[{"),
    **dict.fromkeys(("bibliography", "bibliographystyle", "usepackage", "rowcolor"), "[{"),
    **dict.fromkeys(("setlength", "setcounter", "rule"), "[{{"),
    **dict.fromkeys(("maketitle", "tableofcontents", "addlinespace"), ""),
}
_ARGUMENTS = {
    **_UNSHOWN,
    **dict.fromkeys((*_LEVELS, "title", "author", "date", "caption", "footnote"), "*[{"),
    **dict.fromkeys((*_MARKS, "input", "include", "includegraphics", "bibitem"), "[{"),
    **dict.fromkeys(("ref", "eqref", "autoref", "cref", "Cref", "citet", "url"), "*{"),
    **dict.fromkeys(("textcolor", "href", "colorbox"), "[{{"),
    **dict.fromkeys(("frac", "dfrac", "tfrac", "nicefrac", "sfrac"), "{{"),
    **dict.fromkeys(("newcommand", "renewcommand", "providecommand"), "*{[[{"),
    **dict.fromkeys(("multicolumn", "resizebox"), "{{{"),
    "multirow": "[{{[{",
}
_TABLES = {"tabular": "[{", "longtable": "[{", "tabularx": "{[{", "tabular*": "{[{"}
_VERBATIM = re.compile(
    r"(?<!%)\\begin\{(verbatim\*?|Verbatim|lstlisting|minted)\}(?:\[[^\]\n]*\])?(?:\{\w+\})?"
    r"(.*?)\\end\{\1\}",
    re.DOTALL,
)
_NEVER_SET = re.compile(
    r"\\iffalse\b.*?\\(?:fi|else)\b|\\begin\{comment\}.*?\\end\{comment\}", re.S
)
_RULE = re.compile(r"\\cmidrule(?:\[[^\]]*\])?(?:\(\w*\))?\{[^}]*\}")
_SCRIPT = re.compile(r"([\^_])(.?)", re.DOTALL)


def _context() -> Any:
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category(
        "factdesk",
        macros=[macrospec.MacroSpec(name, arguments) for name, arguments in _ARGUMENTS.items()],
        environments=[
            macrospec.EnvironmentSpec(name, arguments)
            for name, arguments in {**_TABLES, "thebibliography": "{", "minipage": "[{"}.items()
        ],
        prepend=True,
    )
    return context


def extract(data: bytes) -> Extract:
    source = visible(decode(data)).replace("\r\n", "\n").replace("\r", "\n")
    check_characters(len(source))
    reader = _Reader()

    def set_aside(found: re.Match[str]) -> str:
        reader.code.append(found[2])
        return f"\\begin{{factdeskcode}}{len(reader.code) - 1}\\end{{factdeskcode}}"

    source = _RULE.sub("", _NEVER_SET.sub("", _VERBATIM.sub(set_aside, source)))
    nodes = latexwalker.LatexWalker(source, latex_context=_context()).get_latex_nodes()[0]
    body = [n for n in nodes if getattr(n, "environmentname", "") == "document"]
    if body:
        reader.pieces_of(nodes[: nodes.index(body[0])], 0)  # the preamble only defines things
    pieces = reader.pieces_of(body or nodes, 0)
    said = reader.said
    authors = tuple(
        filter(None, (clean(a.split("\n")[0]) for a in said.get("author", "").split("\t")))
    )
    declared = About(
        clean(said.get("title", "")), authors=authors, date=clean(said.get("date", ""))
    )
    pieces.insert(0, Piece(declared.title, "heading", TITLE))
    return Extract(pieces, declared, reader.skipped + reader.marks.skipped())


@dataclass(slots=True)
class _Flow:
    pieces: list[Piece] = field(default_factory=list)
    runs: list[MarkedText] = field(default_factory=list)
    notes: list[Piece] = field(default_factory=list)
    kind: BlockKind = "paragraph"


class _Reader:
    def __init__(self) -> None:
        self.marks = Marks()
        self.skipped: list[Failure] = []
        self.code: list[str] = []
        self.said: dict[str, str] = {}
        self._defined: dict[str, list[Any]] = {}
        self._expansions = 0
        self._symbols = latex2text.LatexNodes2Text()

    def pieces_of(self, nodes: Sequence[Any], depth: int) -> list[Piece]:
        flow = _Flow()
        self._walk(nodes, flow, Mark.NONE, depth)
        self._end(flow)
        return flow.pieces

    def _text(self, nodes: Sequence[Any], depth: int) -> str:
        return " ".join(piece.text for piece in self.pieces_of(nodes, depth + 1))

    def _end(self, flow: _Flow) -> None:
        text = join_lines([clean(line) for line in self.marks.shown(flow.runs).split("\n")])
        if text:
            flow.pieces.append(Piece(text, flow.kind))
            flow.kind = "paragraph"
        flow.pieces += flow.notes
        flow.runs, flow.notes = [], []

    def _walk(self, nodes: Sequence[Any], flow: _Flow, mark: Mark, depth: int) -> None:
        check_nesting(depth)
        script = Mark.NONE  # after a "^" whose operand is the next node
        for node in filter(None, nodes):
            own, script = mark | script, Mark.NONE
            if node.isNodeType(latexwalker.LatexCharsNode):
                script = self._characters(node, flow, mark)
            elif node.isNodeType(latexwalker.LatexMacroNode):
                self._command(node, flow, own, depth + 1)
            elif node.isNodeType(latexwalker.LatexEnvironmentNode):
                self._environment(node, flow, own, depth + 1)
            elif node.isNodeType(latexwalker.LatexSpecialsNode):
                flow.runs.append((self._symbols.node_to_text(node), own))
            elif not node.isNodeType(latexwalker.LatexCommentNode):
                self._walk(node.nodelist, flow, own, depth + 1)
            elif "\n\n" in node.comment_post_space:
                self._end(flow)

    def _characters(self, node: Any, flow: _Flow, mark: Mark) -> Mark:
        if not node.parsing_state.in_math_mode:
            first, *others = re.split(r"\n[ \t]*\n", node.chars)
            flow.runs.append((first, mark))
            for text in others:
                self._end(flow)
                flow.runs.append((text, mark))
            return Mark.NONE
        first, *rest = _SCRIPT.split(node.chars)
        flow.runs.append((first, mark))
        for sign, operand, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            script = Mark.RAISED if sign == "^" else Mark.LOWERED
            if not operand:
                return script
            flow.runs += [(operand, mark | script), (after, mark)]
        return Mark.NONE

    def _command(self, node: Any, flow: _Flow, mark: Mark, depth: int) -> None:
        name = node.macroname
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        last = arguments[-1:]
        if name in _UNSHOWN:
            if "cite" in name and flow.runs:
                flow.runs[-1] = flow.runs[-1][0].rstrip(), flow.runs[-1][1]
        elif name in self._defined:
            self._expansions += 1
            check_cells(self._expansions * 10)  # definitions that use one another can multiply
            self._walk(self._defined[name], flow, mark, depth)
            flow.runs.append((node.macro_post_space, mark))
        elif name.endswith("command"):
            defined = re.search(r"\\(\w+)", arguments[1].latex_verbatim())
            if defined and arguments[2] is None:  # one with parameters leaves its arguments as text
                self._defined[defined[1]] = last
        elif name in _LEVELS:
            self._end(flow)
            flow.pieces.append(Piece(self._text(last, depth), "heading", _LEVELS.index(name) + 1))
        elif name == "author":
            names = re.split(r"\\and\b", last[0].latex_verbatim()[1:-1], flags=re.IGNORECASE)
            lines = (re.split(r"\\\\|\\thanks|\$", each)[0] for each in names)
            self.said[name] = "\t".join(map(self._symbols.latex_to_text, map(str.strip, lines)))
        elif name in ("title", "date"):
            self.said[name] = self._text(last, depth)
        elif name in ("item", "bibitem", "caption", "par"):
            self._end(flow)
            flow.kind = {"item": "list_item", "bibitem": "bibliography"}.get(name, "paragraph")  # type: ignore[assignment]
            if name != "bibitem":
                self._walk(last, flow, mark, depth)
                flow.runs.append((" ", mark))
        elif name == "footnote":
            flow.notes.append(Piece(self._text(last, depth), "footnote"))
        elif name in ("input", "include"):
            self.skipped.append(
                failure("file.part.included_file", name=clean(self._text(last, depth)))
            )
        elif name == "includegraphics":
            self.marks.left_out["pictures"] += 1
        else:
            self._inline(node, arguments, flow, mark, depth)

    def _inline(self, node: Any, arguments: list[Any], flow: _Flow, mark: Mark, depth: int) -> None:
        name = node.macroname
        if name.endswith("frac") and len(arguments) == 2:
            parts = (self._text([each], depth) for each in arguments)
            fraction = "/".join(part if part.isalnum() else f"({part})" for part in parts)
            after_figure = any(text[-1:].isdigit() for text, _ in flow.runs[-1:])
            flow.runs.append((f" {fraction}" if after_figure else fraction, mark))
        elif name == "sqrt" and len(arguments) == 2:
            degree, base = (self._text([each], depth) for each in arguments)
            root = f"{as_exponent(degree)}√" if degree else "√"
            flow.runs.append((root + (base if base.isalnum() else f"({base})"), mark))
        elif (name.endswith("ref") and name != "href") or name == "citet":
            flow.runs.append((f"[{self._text(arguments[-1:], depth)}]", mark))
        elif name in _ARGUMENTS or (
            arguments and name.startswith(("text", "emph", "under", "mbox"))
        ):
            self._walk(arguments[-1:], flow, mark | _MARKS.get(name, Mark.NONE), depth)
        elif name != "today":
            space = node.macro_post_space if node.parsing_state.in_math_mode else ""
            flow.runs.append((self._symbols.node_to_text(node) + space, mark))

    def _environment(self, node: Any, flow: _Flow, mark: Mark, depth: int) -> None:
        name = node.environmentname
        self._end(flow)
        if name == "factdeskcode":
            flow.pieces.append(Piece(self.code[int(node.nodelist[0].chars)], "code"))
        elif name in _TABLES:
            flow.pieces += table_pieces(self._rows(node.nodelist, depth))
        elif name in ("tikzpicture", "picture"):
            self.marks.left_out["pictures"] += 1
        else:
            if name == "abstract":
                flow.pieces.append(Piece("Abstract", "heading", _LEVELS.index("section") + 1))
            start = len(flow.pieces)
            self._walk(node.nodelist, flow, mark, depth)
            self._end(flow)
            if name.startswith("table"):
                _give_caption(flow.pieces[start:], self._caption(node.nodelist, depth))

    def _caption(self, nodes: Sequence[Any], depth: int) -> str:
        captions = [n for n in nodes if getattr(n, "macroname", "") == "caption"]
        return self._text(captions[:1], depth)

    def _rows(self, nodes: Sequence[Any], depth: int) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        above: dict[int, tuple[Cell, int]] = {}  # by column: a tall cell, and the row below it
        for line in _split(nodes, "macroname", "\\"):
            row: list[Cell] = []
            for content in _split(line, "specials_chars", "&"):
                cell = Cell.holding(self.pieces_of(content, depth))
                if (down := _span(content, "multirow", 1)) > 1:
                    above[len(row)] = cell, len(rows) + down
                tall, end = above.get(len(row), (EMPTY, 0))
                row += [tall if len(rows) < end and not cell.text else cell] * _span(
                    content, "multicolumn", 0
                )
            rows.append(row)
        return rows


def _give_caption(pieces: list[Piece], caption: str) -> None:
    for piece in pieces:
        if piece.cells:
            piece.cells.table.caption = caption.split(". ")[0][:200]


def _split(nodes: Sequence[Any], attribute: str, value: str) -> Iterator[list[Any]]:
    part: list[Any] = []
    for node in nodes:
        if getattr(node, attribute, None) == value:
            yield part
            part = []
        else:
            part.append(node)
    yield part


def _span(nodes: Sequence[Any], command: str, argument: int) -> int:
    for node in nodes:
        if getattr(node, "macroname", "") == command:
            count = node.nodeargd.argnlist[argument].latex_verbatim().strip("{} ")
            return min(int(count), 100) if count.isdecimal() else 1
    return 1
