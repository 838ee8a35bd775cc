"""Reads a document from top to bottom, carrying what its structure says into each block."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from factdesk.agents.reading.context.frames import (
    Frame,
    clause_frames,
    frame_of_heading,
    frame_opened,
)
from factdesk.agents.reading.context.moods import mood_of_heading
from factdesk.agents.reading.context.outline import (
    NUMBERING,
    bare_heading,
    opens_with_topics,
    run_in_heading,
    without_numbering,
)
from factdesk.agents.reading.context.periods import Calendar, years_in
from factdesk.agents.reading.context.speakers import quoted_speaker, turns
from factdesk.agents.reading.context.subjects import (
    FRONT_CHARACTERS,
    MAX_TITLE_CHARACTERS,
    file_title,
    is_law,
    subject_of,
    subject_of_heading,
)
from factdesk.agents.reading.context.units import units_of_rows
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.context import Context
from factdesk.contracts.documents import Block, Document

OPENING_CHARACTERS = 400  # of a block: enough to hold the time that it opens with
MAX_LEAD_CHARACTERS = 400

_YEAR_ENDED = re.compile(r"fiscal year ended \w+ \d\d?, ?(\d{4})", re.IGNORECASE)
_APPENDIX = re.compile(r"附[件录表]|名词解释|注释")


@dataclass(frozen=True)
class _Setting:
    """What holds where a block begins."""

    block: Block
    context: Context  # without years and mood
    frame: Frame
    is_heading: bool


@dataclass(frozen=True)
class _Clause:
    start: int
    end: int
    context: Context
    is_heading: bool


class Contexts:
    """A block's sentences are read when it is first asked about."""

    def __init__(self, name: str, document: Document) -> None:
        self._text = document.text
        self._habit = opens_with_topics(document)
        self._calendar, frame = _dating(name, document)
        self.subject = subject_of(name, document)
        # The year in its title, or else that of its date.
        self.year = max(_named_years(name, document), default=self._calendar.written)
        self._settings = list(self._read(document, frame))
        self._starts = [setting.block.start for setting in self._settings]
        self._clauses: dict[int, list[_Clause]] = {}

    def at(self, start: int, end: int) -> Context:
        """For several clauses: all of their years, and the mood that most of their words have."""
        clauses = self._within(start, end)
        if not clauses:
            return Context(subject=self.subject)
        moods = Counter[str]()
        for clause in clauses:
            moods[clause.context.mood] += bool(clause.context.mood) * (clause.end - clause.start)
        main = max(clauses, key=lambda clause: moods[clause.context.mood]).context
        years = {year for clause in clauses for year in clause.context.years}
        first = clauses[0].context
        lead = first.lead or self._lead_within(start)
        return replace(first, years=tuple(sorted(years)), mood=main.mood, lead=lead)

    def is_heading(self, start: int, end: int) -> bool:
        """Whether the span only names a topic, as 一是经济运行回升向好。 does."""
        clauses = self._within(start, end)
        return bool(clauses) and all(clause.is_heading for clause in clauses)

    def _within(self, start: int, end: int) -> list[_Clause]:
        first = max(bisect_right(self._starts, start) - 1, 0)
        found = []
        for at in range(first, bisect_left(self._starts, max(end, start + 1))):
            if at not in self._clauses:
                self._clauses[at] = list(self._read_block(self._settings[at]))
            clauses = self._clauses[at]
            low = bisect_right(clauses, start, key=lambda clause: clause.end)
            high = bisect_left(clauses, max(end, start + 1), key=lambda clause: clause.start)
            found += clauses[low:high]
        return found

    def _lead_within(self, start: int) -> str:
        """The words up to a colon earlier in the same sentence."""
        setting = self._settings[max(bisect_right(self._starts, start) - 1, 0)]
        begins = max(setting.block.start, start - 10 * MAX_LEAD_CHARACTERS)
        if setting.block.kind == "table_row" or not re.search("：|: ", self._text[begins:start]):
            return ""
        first = sentence_spans(self._text, begins, start + 1)[-1][0]
        lead = re.match(r"[^：:]+(?:：|:(?= ))", self._text[first:start])
        is_label = lead and setting.context.speaker and setting.context.speaker in lead[0]
        return lead[0][-MAX_LEAD_CHARACTERS:] if lead and not is_label else ""

    def _read(self, document: Document, whole: Frame) -> Iterator[_Setting]:
        text, blocks, calendar = self._text, document.blocks, self._calendar
        speakers, units = turns(document), units_of_rows(document)
        headings: tuple[str, ...] = ()
        section = frame = whole
        listed: Frame | None = None  # the frame of the list that is being read
        subject, speaker, lead, bare = self.subject, "", "", ""
        for before, block, after in zip((None, *blocks), blocks, (*blocks[1:], None), strict=False):
            words = text[block.start : min(block.end, block.start + OPENING_CHARACTERS)]
            line = "" if speakers else bare_heading(text, before, block, after)
            if block.kind == "heading":
                speaker = ""
            if block.locator.headings[: len(headings)] != headings or block.kind == "heading":
                bare = ""
            bare = line or bare
            path = (*block.locator.headings, *filter(None, [bare]))
            if line or block.locator.headings != headings:
                headings = block.locator.headings
                outer = self._frame_under(path, whole, frame)
                # What a paragraph opened outlasts headings that add nothing to it.
                frame = frame if outer == section and block.kind != "heading" else outer
                section = outer
                named = (subject_of_heading(without_numbering(h)) for h in reversed(path))
                subject = next(filter(None, named), self.subject)
            speaker = speakers.get(block.start, speaker)
            in_list = block.kind in ("list_item", "table_row") or NUMBERING.match(words)
            if not in_list:
                lead, listed = "", None
            here = Frame(mood="rule") if block.locator.article else listed or frame
            context = Context(subject, speaker, headings=path, lead=lead)
            context = replace(
                context, unit=units.get(block.start, ""), is_code=block.kind == "code"
            )
            yield _Setting(block, context, here, bool(line) or block.kind == "heading")
            if block.kind in ("heading", "table_row") or speakers:
                continue
            opened = None if block.locator.article else frame_opened(words, here, calendar)
            if opened and not in_list and _lasts(opened, section, calendar):
                frame = opened
            if text.endswith((":", "："), block.start, block.end) and not (lead and in_list):
                start, end = sentence_spans(text, block.start, block.end)[-1]
                lead = text[max(start, end - MAX_LEAD_CHARACTERS) : end]
                listed = list(clause_frames(lead, opened or here, calendar))[-1][1]

    def _frame_under(self, headings: tuple[str, ...], whole: Frame, before: Frame) -> Frame:
        if whole.mood == "rule":
            return whole
        frame, said = whole, False
        for heading in headings:
            if own := frame_of_heading(heading[:MAX_TITLE_CHARACTERS], frame, self._calendar):
                frame, said = own, True
        if said or not headings or headings[0].isascii():
            return frame
        if _APPENDIX.match(headings[0]):
            return Frame()
        # A Chinese report does not turn back from its plans, whatever its last parts are called.
        return before if before.mood == "plan" and not whole.mood else frame

    def _read_block(self, setting: _Setting) -> Iterator[_Clause]:
        block, context, frame = setting.block, setting.context, setting.frame
        whole = block.kind in ("table_row", "code", "heading")
        spans = [(block.start, block.end)]
        if not whole:
            spans = sentence_spans(self._text, block.start, block.end)
        headings, speaker, is_row = context.headings, "", block.kind == "table_row"
        for at, (start, end) in enumerate(spans):
            sentence = self._text[start:end]
            heading = ""
            if not (whole or block.locator.article or context.speaker):
                heading = run_in_heading(sentence, not at, block.end - end, self._habit)
                frame = frame_opened(sentence, frame, self._calendar) or frame
                speaker = quoted_speaker(sentence, speaker) or _still(speaker, sentence)
            if heading:
                outer = setting.context.headings
                known = outer and without_numbering(outer[-1]) == without_numbering(heading)
                headings = outer if known else (*outer, heading)
            first = start
            for last, own in clause_frames(sentence, frame, self._calendar, is_row):
                said = replace(
                    context,
                    speaker=context.speaker or speaker,
                    years=own.years,
                    mood=own.mood,
                    headings=headings,
                )
                yield _Clause(first, start + last, said, setting.is_heading or bool(heading))
                first = start + last


LONG_CHARACTERS = 50_000
_recent: deque[tuple[str, Document, Contexts]] = deque(maxlen=4)


def contexts_of(name: str, document: Document) -> Contexts:
    """`name` is the file's, which often says what its text leaves out."""
    if len(document.text) < LONG_CHARACTERS:
        return Contexts(name, document)
    # The Searcher, the Verifier and the checker read the same long document in turn.
    for known_name, known, contexts in tuple(_recent):
        if (known_name, known) == (name, document):
            return contexts
    _recent.append((name, document, contexts := Contexts(name, document)))
    return contexts


def _still(speaker: str, sentence: str) -> str:
    """Chinese minutes name a speaker once a paragraph; English ones, in every sentence."""
    return "" if sentence.isascii() else speaker


def _lasts(opened: Frame, section: Frame, calendar: Calendar) -> bool:
    """Whether a paragraph's frame holds for the next ones: not an aside on some other year."""
    if len(section.years) == 1 and section.mood and opened.mood == section.mood:
        return opened == section
    if section.mood == "plan":
        return False
    if not opened.years or not calendar.written:
        return bool(opened.mood) and not opened.years
    return abs(opened.years[-1] - calendar.written) <= 1


def _named_years(name: str, document: Document) -> tuple[int, ...]:
    title = document.about.title[:MAX_TITLE_CHARACTERS]
    ended = _YEAR_ENDED.search(document.text[:FRONT_CHARACTERS])
    stem = re.sub(r"(?<=\d{4})(?=[A-Z])", " ", file_title(name, document))
    for label in (title, stem, ended[1] if ended else ""):
        if years := years_in(label.replace("《", "").replace("》", ""), Calendar(), label=True):
            return years
    return ()


def _dating(name: str, document: Document) -> tuple[Calendar, Frame]:
    """When it was written, and the frame that its title sets for all of it."""
    about = document.about
    written = int(about.date[:4]) if about.date[:4].isdigit() else None
    month = int(about.date[5:7]) if about.date[5:7].isdigit() else 0
    if is_law(document):
        return Calendar(written, month), Frame(mood="rule")
    years = _named_years(name, document)
    title = about.title[:MAX_TITLE_CHARACTERS]
    mood = mood_of_heading(title) or mood_of_heading(file_title(name, document))
    one = years[0] if len(years) == 1 else None
    if one and written and one < written and mood != "plan":
        mood = "result"
    if mood == "result":
        return Calendar(written or one, month, one), Frame(years, mood)
    # A work report is named for the year in which it is given, and looks both ways.
    return Calendar(written or one, month), Frame(years if mood else (), mood)
