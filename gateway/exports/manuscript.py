"""What a reader sees, in order and in words. Markdown and Word only differ in how they set it."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from msgspec.structs import replace

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import (
    Basis,
    Report,
    ReportBlock,
    ReportCitation,
    ReportConflict,
    ReportDecision,
    ReportPassage,
    ReportPoint,
    ReportSection,
    ReportSentence,
)
from factdesk.contracts.tables import cells_of
from factdesk.gateway.render.changes import Edition, heads_of, row_of
from factdesk.gateway.render.flow import Changes, Correction, Flow, Opening, SubHeading, flow_of
from factdesk.gateway.render.grid import Cell, grid_of
from factdesk.gateway.render.marks import emphasised, joined
from factdesk.gateway.render.needs import gaps_told
from factdesk.gateway.render.quotations import Statement, common_words, led_into, set_out
from factdesk.gateway.render.references import Note, named_sources, notes_of, short_title
from factdesk.gateway.render.text import because, clip, unwrap, without_stop

CHANGES_WIDTHS = (14, 43, 43)
OPEN_ITEMS_ON_TOP = 3  # more than these would push the answer off the first page


@dataclass(frozen=True)
class Text:
    """A line feed in it starts a new line of the same item or paragraph."""

    text: str
    style: Literal["plain", "strong", "quoted", "label", "flag", "code", "asked", "old", "new"] = (
        "plain"
    )


@dataclass(frozen=True)
class Mark:
    notes: tuple[Note, ...]


Line = tuple[Text | Mark, ...]


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    line: Line
    role: Literal["body", "meta", "placeholder", "small", "opening"] = "body"


@dataclass(frozen=True)
class Items:
    lines: tuple[Line, ...]
    first_number: int | None = None


@dataclass(frozen=True)
class Notice:
    """Draft or accepted."""

    line: Line
    items: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[Line, ...], ...]  # the head row first, all of one length
    shares: tuple[float, ...] = ()  # of the width; none: by what the columns hold
    notes_follow: bool = False  # as footnotes, they would leave room for a few rows a page


@dataclass(frozen=True)
class Chart:
    caption: str
    points: tuple[ReportPoint, ...]


@dataclass(frozen=True)
class Sides:
    rows: tuple[tuple[str, Line, str], ...]  # a label, what the side says, and who says it


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class References:
    pass


Element = Heading | Paragraph | Items | Notice | Table | Chart | Sides | Code | References


def standing_of(report: Report) -> Literal["draft", "accepted", "stale"]:
    """Only a changed source opens an item in a report that has been accepted."""
    if not report.accepted:
        return "draft"
    return "stale" if report.open_items else "accepted"


class Manuscript:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.say = Phrases("report", report.language)
        self.sentences = {sentence.id: sentence for sentence in report.sentences()}
        self.sources = named_sources(report)
        self.common_words = common_words(report)
        self.change_heads = heads_of(list(self.sentences.values()), self.sources, self.say)

    def opening(self) -> Iterator[Element]:
        report, say = self.report, self.say
        yield self._field("date", say.date(report.date))
        if unwrap(report.question) not in unwrap(report.title):
            yield self._field("question", unwrap(report.question))
        scope = [
            say("scope_library", name=unwrap(library.name), count=library.documents)
            for library in report.scope.libraries
        ]
        scope += [say("scope_web")] * report.scope.web + [say("scope_papers")] * report.scope.papers
        scope += [say("scope_base", name=unwrap(name)) for name in report.scope.knowledge_bases]
        if scope:
            yield self._field("scope", say.join("semicolon", scope))
        yield self.notice()

    def body(self) -> Iterator[Element]:
        for section in self.report.sections:
            yield from self._section(section)

    def closing(self) -> Iterator[Element]:
        report, say = self.report, self.say
        if report.conflicts:
            disputed = any(conflict.needs_person for conflict in report.conflicts)
            yield Heading(1, say("heading_conflicts" if disputed else "heading_versions"))
            yield from self._conflicts(report.conflicts)
        if report.related:
            yield Heading(1, say("heading_related"))
            yield Paragraph((Text(say("related")),), "opening")
            yield Items(tuple(map(self._related, report.related)))
        yield from self._listed("heading_limitations", report.limitations)
        if len(report.open_items) > OPEN_ITEMS_ON_TOP:
            yield from self._listed("heading_open_items", self._open_items())
        yield from self._listed("heading_overrides", self._overrides())
        if report.sources:
            yield Heading(1, say("heading_references"))
            yield References()
        label = say("digest", version=report.version) + say("colon")
        yield Paragraph((Text(label), Text(report.digest, "code")), "small")

    def _field(self, key: str, value: str) -> Paragraph:
        label = Text(self.say(key), "strong")
        return Paragraph((label, Text(self.say("colon") + value)), "meta")

    def notice(self) -> Notice:
        report, say = self.report, self.say
        items: tuple[str, ...] = ()
        if signed := report.accepted:
            who, time = unwrap(signed.person), say.time(signed.time)
            text = say("accepted_by", person=who, version=report.version, time=time)
            text = self._with_terms(text, signed)
            if report.overrides:
                text += say("space") + say("accepted_overrides", count=len(report.overrides))
            if report.open_items:
                few = len(report.open_items) <= OPEN_ITEMS_ON_TOP
                items = self._open_items() if few else ()
                text += say("space") + say("accepted_stale" if few else "accepted_stale_see_items")
        elif (back := report.returned) and not report.open_items:
            who, time = unwrap(back.person), say.time(back.time)
            text = say("returned_by", person=who, version=report.version, time=time)
            text = self._with_terms(text, back)
        elif not report.open_items:
            text = say("draft_ready", version=report.version)
        elif len(report.open_items) > OPEN_ITEMS_ON_TOP:
            text = say("draft_see_items", version=report.version, count=len(report.open_items))
        else:
            items = self._open_items()
            text = say("draft_open", version=report.version, count=len(items))
        places = sum(b.kind == "placeholder" for s in report.sections for b in s.blocks)
        found_nothing = any(item.kind == "no_claims" for item in report.open_items)
        gaps = "" if found_nothing and len(report.needs) == 1 else gaps_told(report, say)
        unfilled = [gaps, say("placeholders", count=places) if places else ""]
        # A list follows its colon.
        parts = [*unfilled, text] if items else [text, *unfilled]
        standing = standing_of(report)
        text = say.join("space", [say("stale_since") if standing == "stale" else "", *parts])
        mark = Text(say(standing), "strong")
        return Notice((mark, Text(say("colon") + text)), items)

    def _open_items(self) -> tuple[str, ...]:
        return tuple(item.description for item in self.report.open_items)

    def _overrides(self) -> Iterator[str]:
        for decision in self.report.overrides:
            who, time = unwrap(decision.person), self.say.time(decision.time)
            text = self.say(f"decided_{decision.action}", person=who, time=time)
            if decision.subject:
                text = because(text, clip(decision.subject, 400), self.say)
            lapsed = self.say("decided_lapsed") if decision.lapsed else ""
            yield self.say.join(
                "space", [self._with_terms(text + self.say("stop"), decision), lapsed]
            )

    def _with_terms(self, text: str, decision: ReportDecision) -> str:
        terms = {
            "decided_text": clip(decision.text, 400),
            "reason": decision.reason,
            "decided_scope": decision.scope,
            "reservations": decision.reservations,
            "ai_disclosure": decision.ai_disclosure,
            "refresh_on": self.say.date(decision.refresh_on),
        }
        said = [self.say(key, text=without_stop(value)) for key, value in terms.items() if value]
        return self.say.join("space", [text, *said])

    def _listed(self, heading: str, texts: Iterable[str]) -> Iterator[Element]:
        if lines := tuple((Text(text),) for text in texts):
            yield Heading(1, self.say(heading))
            yield Items(lines)

    def _section(self, section: ReportSection) -> Iterator[Element]:
        if section.title:  # a speech's opening has none
            yield Heading(1, unwrap(section.title))
        if section.note:
            yield Paragraph((Text(section.note),), "opening")
        flow = flow_of(section, self.say)
        for piece in flow.pieces:
            match piece:
                case SubHeading(text):
                    yield Heading(2, text)
                case Opening(text, basis):
                    end = Text(self.say("colon").rstrip())
                    yield Paragraph((Text(text), *self._label(basis), end), "opening")
                case Correction(text):
                    yield Paragraph((Text(text, "strong"),), "opening")
                case Changes(sentences):
                    yield self._changes(sentences, flow)
                case ReportBlock():
                    yield from self._block(piece, flow)

    def _changes(self, sentences: Sequence[ReportSentence], flow: Flow) -> Table:
        say = self.say

        def side(edition: Edition | None, style: Literal["old", "new"]) -> Line:
            if edition is None:
                return (Text("—"),)
            place = [Text(edition.place + say("colon"), "label")] if edition.place else []
            words = (Text(text, style if marked else "quoted") for text, marked in edition.pieces)
            return (*place, *words, Mark(notes_of(edition.citations, self.sources, say)))

        rows: list[tuple[Line, ...]] = [tuple((Text(head),) for head in self.change_heads)]
        for row in (row_of(sentence, say) for sentence in sentences):
            kind = (Text(say(f"change_{row.kind}")), *self._doubt(row.sentence))
            topic = flow.topics.get(row.sentence.id)
            about = [Text("\n" + topic, "label")] if topic else []
            rows.append(((*kind, *about), side(row.old, "old"), side(row.new, "new")))
        return Table(tuple(rows), CHANGES_WIDTHS)

    def _grid(self, block: ReportBlock) -> Iterator[Element]:
        grid = grid_of(block, self.sentences, self.say)
        yield Table(tuple(tuple(map(self._grid_cell, row)) for row in grid.rows), notes_follow=True)
        if grid.note:
            yield Paragraph((Text(grid.note),), "small")

    def _grid_cell(self, cell: Cell | None) -> Line:
        if cell is None:
            return ()
        sentence = cell.sentence
        if not sentence.citations:
            return (Text(cell.value), *self._doubt(sentence))
        first, *others = notes_of(sentence.citations, self.sources, self.say)
        first = dataclasses.replace(first, quote=sentence.text) if cell.is_excerpt else first
        # A footnote's number straight after a figure would read as a power.
        gap = "\u00a0" * cell.value[-1:].isdigit()
        aside = self.say("aside", text=cell.aside) if cell.aside else gap
        mark = Mark((first, *others))
        return (Text(cell.value), Text(aside, "label"), mark, *self._doubt(sentence))

    def _related(self, passage: ReportPassage) -> Line:
        lead = Text(self._speakers(passage.citations) + self.say("colon"))
        return (lead, *self._statement(passage))

    def _block(self, block: ReportBlock, flow: Flow) -> Iterator[Element]:
        if block.kind == "chart":
            yield Chart(self.say("chart", text=unwrap(block.text)), block.points)
            return
        if block.kind == "unsourced":
            flag = Text(self.say("flag", text=self.say("unsourced")), "flag")
            yield Paragraph((flag, Text(self.say("space") + unwrap(block.text))))
        elif block.kind == "placeholder":
            note = self.say.join("colon", [self.say("placeholder"), unwrap(block.text)])
            yield Paragraph((Text(self.say("flag", text=note), "flag"),), "placeholder")
        elif block.text:
            yield Code(block.text)
        if block.rows:
            yield from self._grid(block) if block.grid else self._table(block.rows)
        in_cells = {id_ for row in block.rows for id_ in row}
        run = [self.sentences[id_] for id_ in block.sentence_ids if id_ not in in_cells]
        pairs = zip(accumulate(run, _leader), run[1:], strict=False)
        runs_on = [block.kind == "paragraph" and _alike(lead, each) for lead, each in pairs]
        lines = [
            self._sentence(each, flow, attributed=not follows, labelled=not followed)
            for each, follows, followed in zip(
                run, [False, *runs_on], [*runs_on, False], strict=False
            )
        ]
        if lines and block.kind == "list":
            yield Items(tuple(lines), block.first_number)
        else:
            yield from self._paragraphs(lines)

    def _paragraphs(self, lines: Sequence[Line]) -> Iterator[Paragraph]:
        """Sentences run on, except after one that ends in a list of its own."""
        parts: list[Text | Mark] = []
        for line in lines:
            if parts and _is_further_quote(line, parts[-1]):
                parts.pop()
            parts += [Text(self.say("space")), *line] if parts else line
            if any(isinstance(part, Text) and "\n" in part.text for part in line):
                yield Paragraph(tuple(parts))
                parts = []
        if parts:
            yield Paragraph(tuple(parts))

    def _table(self, rows: Sequence[Sequence[str]]) -> Iterator[Element]:
        texts = {id_: self.sentences[id_].text for row in rows for id_ in row if id_}
        values = {cell.sentence_id: cell.value for cell in cells_of(rows, texts)}
        width = max(map(len, rows))
        padded = [(*row, *[""] * (width - len(row))) for row in rows]
        lines = [[self._cell(id_, values.get(id_)) for id_ in row] for row in padded]
        for row in lines[1:] if values else ():
            row[:] = [line or (Text("—"),) for line in row]
        yield Table(tuple(map(tuple, lines)))
        single = any(self.sentences[id_].basis == "single_source" for id_ in texts)
        empty = bool(values) and not all(map(all, padded[1:]))
        if notes := ["table_single"] * single + ["table_empty"] * empty:
            yield Paragraph((Text(self.say.join("space", map(self.say, notes))),), "small")

    def _cell(self, sentence_id: str, value: str | None) -> Line:
        if not (sentence := self.sentences.get(sentence_id)):
            return ()
        if value is None and not (sentence.quoted and sentence.basis != "superseded"):
            return self._sentence(sentence, Flow())
        text, *marks = self._statement(replace(sentence, answer=""))
        # A footnote's number straight after a figure would read as a power.
        gap = "\u00a0" if (value or "")[-1:].isdigit() else ""
        alone = Text("†" if sentence.basis == "single_source" else gap)
        return (
            text if value is None else Text(unwrap(value)),
            alone,
            *marks,
            *self._doubt(sentence),
        )

    def _sentence(
        self,
        sentence: ReportSentence,
        flow: Flow,
        *,
        attributed: bool = True,
        labelled: bool = True,
    ) -> Line:
        say, in_run = self.say, flow.in_run.get(sentence.id)
        parts = list(self._statement(sentence))
        lead = in_run.setting if in_run else unwrap(sentence.attribution) if attributed else ""
        if lead:
            if lead[-1] in ",:，：":
                lead += say("space")
            elif sentence.quoted or sentence.answer:
                lead += say("colon")
            else:
                lead += say("comma")
                parts[0] = Text(led_into(set_out(sentence), self.common_words))
            parts.insert(0, Text(lead))
        if topic := flow.topics.get(sentence.id):
            parts[:0] = Text(topic, "strong"), Text(say("stop") + say("space"))
        doubted = sentence.verdict not in (None, "supported")
        labelled = in_run.labelled if in_run else labelled
        if sentence.kind == "judgement":
            parts.append(Text(say("aside", text=say("judgement")), "label"))
        # "Confirmed" beside "contradicted by its source" would tell the reader nothing.
        elif labelled and (not doubted or sentence.basis == "superseded"):
            parts += self._label(sentence.basis)
        return (*parts, *self._doubt(sentence))

    def _label(self, basis: Basis | None) -> Line:
        return (Text(self.say("aside", text=self.say(f"basis_{basis}")), "label"),) if basis else ()

    def _doubt(self, sentence: ReportSentence) -> Line:
        flag = flag_of(sentence, self.say)
        return (Text(self.say("space")), Text(flag, "flag")) if flag else ()

    def _statement(self, item: Statement) -> Iterator[Text | Mark]:
        text = set_out(item)
        pieces = emphasised(text, item) if isinstance(item, ReportSentence) else [(text, False)]
        if item.quoted:
            pieces = joined([("“", False), *pieces, ("”", False)])
        for words, marked in pieces:
            yield Text(words, "asked" if marked else "quoted" if item.quoted else "plain")
        if item.citations:
            yield Mark(notes_of(item.citations, self.sources, self.say))

    def _conflicts(self, conflicts: Iterable[ReportConflict]) -> Iterator[Element]:
        say, question = self.say, ""
        for conflict in conflicts:
            if conflict.question and conflict.question != question:
                yield Heading(2, unwrap(question := conflict.question))
            yield Paragraph((Text(how_it_stands(conflict, say)),))
            yield Sides(
                tuple(
                    (
                        say(f"side_{side.state}", number=number),
                        tuple(self._statement(side)),
                        self._speakers(side.citations),
                    )
                    for number, side in enumerate(conflict.sides, 1)
                )
            )

    def _speakers(self, citations: Iterable[ReportCitation]) -> str:
        names = (
            self.say.join(
                "comma", [short_title(self.sources[c.source_id], self.say), c.locator.article]
            )
            for c in citations
        )
        return self.say.join("semicolon", dict.fromkeys(names))


def flag_of(sentence: ReportSentence, say: Phrases) -> str:
    """Empty unless the check left a doubt."""
    if sentence.verdict in (None, "supported"):
        return ""
    text = because(say(f"verdict_{sentence.verdict}"), sentence.verdict_reason, say)
    if sentence.overridden_by:
        text += say("semicolon") + say("kept_by", person=unwrap(sentence.overridden_by))
    return say("flag", text=text)


def how_it_stands(conflict: ReportConflict, say: Phrases) -> str:
    """What the sources differ on, and then what the report does about it."""
    if not conflict.needs_person:
        return say("conflict_superseded")
    number = next((n for n, side in enumerate(conflict.sides, 1) if side.state == "chosen"), 0)
    decision = conflict.decision
    person = unwrap(decision.person) if decision else ""
    told = [
        without_stop(conflict.reason) + say("stop") if conflict.reason else "",
        say(f"conflict_{conflict.outcome}", person=person, number=number),
        say("reason", text=without_stop(decision.reason)) if decision and decision.reason else "",
    ]
    return say.join("space", told)


def _is_further_quote(line: Line, last: Text | Mark) -> bool:
    """From the place that was just cited, so that one mark serves both."""
    first = line[0]
    return isinstance(first, Text) and first.style == "quoted" and line[-1] == last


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
