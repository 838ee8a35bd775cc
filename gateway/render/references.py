"""References, written from stored source cards and never by a model."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from msgspec.structs import replace

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import Report, ReportCitation, ReportSource
from factdesk.gateway.render.text import place_of, unwrap, without_stop

MAX_AUTHORS = 3
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]", re.IGNORECASE)


@dataclass(frozen=True)
class Note:
    """One place in one source."""

    source: ReportSource
    place: str
    quote: str = ""  # where the text shows only a part of it
    short_place: str = ""  # for a footnote, which shares its page with the text


def named_sources(report: Report) -> dict[str, ReportSource]:
    """By id, what a reference names. Each run takes its own snapshot of a page or a paper, but
    one that was found unchanged is one reference."""
    first: dict[object, ReportSource] = {}
    return {
        s.id: first.setdefault((s.url, s.digest, s.superseded, s.retracted) if s.url else s.id, s)
        for s in report.sources
    }


def listed_sources(report: Report) -> list[ReportSource]:
    """The list of references, in order of first citation."""
    return list(dict.fromkeys(named_sources(report).values()))


def notes_of(
    citations: Iterable[ReportCitation], sources: Mapping[str, ReportSource], say: Phrases
) -> tuple[Note, ...]:
    notes = (
        Note(sources[c.source_id], _place(c, 2, say), short_place=_place(c, 1, say))
        for c in citations
    )
    return tuple(dict.fromkeys(notes))


def _place(citation: ReportCitation, depth: int, say: Phrases) -> str:
    """With the lowest `depth` headings. An article needs none, nor does a page in a footnote."""
    locator = citation.locator
    is_exact = locator.article or (depth == 1 and (locator.page or locator.sheet))
    headings = () if is_exact else locator.headings[-depth:]
    row = locator.row if locator.sheet or not (locator.page or headings) else None
    place = place_of(replace(locator, headings=headings, row=row), say)
    return say.join("comma", [place, say("ocr") if citation.ocr else ""])


def short_title(source: ReportSource, say: Phrases, remark: str = "") -> str:
    """With the date, which is what tells two versions of one law apart."""
    title = unwrap(source.title)
    if source.title != source.name and not title.startswith("《"):
        title = say("title", text=title.replace("《", "〈").replace("》", "〉"))
    return say.aside(title, say.join("comma", [say.date(source.date), remark]))


def _title(source: ReportSource, say: Phrases) -> str:
    remarks = {
        "basis_superseded": source.superseded,
        "retracted": source.retracted,
        "abstract_only": source.abstract_only,
        "location_unknown": source.location_unknown,
    }
    return short_title(source, say, say.join("comma", (say(k) for k, v in remarks.items() if v)))


def note_text(note: Note, say: Phrases, *, with_file: bool) -> str:
    """Enough to find the place. The file is named once, unless its title does not tell."""
    cited = say.join("comma", [_title(note.source, say), note.place])
    return _sentences([cited, _file(note.source, say) if with_file else ""], say)


def namesakes(sources: Iterable[ReportSource], say: Phrases) -> set[str]:
    """The ids of those that only their files tell apart."""
    titles = {source.id: _title(source, say) for source in sources}
    counts = Counter(titles.values())
    return {id_ for id_, title in titles.items() if counts[title] > 1}


def quote_text(note: Note, say: Phrases) -> str:
    return say("space") + say("reads", text=unwrap(note.quote)) if note.quote else ""


def full_text(source: ReportSource, place: str, say: Phrases) -> str:
    authors = say.join("and", source.authors[:MAX_AUTHORS])
    if len(source.authors) > MAX_AUTHORS:
        authors += say("others")
    cited = say.join("comma", [_title(source, say), source.number, place])
    accessed = say("accessed", date=say.date(source.accessed)) if source.url else ""
    official = say("official") if source.official else ""
    return _sentences(
        [authors or source.issuer, cited, _file(source, say), accessed, official], say
    )


def link_of(source: ReportSource) -> str:
    """Empty unless it is a web address: any other scheme could run or open something."""
    url = (source.url or "").strip()
    return quote(url, safe="%/:?#@!$&'*+,;=~()[]") if _WEB_ADDRESS.match(url) else ""


def _file(source: ReportSource, say: Phrases) -> str:
    if link_of(source):
        return ""
    name = source.path or source.name
    version = say("version", number=source.version) if source.version > 1 else ""
    if name == source.title and not version:
        return ""
    return say("file", name=say.aside(name, version))


def _sentences(parts: Iterable[str], say: Phrases) -> str:
    return say.join("space", (without_stop(part) + say("stop") for part in parts if part))
