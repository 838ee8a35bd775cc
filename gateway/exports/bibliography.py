"""A report's sources for a reference manager or a Chinese journal, in order of first citation.

Only what a source's card holds is written: a missing publisher or page range is never guessed.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from factdesk.contracts.language import HAN_CHARACTER, language_of
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import Report
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import one_line
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.render.references import link_of, listed_sources

Style = Literal["bibtex", "gbt7714"]

Kind = Literal["article", "conference", "official", "online", "other"]

MAX_NAMED = 3  # GB/T 7714-2015, 8.1.2
_GBT_MARKS: dict[Kind, str] = {
    "article": "J",
    "conference": "C",
    "official": "A",
    "online": "EB",
    "other": "Z",
}
_MEETING = re.compile(r"\b(?:conference|workshop|symposium|meeting|congress)\b|会议|论文集", re.I)
_PREPRINTS = re.compile(r"rxiv\b|\bssrn\b|\bpreprints?\b", re.I)
_BODY = re.compile(r"\b(?:and|consortium|collaboration|group|team|committee|project)\b", re.I)
_YEAR = re.compile(r"\d{4}")
_TEX = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_"}
    # BibTeX counts a brace even after a backslash, so one on its own would swallow the file.
    | {
        c: f"\\text{name}{{}}"
        for c, name in {
            "\\": "backslash",
            "{": "braceleft",
            "}": "braceright",
            "~": "asciitilde",
            "^": "asciicircum",
            "<": "less",
            ">": "greater",
            "|": "bar",
        }.items()
    }
)


@dataclass(frozen=True)
class _Name:
    family: str  # the whole name, where it is a body's or cannot be split
    given: str = ""


@dataclass(frozen=True)
class _Work:
    card: SourceCard
    kind: Kind
    title: str
    names: tuple[_Name, ...]
    date: str
    link: str
    remark: str  # what a reader must know before relying on it

    @property
    def year(self) -> str:
        return found[0] if (found := _YEAR.match(self.date)) else ""


def bibtex_of(report: Report, cards: Iterable[SourceCard]) -> str:
    """In UTF-8, for BibTeX or biblatex."""
    entries, keys = [], set()
    for work in _works(report, cards):
        key = stem = _key(work)
        number = 1
        while key in keys:
            number += 1
            key = f"{stem}-{number}"
        keys.add(key)
        type_ = {"article": "article", "conference": "inproceedings"}.get(work.kind, "misc")
        fields = "".join(f"  {name} = {{{text}}},\n" for name, text in _fields(work) if text)
        entries.append(f"@{type_}{{{key},\n{fields}}}\n")
    return "\n".join(entries)


def gbt7714_of(report: Report, cards: Iterable[SourceCard]) -> str:
    """The numeric style (顺序编码制) of GB/T 7714-2015, one reference a line."""
    return "".join(f"[{n}] {_gbt(work)}\n" for n, work in enumerate(_works(report, cards), 1))


def _works(report: Report, cards: Iterable[SourceCard]) -> Iterator[_Work]:
    by_id = {card.id: card for card in cards}
    say = Phrases("report", report.language)
    for source in listed_sources(report):
        card, link = by_id[source.id], link_of(source)
        remarks = (
            (card.retracted, say("cited_retracted")),
            (source.superseded, say("cited_superseded")),
        )
        yield _Work(
            card=card,
            kind=_kind(card, link),
            title=_unmarked(one_line(card.title)),
            names=_names(card),
            date=one_line(card.about.date) or str(card.year or ""),
            link=link,
            remark=", ".join(words for applies, words in remarks if applies),
        )


def _kind(card: SourceCard, link: str) -> Kind:
    if card.kind == "paper" and card.venue and not _PREPRINTS.search(card.venue):
        return "conference" if _MEETING.search(card.venue) else "article"
    if card.about.official:
        return "official"
    return "online" if link else "other"


def _unmarked(title: str) -> str:
    return title[1:-1] if re.fullmatch("《[^《》]+》", title) else title


def _names(card: SourceCard) -> tuple[_Name, ...]:
    """Only a paper's authors are known to be people: a file's may be an office."""
    written = [name for name in map(one_line, card.about.authors or [card.about.issuer]) if name]
    are_people = card.kind == "paper" and bool(card.about.authors)
    return tuple(_person(name) if are_people else _Name(name) for name in written)


def _person(name: str) -> _Name:
    if HAN_CHARACTER.search(name) or _BODY.search(name):
        return _Name(name)
    family, comma, given = name.partition(",")
    if comma:
        return _Name(family.strip(), given.replace(",", "").strip())
    words = name.split()
    if len(words) > 1 and words[-1].isupper() and len(words[-1]) <= 3 and not name.isupper():
        return _Name(" ".join(words[:-1]), " ".join(words[-1]))  # as PubMed writes them
    # A particle such as "van" starts the family name.
    start = next((at for at, word in enumerate(words) if at and word.islower()), len(words) - 1)
    return _Name(" ".join(words[start:]), " ".join(words[:start]))


def _key(work: _Work) -> str:
    def letters(text: str) -> list[str]:
        plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        return re.findall("[a-z]{2,}", plain.lower())

    author = "".join(letters(work.names[0].family))[:20] if work.names else ""
    word = next((word[:20] for word in letters(work.title) if len(word) > 3), "")
    # With no Latin letters to go by, the digest keeps the key the same from export to export.
    return (
        f"{author}{work.year}{word}" if author or word else f"ref{work.year}{work.card.digest[:6]}"
    )


def _fields(work: _Work) -> Iterator[tuple[str, str]]:
    card = work.card
    yield "author", " and ".join(map(_tex_name, work.names))
    yield "title", f"{{{_tex(work.title)}}}"  # the inner braces keep its capitals
    venue = {"article": "journal", "conference": "booktitle"}.get(work.kind, "howpublished")
    filed_as = card.name if not work.link and card.name != card.title else ""
    yield venue, _tex(card.venue or card.about.number or filed_as)
    yield "year", work.year
    yield "doi", _verbatim(card.doi)
    yield "eprint", _verbatim(card.arxiv_id)
    yield "archiveprefix", "arXiv" if card.arxiv_id else ""
    yield "url", work.link
    yield "urldate", _tex(card.accessed) if work.link else ""
    yield "note", work.remark


def _tex_name(name: _Name) -> str:
    return f"{_tex(name.family)}, {_tex(name.given)}" if name.given else f"{{{_tex(name.family)}}}"


def _tex(text: str) -> str:
    return one_line(text).translate(_TEX)


def _verbatim(identifier: str) -> str:
    """Styles print these fields as they are, so what TeX would act on is percent-encoded."""
    return quote(one_line(identifier), safe="/:;()<>[]+")


def _gbt(work: _Work) -> str:
    card, year = work.card, work.year
    title = ": ".join(filter(None, (work.title, one_line(card.about.number))))
    title += f"[{_GBT_MARKS[work.kind]}{'/OL' if work.link else ''}]"
    venue, accessed = one_line(card.venue), f"[{card.accessed}]" if work.link else ""
    if work.kind == "article":
        where = [title, ", ".join(filter(None, (venue, year))) + accessed]
    elif work.kind == "conference":
        where = [f"{title}//{venue}", year + accessed]
    elif work.link:
        where = [title, (f"({work.date})" if work.date else "") + accessed]
    else:
        where = [title, work.date]
    doi = one_line(card.doi)
    # The standard leaves the DOI out where the address holds it.
    doi = f"DOI:{doi}" if doi and doi.lower() not in work.link.lower() else ""
    parts = (_gbt_names(work), *where, work.link, doi, work.remark)
    return " ".join(f"{part.removesuffix('.')}." for part in parts if part)


def _gbt_names(work: _Work) -> str:
    def written(name: _Name) -> str:
        if not name.given:
            return name.family
        initials = (part[0] for part in re.split(r"[\s.-]+", name.given) if part)
        return " ".join((name.family, *initials)).upper()

    names = [written(name) for name in work.names[:MAX_NAMED]]
    if len(work.names) > MAX_NAMED:
        names.append("等" if language_of(names[0]) == "zh" else "et al")
    return ", ".join(names)


def references_of(dossier: Dossier, style: Style) -> str:
    report = dossier.report
    write = bibtex_of if style == "bibtex" else gbt7714_of
    return write(report, dossier.package.content.inputs.sources)
