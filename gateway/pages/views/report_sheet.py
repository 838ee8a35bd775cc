"""A report set out for the screen, where every sentence stays a thing that can be pointed at."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from factdesk.contracts.errors import NotFound
from factdesk.contracts.report import (
    Report,
    ReportBlock,
    ReportCitation,
    ReportConflict,
    ReportSentence,
)
from factdesk.contracts.tables import cells_of
from factdesk.gateway.exports.manuscript import how_it_stands
from factdesk.gateway.exports.quotations import common_words, led_into, set_out
from factdesk.gateway.exports.references import listed_sources, named_sources
from factdesk.gateway.exports.wording import Wording, unwrap
from factdesk.gateway.pages.filters import LANGUAGE_TAGS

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


class Sheet:
    def __init__(self, report: Report, *, checking: bool = False) -> None:
        """While `checking`, a claim that has no verdict is about to get one."""
        self.report, self._checking = report, checking
        self.say = Wording(report.language)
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
            )
        for conflict in self.report.conflicts:
            for side in self.sides(conflict):
                if side.key == key:
                    return side
        raise NotFound(f"this version has no sentence {key!r}")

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

    def items(self, block: ReportBlock) -> list[Line]:
        in_cells = {id_ for row in block.rows for id_ in row}
        return [self.line(id_) for id_ in block.sentence_ids if id_ not in in_cells]

    def prose(self, block: ReportBlock) -> Iterator[Line]:
        """A run of sentences from one source names it once."""
        named = ""
        for line in self.items(block):
            sentence = self.sentences[line.key]
            lead = unwrap(sentence.attribution)
            yield self._led(line, lead) if lead and lead != named else line
            named = named if sentence.derived else lead

    def rows(self, block: ReportBlock) -> list[list[Line | None]]:
        """A cell is a whole sentence, of which the table shows the value."""
        texts = {id_: self.sentences[id_].text for row in block.rows for id_ in row if id_}
        values = {cell.sentence_id: cell.value for cell in cells_of(block.rows, texts)}
        width = max(map(len, block.rows))
        return [
            [
                replace(self.line(id_), text=values.get(id_, texts[id_]), quoted=False)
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
        counted["claims"] = len(claims)
        return counted

    def _led(self, line: Line, lead: str) -> Line:
        if lead[-1] in ",:，：":
            return replace(line, lead=lead + self.say("space"))
        if line.quoted:
            return replace(line, lead=lead + self.say("colon"))
        text = led_into(line.text, self._common_words)
        return replace(line, lead=lead + self.say("comma"), text=text)

    def _doubt(self, sentence: ReportSentence) -> str:
        if sentence.verdict in (None, "supported"):
            return ""
        awaited = self._checking and sentence.verdict == "unknown" and not sentence.verdict_reason
        return "checking" if awaited else str(sentence.verdict)

    def _numbers(self, citations: Sequence[ReportCitation]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self.numbers[citation.source_id] for citation in citations))
