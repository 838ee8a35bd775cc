"""A frame is the period and mood that hold for a stretch of text until something changes them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factdesk.agents.reading.context.moods import mood_of_heading, mood_of_words
from factdesk.agents.reading.context.outline import without_numbering
from factdesk.agents.reading.context.periods import Calendar, Mention, Years, mentions, years_in
from factdesk.agents.text.clauses import COMPARATIVE, PERIOD_END, SEMICOLON, clause_spans
from factdesk.contracts.context import Mood
from factdesk.contracts.language import language_of

OPENING_MONTHS = 3  # a text written by then has no results of its own year to report

_COMPARES = re.compile(
    rf"\s*(?:compared|versus|against|(?:up |down )?from|[比较]|而|{COMPARATIVE})"
)
_YEAR_BEFORE = re.compile(
    r"上年(?:同期)?[的为是]|\b(?:a year (?:ago|earlier)|(?:prior|previous)[ -]year|year before)\b"
)
_OPENS = re.compile(
    r"(?:各位\w{1,4}[，！]|同志们[，！]|回[顾望首]|展望|做好|截至|截止到?|\W"
    r"|(?:In|During|For|Over) (?:fiscal )?(?:year )?)*"
)
_SO_FAR = re.compile(r"以来|上半年|前[三两\d]+(?:季度|个?月)|[一二三]季度|\d+[-—至]\d+月")
_AMOUNT = re.compile(r"[$£€] ?\d|\d(?:%|,\d{3}| [mb]illion)")
_PRESENT = re.compile(r"目前|当前|如今|现在|\b(?:[Tt]oday|[Nn]ow|[Cc]urrently)\b")
_TURNS_AHEAD = re.compile(r"[^。]{0,40}?预期目标[是为：]|下一步|下一?阶段")


@dataclass(frozen=True)
class Frame:
    years: Years = ()
    mood: Mood = ""


def frame_of_heading(heading: str, outer: Frame, calendar: Calendar) -> Frame | None:
    """None where the heading says nothing of time."""
    named = list(mentions(heading, calendar, label=True))
    mood = mood_of_heading(heading)
    if named:
        years = years_in(heading, calendar, label=True)
        return Frame(years, mood or _mood_of_time(years, named[0].tense, heading, calendar))
    # A long heading is a slogan: 圆满完成各项目标任务 turns no review into a plan.
    words = without_numbering(heading)
    if not mood or mood == outer.mood or (outer.mood and not words.isascii() and len(words) > 10):
        return None
    return Frame(outer.years if not outer.mood else (), mood)


def frame_opened(sentence: str, outer: Frame, calendar: Calendar) -> Frame | None:
    """The frame that a sentence sets for those after it, by opening with a time."""
    words = without_numbering(sentence)
    opening = _OPENS.match(words)
    first = next(mentions(words[:60], calendar), None)
    if first and opening and first.start <= opening.end():
        own = mood_of_words(words)
        timed = _mood_of_time(first.years, first.tense, words, calendar)
        if first.years == outer.years and outer.mood:
            return outer
        return Frame(first.years, timed or (own if own in ("plan", "result") else ""))
    if outer.mood != "plan" and (turn := _TURNS_AHEAD.match(words)):
        named = years_in(words[: turn.end()], calendar)
        coming = tuple(year + 1 for year in calendar.past_year) if "目标" in turn[0] else ()
        return Frame(named or coming, "plan")
    return None


def clause_frames(
    sentence: str, outer: Frame, calendar: Calendar, row: bool = False
) -> Iterator[tuple[int, Frame]]:
    """Where each clause ends, and its frame."""
    clauses = clause_spans(sentence, SEMICOLON if row else PERIOD_END)
    named = list(_heads(sentence, calendar) if row else mentions(sentence, calendar))
    english = language_of(sentence) == "en"
    whole = "" if row else mood_of_words(sentence)
    current = _kept(outer, sentence, whole, english and not row)
    if (english or row) and named and not _compared(sentence, named[0], clauses):
        # English names its time at the end; a row's label belongs to all of its columns.
        years = tuple(sorted({y for m in (named if row else named[:1]) for y in m.years}))
        current = Frame(years, current.mood)
    for start, end in clauses:
        clause = sentence[start:end]
        within = [mention for mention in named if start <= mention.start < end]
        own = whole if english or row or whole in ("view", "rule") else mood_of_words(clause)
        frame = current
        if within:
            years = tuple(sorted({year for mention in within for year in mention.years}))
            timed = _mood_of_time(years, within[0].tense, clause, calendar)
            same = outer.mood == "rule" or (years == outer.years and outer.mood)
            later = english and outer.mood == "result" and years > outer.years
            frame = Frame(years, outer.mood if same else timed or ("" if later else current.mood))
        elif len(current.years) == 1 and _YEAR_BEFORE.search(clause) and _COMPARES.match(clause):
            frame = Frame((current.years[0] - 1,), "result")
        frame = _with_mood(frame, own, dated=bool(named), english=english, calendar=calendar)
        if not _COMPARES.match(clause):
            current = frame
        yield end, frame


def _heads(row: str, calendar: Calendar) -> Iterator[Mention]:
    """A row's years are in its heads and labels; in "Staff: 2015" the number is a value."""
    for found in mentions(row, calendar, label=True):
        before, after = row[: found.start].rstrip(), row[found.end :].lstrip()
        is_value = before.endswith((":", "：")) and (not after or after[0] in ";；")
        if not is_value or re.search(r"(?:[Yy]ear|年[份度]?)[:：]$", before):
            yield found


def _compared(sentence: str, mention: Mention, clauses: list[tuple[int, int]]) -> bool:
    return any(
        _COMPARES.match(sentence, start) for start, _ in clauses if 0 < start <= mention.start
    )


def _kept(outer: Frame, sentence: str, own: Mood, has_tense: bool) -> Frame:
    """How much of the surrounding frame holds for a sentence."""
    if outer.mood == "rule":
        return outer
    if outer.mood != "plan" and _PRESENT.match(sentence):
        return Frame()
    if has_tense and outer.mood == "result" and not own and not _AMOUNT.search(sentence):
        return Frame()  # in the present tense, it describes how things are
    return outer


def _with_mood(frame: Frame, own: Mood, dated: bool, english: bool, calendar: Calendar) -> Frame:
    if not own or own == frame.mood or frame.mood == "rule":
        return frame
    if not frame.mood:
        return Frame(frame.years, own)
    if not english:
        # 了, 累计 and 不得 stand in plans too, and a review tells what was planned and done.
        over = frame.years and calendar.written and frame.years[-1] < calendar.written
        if own in ("result", "rule") or (own == "plan" and dated and over):
            return frame
    return Frame(frame.years if dated or own == "view" else (), own)


def _mood_of_time(years: Years, tense: int, words: str, calendar: Calendar) -> Mood:
    if tense:
        return "plan" if tense > 0 else "result"
    if not years or not calendar.written:
        return ""
    if years[-1] < calendar.written or years[-1] == calendar.reported:
        return "result"
    if years[-1] > calendar.written:
        return "plan"
    if _SO_FAR.search(words):
        return "result"
    early = 0 < calendar.month <= OPENING_MONTHS
    return "plan" if early and not words.isascii() and "月" not in words[:12] else ""
