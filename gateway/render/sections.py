"""A section's sentences in paragraphs and lists, with its tables, code and figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

from factdesk.agents.evidence.assertions import is_salutation
from factdesk.contracts.frames import frame_text
from factdesk.contracts.language import count_words
from factdesk.contracts.report import ReportBlock, ReportSection, ReportSentence
from factdesk.gateway.render.elements import (
    Chart,
    Code,
    Element,
    Figure,
    Heading,
    Items,
    Line,
    Mark,
    Paragraph,
    Part,
    Placeholder,
    Statement,
    Text,
)
from factdesk.gateway.render.figures import SourceFigure
from factdesk.gateway.render.flow import Changes, Correction, Opening, SubHeading, flow_of
from factdesk.gateway.render.quotations import PARAGRAPH_WORDS
from factdesk.gateway.render.quoted_rows import QuotedRows, rows_table_of, with_rows_joined
from factdesk.gateway.render.statements import Statements
from factdesk.gateway.render.tables import changes_table_of, grid_table_of, table_of
from factdesk.gateway.render.text import unwrap

JUDGEMENT_SIGN = "‡"
_SUMS_UP = 3  # places
_TOUCHING = 2  # characters between two quotes that follow one another in their source


def part_of(section: ReportSection, setter: Statements, figures: Sequence[SourceFigure]) -> Part:
    elements = _Section(section, setter, figures).elements()
    return Part(section.id, unwrap(section.title), tuple(elements))


class _Section:
    def __init__(
        self, section: ReportSection, setter: Statements, figures: Sequence[SourceFigure]
    ) -> None:
        self.section, self.setter, self.figures = section, setter, figures
        self.say = setter.say
        self.flow = flow_of(section, self.say)

    def elements(self) -> Iterator[Element]:
        if self.section.note:
            yield Paragraph((Text(self.section.note),), "opening")
        for piece in with_rows_joined(self.flow, self.setter.sentences):
            match piece:
                case SubHeading(text):
                    yield Heading(text)
                case Opening(text, basis):
                    label, end = self.setter.label(basis), self.say("colon").rstrip()
                    yield Paragraph((Text(text), Text(label, "label"), Text(end)), "opening")
                case Correction(text):
                    yield Paragraph((Text(text, "strong"),), "correction")
                case Changes(sentences):
                    yield changes_table_of(sentences, self.flow.topics, self.setter)
                case QuotedRows():
                    yield from rows_table_of(piece, self.flow, self.setter)
                case ReportBlock():
                    yield from self._block(piece)

    def _block(self, block: ReportBlock) -> Iterator[Element]:
        say = self.say
        if block.kind == "chart":
            yield Chart(say("chart", text=unwrap(block.text)), block.points)
            return
        if block.kind == "unsourced":
            flag = Text(say("flag", text=say("unsourced")), "flag")
            yield Paragraph((flag, Text(say("space") + unwrap(block.text))))
        elif block.kind == "placeholder":
            yield Placeholder(say.join("colon", [say("placeholder"), unwrap(block.text)]))
        elif block.text:
            yield Code(block.text)
        if block.grid:
            yield from grid_table_of(block, self.setter)
        elif block.rows:
            yield from table_of(block.rows, self.setter)
        in_cells = {id_ for row in block.rows for id_ in row}
        run = [self.setter.sentences[id_] for id_ in block.sentence_ids if id_ not in in_cells]
        statements = self._statements(run, is_prose=block.kind == "paragraph")
        if statements and block.kind == "list":
            lines = (self._line([each]) for each in statements)
            yield Items(tuple(lines), block.first_number)
            yield from self._figures(statements)
        else:
            yield from self._prose(statements)

    def _statements(self, run: Sequence[ReportSentence], *, is_prose: bool) -> list[Statement]:
        pairs = zip(accumulate(run, _leader), run[1:], strict=False)
        runs_on = [is_prose and _alike(leader, each) for leader, each in pairs]
        statements = []
        for each, follows, followed in zip(run, [False, *runs_on], [*runs_on, False], strict=False):
            in_run = self.flow.in_run.get(each.id)
            lead = in_run.setting if in_run else "" if follows else unwrap(each.attribution)
            statement = self.setter.sentence(each, lead)
            labelled = in_run.labelled if in_run else not followed
            statements.append(statement if labelled else replace(statement, label=""))
        return statements

    def _prose(self, statements: Sequence[Statement]) -> Iterator[Element]:
        for paragraph in _paragraphs(statements):
            first = paragraph[0]
            if first.sentence and first.sentence.code:
                yield from self._code(first, first.sentence.text)
            elif len(paragraph) == 1 and (own := self._figure_captioned_by(first)):
                yield Figure(own, (replace(first, lead="", opening="", closing=""),))
            else:
                usual = frame_text("greeting", self.say.language)
                greets = len(paragraph) == 1 and (first.text == usual or is_salutation(first.text))
                yield Paragraph(self._line(paragraph), "greeting" if greets else "body")
                yield from self._figures(paragraph)

    def _code(self, statement: Statement, text: str) -> Iterator[Element]:
        if statement.lead:
            yield Paragraph((Text(statement.lead.rstrip()),), "opening")
        named = (Text(self.say("code_from", text=self.setter.speakers(statement.citations))),)
        source = replace(statement, lead="", opening="", words=named, closing="")
        yield Code(text, (source,))

    def _line(self, statements: Sequence[Statement]) -> Line:
        say, parts = self.say, list[Text | Statement]()
        for statement in self._joined(list(_judgements_signed(statements))):
            parts += [Text(say("space"))] if parts else []
            if topic := self.flow.topics.get(statement.key):
                parts += Text(topic, "strong"), Text(say("stop") + say("space"))
            parts.append(statement)
        return tuple(parts)

    def _joined(self, statements: Sequence[Statement]) -> list[Statement]:
        """Neighbours from one place share a mark, and quotes share their quotation marks too."""
        joined = list(statements)
        for at, (one, other) in enumerate(pairwise(statements)):
            apart = other.lead or other.key in self.flow.topics or one.doubt or other.doubt
            signed = one.label or one.aside or _is_judgement(other)
            if apart or signed or one.mark != other.mark or one.quoted != other.quoted:
                continue
            joined[at] = replace(joined[at], mark=None)
            gap = other.citations[0].start - one.citations[-1].end if one.quoted else -1
            if gap >= 0:
                is_told = gap <= _TOUCHING or one.text.endswith("…")
                omission = "" if is_told else self.say("omission")
                joined[at] = replace(joined[at], closing=omission)
                joined[at + 1] = replace(other, opening="")
        return joined

    def _figure_captioned_by(self, statement: Statement) -> SourceFigure | None:
        own = (each for each in self.figures if each.sentence_id == statement.key)
        said = statement.quoted and unwrap(statement.text)
        return next((each for each in own if said and unwrap(each.caption.quote) in said), None)

    def _figures(self, statements: Sequence[Statement]) -> Iterator[Figure]:
        keys = {statement.key for statement in statements}
        for each in (each for each in self.figures if each.sentence_id in keys):
            caption = Text(unwrap(each.caption.quote), "quoted")
            yield Figure(each, (caption, self.setter.mark([each.caption])))


def _paragraphs(statements: Sequence[Statement]) -> Iterator[list[Statement]]:
    """Sentences run on, except around code, after a list, and when quotes grow long."""
    paragraph: list[Statement] = []
    for statement in statements:
        if paragraph and _starts_paragraph(statement, paragraph):
            yield paragraph
            paragraph = []
        paragraph.append(statement)
    if paragraph:
        yield paragraph


def _starts_paragraph(statement: Statement, before: Sequence[Statement]) -> bool:
    if any(each.sentence and each.sentence.code for each in (before[-1], statement)):
        return True
    quoted = sum(count_words(each.text) for each in before if each.quoted)
    return "\n" in before[-1].text or (statement.quoted and quoted >= PARAGRAPH_WORDS)


def _judgements_signed(statements: Sequence[Statement]) -> Iterator[Statement]:
    """A run of them has one sign and one mark, at its end: a mark alone would pass for a fact's.

    Beside the facts that it speaks of, or where it sums up many, the sign is enough.
    """
    facts = (each.mark for each in statements if each.mark and not _is_judgement(each))
    beside = {note for mark in facts for note in mark.notes}
    for is_judgement, alike in groupby(statements, _is_judgement):
        *others, last = run = list(alike)
        if not is_judgement:
            yield from run
            continue
        notes = dict.fromkeys(note for each in run if each.mark for note in each.mark.notes)
        yield from (replace(each, mark=None) for each in others)
        mark = None if beside.issuperset(notes) or len(notes) > _SUMS_UP else Mark(tuple(notes))
        yield replace(last, aside=JUDGEMENT_SIGN, mark=mark)


def _is_judgement(statement: Statement) -> bool:
    return statement.sentence is not None and statement.sentence.kind == "judgement"


def _leader(before: ReportSentence, sentence: ReportSentence) -> ReportSentence:
    """A derived figure has no attribution, and does not end the run that it stands in."""
    return before if sentence.derived else sentence


def _alike(one: ReportSentence, other: ReportSentence) -> bool:
    """A run of prose from one source names it once, and carries one label at its end."""
    sound = all(s.kind == "claim" and s.verdict == "supported" for s in (one, other))
    if other.derived:
        return sound and one.basis == other.basis
    same = one.basis == other.basis and other.attribution in ("", one.attribution)
    return sound and same and not (one.quoted or other.quoted)
