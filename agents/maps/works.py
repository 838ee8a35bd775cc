"""A document on a map, with what is worked out about it at most once."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import PurePosixPath

from msgspec.structs import replace

from factdesk.agents.maps.builder import clipped
from factdesk.agents.maps.grounds import ground_in
from factdesk.agents.readers.paper_year import imprint_year
from factdesk.agents.sources.papers.paper import Paper
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.documents import About, Block, Document
from factdesk.contracts.maps.model import MAX_TEXT_CHARACTERS, Ground
from factdesk.contracts.maps.naming import free_id, slug, time_in
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import one_line

Span = tuple[int, int]

READ_CHARACTERS = 300_000  # of one document
QUOTE_REACH = 300  # characters either side of what a quote is for
ABSTRACT_CHARACTERS = 2_500
OPENING_CHARACTERS = 4_000

_EDITION = re.compile(
    r"\s*[(（][^()（）]{0,12}(?:修订|修正|修改|版|\d{4})[^()（）]{0,12}[)）]$|^中华人民共和国"
)
_RULE = re.compile(
    r"(?:法典?|条例|规定|细则|规则|章程|准则)(?:[(（].{2,8}[)）])?$"
    r"|\b(?:Act|Regulations?|Ordinance|Directive|By-?laws?)(?: \d{4})?$"
)
_ABSTRACT = re.compile(r"^\W{0,3}(?:Abstract|ABSTRACT|摘\s?要)\b[\s.:：—-]{0,4}", re.MULTILINE)


class Work:
    def __init__(self, source: Source) -> None:
        self.source, self.card = source, source.card
        self.text = source.document.text[:READ_CHARACTERS]
        self.blocks = [b for b in source.document.blocks if b.end <= READ_CHARACTERS]
        self.title = short_title(self.card.about.title or _stem(self.card.name)) or "?"
        self.date = time_in(self.card.about.date or str(self.card.year or "")) or ""
        self.year = int(self.date[:4]) if self.date else None
        # 方法 and 算法 end in 法 too, so a rule must also look like one.
        official = self.card.about.official or any(b.locator.article for b in self.blocks[:50])
        self.is_rule = self.card.kind != "paper" and official and is_rule_title(self.title)
        self.label = self.title
        if self.is_rule and self.year and str(self.year) not in self.title:
            self.label += f" ({self.year})" if self.title.isascii() else f"（{self.year}）"
        self.id = slug(self.label)
        self.is_replaced = False

    @cached_property
    def abstract(self) -> Span | None:
        """None unless it is a scholarly paper."""
        if self.card.abstract_only:
            return 0, min(len(self.text), MAX_TEXT_CHARACTERS)
        found = _ABSTRACT.search(self.text, 0, OPENING_CHARACTERS)
        if not found and self.card.kind != "paper":
            return None
        start = found.end() if found else 0
        later = (b.start for b in self.blocks if b.kind == "heading" and b.start > start)
        return start, min(next(later, len(self.text)), start + ABSTRACT_CHARACTERS)

    @cached_property
    def imprint(self) -> Span | None:
        """The line of a paper's first page that gives its year, if the text has kept one."""
        opening = ((b.start, b.end) for b in self.blocks if b.end <= 2 * OPENING_CHARACTERS)
        lines = opening if self.abstract and self.year else ()
        return next((s for s in lines if imprint_year([self.words(s)]) == str(self.year)), None)

    @cached_property
    def headings(self) -> list[Block]:
        title = self.card.about.title
        marked = (block for block in self.blocks if block.kind == "heading")
        return [block for block in marked if self.words((block.start, block.end)) not in title]

    def words(self, span: Span) -> str:
        return one_line(self.text[slice(*span)])

    def ground(self, span: Span | None = None) -> Ground:
        ground = ground_in(self.source, *(span or ()))
        # A paper service's record is not stored, so there is nothing for a span to index.
        return ground if self.card.id else replace(ground, start=None, end=None)

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """In its running text: not in headings, lists of contents or references."""
        for found in pattern.finditer(self.text):
            if (block := self.block_at(found.end() - 1)) and block.is_evidence:
                yield found

    def sentence_at(self, at: int) -> Span:
        block = self.block_at(at)
        start, end = (block.start, block.end) if block else (0, len(self.text))
        start, end = max(start, at - QUOTE_REACH), min(end, at + QUOTE_REACH)
        spans = sentence_spans(self.text, start, end)
        return next((span for span in spans if at < span[1]), (start, end))

    def block_at(self, at: int) -> Block | None:
        index = bisect_right(self.blocks, at, key=lambda block: block.start) - 1
        return self.blocks[index] if index >= 0 and at < self.blocks[index].end else None


def works_of(sources: Sequence[Source]) -> list[Work]:
    """Oldest first. Those that share a label are told apart by their files' names."""
    works = sorted(map(Work, sources), key=lambda w: (w.date, w.label, w.card.name, w.card.digest))
    shared, taken = Counter(work.id for work in works), set[str]()
    for work in works:
        if shared[work.id] > 1:
            card = work.card
            mark = f"v{card.version}" if card.version > 1 else card.path or card.name
            work.label += "" if mark == work.label else f" · {clipped(mark, 60)}"
        work.id = free_id(slug(work.label), taken)
        taken.add(work.id)
    return works


def source_of(paper: Paper) -> Source:
    """A paper's metadata, in the shape of a source that is not stored."""
    about = About(title=paper.label, authors=paper.authors, date=str(paper.year or ""))
    card = SourceCard(
        id="",
        name=paper.label,
        digest="",
        accessed="",
        url=paper.web_link or None,
        about=about,
        kind="paper",
        doi=paper.doi,
        arxiv_id=paper.arxiv_id,
        year=paper.year,
        venue=paper.venue,
        abstract_only=True,
        retracted=paper.retracted,
    )
    return Source(card, Document(paper.abstract, (Block(0, len(paper.abstract)),), about))


def paper_of(card: SourceCard) -> Paper:
    return Paper(card.title, card.about.authors, card.year, doi=card.doi, arxiv_id=card.arxiv_id)


def short_title(title: str) -> str:
    """What every version of a text is called."""
    return _EDITION.sub("", one_line(title[:1000]).strip("《》")).strip()


def shared_ending(labels: set[str]) -> str:
    """Such as 政府工作报告, which tells none of them from another."""
    columns = zip(*(label[:1:-1] for label in labels), strict=False)
    ending = "".join(c[0] for c in takewhile(lambda c: len(set(c)) == 1, columns))[::-1]
    return ending if len(ending) >= 4 and not ending.isascii() else ""


def is_rule_title(title: str) -> bool:
    return bool(_RULE.search(title))


def _stem(name: str) -> str:
    return PurePosixPath(name).stem if re.search(r"\.\w{2,4}$", name) else name
