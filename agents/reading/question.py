"""What one question asks: how it is to be read, of whom, of what, of when and in which mood."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from factdesk.agents.reading import cues
from factdesk.agents.reading.naming import Name, names_of, short_title
from factdesk.agents.text.answer_types import ASKING, Kind, kind_asked
from factdesk.agents.text.clauses import CLAUSE
from factdesk.agents.text.quantities import date_parts, quantities
from factdesk.agents.text.words import Word, folded_in_place, words_in
from factdesk.contracts.calculations import Arithmetic
from factdesk.contracts.context import Mood
from factdesk.contracts.passages import Origin
from factdesk.contracts.task import Way

Span = tuple[int, int]

_ITEM = re.compile("(?:(?! and )[^、，：,:和及与])+")
# How long a summary is to be, and whom it is for. "The plans for a bridge" names a topic, so the
# reader counts only where the document has been pointed at.
_FORM = re.compile(
    r"(?:\b(?:draft|write|prepare) an? )?\d[\d,]*-word\b|\d+字"
    r"|\b(?:this|these) \w+ for (?:an?|my|our|the) [^,.;?]+"
    r"|[为给][^，。]{1,8}?(?=(?:概括|总结|梳理)(?:一下)?这)"
)
_QUOTED = re.compile(r"“([^“”]{2,30})”")


@dataclass(frozen=True)
class Question:
    text: str
    way: Way
    kind: Kind | None  # of answer
    names: tuple[Name, ...]
    dates: tuple[tuple[int, Span], ...]  # each year that it asks about, and where it says so
    editions: tuple[int, ...]  # the years by which it tells a document from its siblings
    moods: tuple[Mood, ...]
    operation: Arithmetic | None

    @property
    def years(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(year for year, _ in self.dates))

    @property
    def mood(self) -> Mood:
        return self.moods[0] if len(self.moods) == 1 else ""

    @cached_property
    def folded(self) -> str:
        return folded_in_place(self.text)

    @property
    def lacking(self) -> str:
        """A document that it names and the library does not have."""
        return next((n.text for n in self.names if n.kind == "title" and not n.documents), "")

    @cached_property
    def aspect(self) -> str:
        """What is asked of its subjects, with spaces where the rest stood, so that offsets hold."""
        spans = [(n.start, n.end) for n in self.names if n.documents or n.kind == "place"]
        spans += [span for _, span in years_in(self.text)]
        told = [ASKING, cues.REQUEST, cues.COMPARE, cues.SURVEY, cues.ALL, cues.RESULT, cues.PLAN]
        told += [cues.CHANGES, cues.EDITIONS] if self.way == "changes" else []
        return cues.without(self.text, spans + cues.spans_of(self.folded, *told))

    @cached_property
    def topic(self) -> tuple[Word, ...]:
        """The words that say what it is about. None: it is about the whole of its documents."""
        plain = cues.without(self.aspect, cues.spans_of(self.folded, cues.VAGUE))
        quoted = [found.span(1) for found in _QUOTED.finditer(self.text)]
        words = [
            word
            for word in words_in(self.aspect)
            if word.is_content or (word.tag == "m" and _within(word, quoted))  # 百千万工程
            if plain[word.start : word.end].strip()
        ]
        if self.way != "survey":
            return tuple(words)
        form = cues.spans_of(self.folded, _FORM)
        if all(_within(word, form) for word in words):
            return ()
        if len(self.moods) > 1:  # beside results and plans, "problems" names a part of the review
            items = cues.spans_of(self.text, _ITEM)
            parts = [[word for word in words if _within(word, [item])] for item in items]
            words = [w for w in words if not any(w in p and _names_problems(p) for p in parts)]
        # A wish comes with its occasion. The topic is in quotes, or beside the wish itself.
        clauses = cues.spans_of(self.text, CLAUSE)
        wishes = [span for span in clauses if cues.SURVEY.search(self.folded, *span)]
        chosen = ([word for word in words if _within(word, spans)] for spans in (quoted, wishes))
        return tuple(next(filter(None, chosen), words))

    @property
    def asks_for_problems(self) -> bool:
        return _names_problems(self.topic)

    @cached_property
    def topic_text(self) -> str:
        """Its topic as the question words it."""
        if quoted := _QUOTED.search(self.text):
            return quoted.group()
        runs: list[Span] = []
        for word in words_in(self.aspect):
            between = self.text[runs[-1][1] : word.start] if runs else "，"
            is_kept = bool(runs) and between == self.aspect[runs[-1][1] : word.start]
            if word in self.topic and is_kept and (not between or CLAUSE.fullmatch(between)):
                runs[-1] = (runs[-1][0], word.end)
            elif word in self.topic:
                runs.append((word.start, word.end))
            elif not between and word.text in ("经济", "社会"):  # vague alone, but not after 民营
                runs[-1] = (runs[-1][0], word.end)
        nouns = [r for r in runs if any(w.tag != "v" for w in self.topic if r[0] <= w.start < r[1])]
        kept = nouns if nouns and self.way == "survey" else runs
        return " ".join(dict.fromkeys(self.text[start:end] for start, end in kept))


def _within(word: Word, spans: list[Span]) -> bool:
    return any(start <= word.start < end for start, end in spans)


def _names_problems(words: Sequence[Word]) -> bool:
    own = [word.text for word in words if word.text not in ("存在", "面临", "face")]
    return bool(own) and all(map(cues.PROBLEMS.fullmatch, own))


def understand(text: str, origins: Sequence[Origin] = ()) -> Question:
    folded, names = folded_in_place(text), names_of(text, origins)
    titles = [(name.start, name.end) for name in names if name.kind == "title"]
    own = cues.without(folded, titles)  # a title's words are no cue
    years = [each for each in years_in(text) if own[slice(*each[1])].strip()]
    editions = {year for year, span in years if _tells_edition(folded, span, names, origins)}
    # The reports of several years are not editions of one text: each has its own year's figures.
    laws = any(origins[each].law for name in names for each in name.documents)
    if len(years) > 1 and not (laws or cues.EDITIONS.search(own)):
        editions = set()
    moods: dict[Mood, re.Pattern[str]] = {"result": cues.RESULT, "plan": cues.PLAN}
    question = Question(
        text,
        "fact",
        kind_asked(text),
        tuple(_of_editions(name, editions, names, text, origins) for name in names),
        tuple((year, span) for year, span in years if year not in editions),
        tuple(sorted(editions)),
        tuple(mood for mood, cue in moods.items() if cue.search(own)),
        next((name for name, cue in cues.OPERATIONS.items() if cue.search(own)), None),
    )
    return replace(question, way=_way(question, own, origins))


def years_in(text: str) -> list[tuple[int, Span]]:
    found = []
    for each in quantities(text):
        if each.unit == "date" and each.step == 1 and (year := date_parts(each)[0]):
            found.append((year, each.span))
        elif each.unit == "year" and 1900 < each.value < 2100:  # "at 2019 year end"
            found.append((int(each.value), each.span))
    return found


def _tells_edition(folded: str, span: Span, names: list[Name], origins: Sequence[Origin]) -> bool:
    """As in 2017年版 and 2024年国务院政府工作报告. A rule is not about a year; it has editions."""
    if cues.EDITIONS.match(folded[span[1] :].lstrip()):
        return True
    at = span[1]
    for name in (name for name in names if name.start >= span[1]):
        if folded[at : name.start].strip(" 的"):
            break
        if name.kind == "title" and not name.text.isascii():
            return True
        at = name.end
    laws = [each for name in names if name.kind == "title" for each in name.documents]
    return any(origins[d].law and str(origins[d].year) in folded[slice(*span)] for d in laws)


def _of_editions(
    name: Name, years: set[int], names: list[Name], text: str, origins: Sequence[Origin]
) -> Name:
    """The report of a place or a year that the library lacks is a document that it lacks."""
    if name.kind != "title" or any(origins[each].law for each in name.documents):
        return name
    places = [each for each in names if each.kind == "place"]
    own = frozenset(
        each
        for each in name.documents
        if not (years and origins[each].year) or origins[each].year in years
        if not (places and origins[each].place) or any(each in place.documents for place in places)
    )
    starts = [*(p.start for p in places), *(text.find(str(year)) for year in years), name.start]
    start = min(each for each in starts if each >= 0)
    return replace(
        name, documents=own, text=name.text if own else text[start : name.end].strip("《》")
    )


def _way(question: Question, own: str, origins: Sequence[Origin]) -> Way:
    if cues.CHANGES.search(own) and _is_about_editions(question, own, origins):
        return "changes"
    if cues.SURVEY.search(own) and not question.kind:
        return "survey"
    if question.names and question.asks_for_problems:
        return "survey"
    if cues.ALL.search(own) and not question.kind:
        return "all"
    several = len(question.years) > 1 or sum(name.kind != "title" for name in question.names) > 1
    if question.operation and (
        several
        or question.operation in ("average", "share", "ratio")
        or (question.operation == "sum" and "、" in own)
    ):
        return "compute"
    # 上海的科技创新 asks nothing of its documents, and so asks for what they have.
    is_topic = not (question.kind or ASKING.search(own) or "?" in own)
    is_of_documents = any(name.documents and name.kind != "owner" for name in question.names)
    return "survey" if is_topic and is_of_documents and len(question.topic) < 6 else "fact"


def _is_about_editions(question: Question, own: str, origins: Sequence[Origin]) -> bool:
    named = {each for name in question.names if name.kind == "title" for each in name.documents}
    titles = {short_title(origins[each].title or origins[each].label) for each in named}
    if len(titles) > 1 and not cues.EDITIONS.search(own):
        return False  # two documents are compared, and neither is an edition of the other
    if cues.EDITIONS.search(own) or question.editions or any(origins[each].law for each in named):
        return True
    has_topic = bool(replace(question, way="changes").topic)
    opens = re.match(r"what(?: has|'s| is)? (?:changed|new)", own)
    is_of_several = sum(name.kind != "title" for name in question.names) > 1
    about = opens or question.lacking or len(named) > 1 or not has_topic
    return bool(opens) or (bool(about) and not question.dates and not is_of_several)
