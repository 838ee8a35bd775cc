"""How one sentence is set: whose words it is, which of them stand out, its mark and its flag."""

import re
from collections.abc import Iterable
from dataclasses import replace

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import (
    Report,
    ReportCitation,
    ReportConflict,
    ReportPassage,
    ReportSentence,
    ReportSide,
)
from factdesk.gateway.render.elements import Mark, Statement, Style, Text
from factdesk.gateway.render.marks import emphasised
from factdesk.gateway.render.quotations import common_words, in_paragraphs, led_into, set_out
from factdesk.gateway.render.references import named_sources, notes_of, short_title
from factdesk.gateway.render.text import because, unwrap

# A reader is warned of these in the text. Any other standing is told in the note.
WARNINGS = ("disputed", "superseded", "chosen")
_IN_NOTES = ("confirmed", "single_source")
_BASIS_OF_SIDE = {"open": "disputed", "current": None}
_INLINE_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


class Statements:
    def __init__(self, report: Report, *, checking: bool = False) -> None:
        """While `checking`, a claim that has no verdict is about to get one."""
        self.say = Phrases("report", report.language)
        self.sentences = {sentence.id: sentence for sentence in report.sentences()}
        self.sources = named_sources(report)
        self._checking = checking
        self._common_words = common_words(report)

    def sentence(self, sentence: ReportSentence, lead: str = "") -> Statement:
        """`lead` is what is still to be said of its source."""
        say, text = self.say, set_out(sentence)
        if lead and lead[-1] in ",:，：":
            lead += say("space")
        elif lead and (sentence.quoted or sentence.answer):
            lead += say("colon")
        elif lead:
            lead, text = lead + say("comma"), led_into(text, self._common_words)
        doubt = self.doubt(sentence)
        # "Confirmed" beside "contradicted by its source" would tell the reader nothing.
        basis = sentence.basis if not doubt or sentence.basis == "superseded" else None
        # With one source in all, the limitations say so once.
        is_told = basis in _IN_NOTES and len(self.sources) > 1
        remark = say(f"note_{basis}") if is_told else ""
        return replace(
            self._cited(sentence.id, sentence, remark),
            words=_words(in_paragraphs(text) if sentence.quoted else text, sentence),
            basis=sentence.basis,
            sentence=sentence,
            doubt=doubt,
            lead=lead,
            label=self.label(basis),
            flag=flag_of(sentence, say),
        )

    def excerpt(self, sentence: ReportSentence, *words: Text) -> Statement:
        """In a table, whose heads say the rest."""
        return replace(self.sentence(sentence), words=words, opening="", closing="", label="")

    def sides(self, conflict: ReportConflict) -> list[Statement]:
        return [
            replace(
                self._cited(f"{conflict.id}.{number}", side),
                basis=_BASIS_OF_SIDE.get(side.state, side.state),
            )
            for number, side in enumerate(conflict.sides, 1)
        ]

    def related(self, passage: ReportPassage) -> Statement:
        lead = self.speakers(passage.citations) + self.say("colon")
        return replace(self._cited("", passage), lead=lead)

    def mark(self, citations: Iterable[ReportCitation], remark: str = "") -> Mark:
        return Mark(notes_of(citations, self.sources, self.say), remark)

    def label(self, basis: str | None) -> str:
        return self.say("aside", text=self.say(f"basis_{basis}")) if basis in WARNINGS else ""

    def speakers(self, citations: Iterable[ReportCitation]) -> str:
        say = self.say
        names = (
            say.join("comma", [short_title(self.sources[c.source_id], say), c.locator.article])
            for c in citations
        )
        return say.join("semicolon", dict.fromkeys(names))

    def _cited(
        self, key: str, item: ReportSentence | ReportSide | ReportPassage, remark: str = ""
    ) -> Statement:
        return Statement(
            key,
            (Text(set_out(item), "quoted" if item.quoted else "plain"),),
            item.citations,
            item.quoted,
            opening="“" * item.quoted,
            closing="”" * item.quoted,
            mark=self.mark(item.citations, remark) if item.citations else None,
        )

    def doubt(self, sentence: ReportSentence) -> str:
        if sentence.verdict in (None, "supported"):
            return ""
        awaited = self._checking and sentence.verdict == "unknown" and not sentence.verdict_reason
        return "checking" if awaited else str(sentence.verdict)


def flag_of(sentence: ReportSentence, say: Phrases) -> str:
    """Empty unless the check left a doubt."""
    if sentence.verdict in (None, "supported"):
        return ""
    text = because(say(f"verdict_{sentence.verdict}"), sentence.verdict_reason, say)
    if sentence.overridden_by:
        text += say("semicolon") + say("kept_by", person=unwrap(sentence.overridden_by))
    return say("flag", text=text)


def _words(text: str, sentence: ReportSentence) -> tuple[Text, ...]:
    pieces = emphasised(text, sentence)
    stressed: Style = "asked" if sentence.answer else "heading"
    if sentence.quoted:
        return tuple(Text(piece, stressed if marked else "quoted") for piece, marked in pieces)
    return tuple(
        Text(part, "code" if at % 2 else stressed if marked else "plain")
        for piece, marked in pieces
        for at, part in enumerate(_INLINE_CODE.split(piece))
        if part
    )
