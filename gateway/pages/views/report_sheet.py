"""A report set out for the screen, where every sentence stays a thing that can be pointed at."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from factdesk.contracts.errors import NotFound
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import (
    Report,
    ReportBlock,
    ReportCitation,
    ReportConflict,
    ReportSection,
    ReportSentence,
)
from factdesk.contracts.tables import cells_of
from factdesk.contracts.values import Language
from factdesk.gateway.exports.manuscript import how_it_stands
from factdesk.gateway.pages.filters import LANGUAGE_TAGS
from factdesk.gateway.render.changes import Edition, heads_of, row_of
from factdesk.gateway.render.flow import Flow, Piece, flow_of
from factdesk.gateway.render.grid import Cell, grid_of
from factdesk.gateway.render.marks import emphasised
from factdesk.gateway.render.needs import gaps_told
from factdesk.gateway.render.quotations import common_words, led_into, set_out
from factdesk.gateway.render.references import listed_sources, named_sources
from factdesk.gateway.render.text import unwrap

_BASIS_OF = {"open": "disputed", "current": None}


@dataclass(frozen=True)
class Line:
    """A sentence, or a side of a disagreement."""

    key: str
    text: str
    citations: tuple[ReportCitation, ...]
    numbers: tuple[int, ...]  # of its sources, in the list of references
    quoted: bool
    basis: str | None
    sentence: ReportSentence | None = None
    doubt: str = ""  # a verdict other than `supported`, or "checking"
    lead: str = ""  # its attribution, as it runs into the text
    pieces: Sequence[tuple[str, bool]] = ()  # of `text`, if some of its words are marked
    mark: str = "strong"  # the element that marks them


class Sheet:
    def __init__(self, report: Report, *, checking: bool = False) -> None:
        """While `checking`, a claim that has no verdict is about to get one."""
        self.report, self._checking = report, checking
        self.say = Phrases("report", report.language)
        self.language_tag = LANGUAGE_TAGS[report.language]
        self.sentences = {sentence.id: sentence for sentence in report.sentences()}
        self.sources = {source.id: source for source in report.sources}
        self.references = listed_sources(report)
        numbers = {source.id: number for number, source in enumerate(self.references, 1)}
        self.numbers = {id_: numbers[named.id] for id_, named in named_sources(report).items()}
        self._common_words = common_words(report)

    def line(self, key: str) -> Line:
        if sentence := self.sentences.get(key):
            return Line(
                key,
                set_out(sentence),
                sentence.citations,
                self._numbers(sentence.citations),
                sentence.quoted,
                sentence.basis,
                sentence,
                self._doubt(sentence),
                pieces=emphasised(set_out(sentence), sentence),
                mark="strong" if sentence.answer else "b",
            )
        for conflict in self.report.conflicts:
            for side in self.sides(conflict):
                if side.key == key:
                    return side
        raise NotFound(f"this revision has no sentence {key!r}")

    def sides(self, conflict: ReportConflict) -> Iterator[Line]:
        for number, side in enumerate(conflict.sides, 1):
            yield Line(
                f"{conflict.id}.{number}",
                set_out(side),
                side.citations,
                self._numbers(side.citations),
                side.quoted,
                _BASIS_OF.get(side.state, side.state),
            )

    def how_it_stands(self, conflict: ReportConflict) -> str:
        return how_it_stands(conflict, self.say)

    def flow(self, section: ReportSection) -> tuple[Flow, list[tuple[str, Piece]]]:
        """With the name of each piece's type, for the template."""
        flow = flow_of(section, self.say)
        return flow, [(type(piece).__name__, piece) for piece in flow.pieces]

    def items(self, block: ReportBlock, flow: Flow) -> list[Line]:
        in_cells = {id_ for row in block.rows for id_ in row}
        lines = (self.line(id_) for id_ in block.sentence_ids if id_ not in in_cells)
        return [
            self._led(line, run.setting) if (run := flow.in_run.get(line.key)) else line
            for line in lines
        ]

    def prose(self, block: ReportBlock, flow: Flow) -> Iterator[Line]:
        """A run of sentences from one source names it once."""
        named = ""
        for line in self.items(block, flow):
            sentence = self.sentences[line.key]
            lead = "" if line.key in flow.in_run else unwrap(sentence.attribution)
            yield self._led(line, lead) if lead != named else line
            named = named if sentence.derived else lead

    def change_heads(self) -> tuple[str, str, str]:
        return heads_of(list(self.sentences.values()), self.sources, self.say)

    def change(self, sentence: ReportSentence) -> tuple[str, list[tuple[str, Line] | None]]:
        """Its kind, and the old and the new side with their places. Either opens its evidence."""
        row, line = row_of(sentence, self.say), replace(self.line(sentence.id), quoted=False)

        def side(edition: Edition | None, mark: str) -> tuple[str, Line] | None:
            if edition is None:
                return None
            numbers = self._numbers(edition.citations)
            return edition.place, replace(line, pieces=edition.pieces, mark=mark, numbers=numbers)

        return row.kind, [side(row.old, "del"), side(row.new, "ins")]

    def grid(self, block: ReportBlock) -> tuple[list[list[tuple[Line, str] | None]], str]:
        """Each cell with its aside, and the note under the table."""
        grid = grid_of(block, self.sentences, self.say)

        def shown(cell: Cell | None) -> tuple[Line, str] | None:
            if cell is None:
                return None
            line = replace(self.line(cell.sentence.id), text=cell.value, quoted=False, pieces=())
            return line, cell.aside

        return [list(map(shown, row)) for row in grid.rows], grid.note

    def related(self) -> Iterator[Line]:
        for number, passage in enumerate(self.report.related, 1):
            cited, text = passage.citations, set_out(passage)
            yield Line(f"related.{number}", text, cited, self._numbers(cited), passage.quoted, None)

    @property
    def gaps(self) -> int:
        return sum(need.state == "gap" for need in self.report.needs)

    @property
    def spreadsheets(self) -> list[str]:
        """The further formats that the export menu offers."""
        return ["xlsx", "csv"] if any(need.row for need in self.report.needs) else []

    def gaps_told(self, language: Language) -> str:
        return gaps_told(self.report, Phrases("report", language))

    def rows(self, block: ReportBlock) -> list[list[Line | None]]:
        """A cell is a whole sentence, of which the table shows the value."""
        texts = {id_: self.sentences[id_].text for row in block.rows for id_ in row if id_}
        values = {cell.sentence_id: cell.value for cell in cells_of(block.rows, texts)}
        width = max(map(len, block.rows))
        return [
            [
                replace(self.line(id_), text=values.get(id_, texts[id_]), quoted=False, pieces=())
                if id_
                else None
                for id_ in (*row, *[""] * (width - len(row)))
            ]
            for row in block.rows
        ]

    def tally(self) -> Counter[str]:
        """The claims, by verdict and by basis."""
        claims = [s for s in self.sentences.values() if s.kind == "claim"]
        counted = Counter(self._doubt(claim) or "supported" for claim in claims)
        counted.update(claim.basis for claim in claims if claim.basis)
        counted.update(claim.verdict_basis for claim in claims if claim.verdict_basis)
        counted["claims"] = len(claims)
        return counted

    def _led(self, line: Line, lead: str) -> Line:
        if not lead:
            return line
        if lead[-1] in ",:，：":
            return replace(line, lead=lead + self.say("space"))
        if line.quoted or len(line.pieces) > 1:
            return replace(line, lead=lead + self.say("colon"))
        text = led_into(line.text, self._common_words)
        return replace(line, lead=lead + self.say("comma"), text=text, pieces=())

    def _doubt(self, sentence: ReportSentence) -> str:
        if sentence.verdict in (None, "supported"):
            return ""
        awaited = self._checking and sentence.verdict == "unknown" and not sentence.verdict_reason
        return "checking" if awaited else str(sentence.verdict)

    def _numbers(self, citations: Sequence[ReportCitation]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self.numbers[citation.source_id] for citation in citations))
