"""What several documents put in their headings, or several papers in their titles and abstracts."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from factdesk.agents.maps.builder import MapBuilder, clipped
from factdesk.agents.maps.phrases import comparable, phrases_in
from factdesk.agents.maps.works import Span, Work, shared_ending
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.language import language_of

MOST_THEMES = 10
MOST_DRAWN = 5  # in the graph, where each brings an edge from every document
MOST_DRAWN_EDGES = 30
MOST_HEADLINES = 80  # of one document
MOST_CANDIDATES = 600
HEADLINE_CHARACTERS = 70
SECTION_BLOCKS, SECTION_CHARACTERS = 8, 1_500  # read under a heading, and of each block

_NUMBER = (
    r"(?:[（(][一二三四五六七八九十]{1,3}[)）]|[一二三四五六七八九十]{1,3}[是、]|\d[\d.]{0,6}\s)\s?"
)
_A_TASK = re.compile(
    r"(?:(?!\w+(?:ing|[^s]s|ly) )[\w-]+ ){1,2}(?:\w+(?:ation|ction|ition|ssion|ysis)"
    r"|learning|modell?ing|processing|answering|understanding|reasoning|retrieval|therapy)"
)
_SENTENCE_END = re.compile(r"\w\.(?:\s|$)")
_NUMBERED = re.compile(_NUMBER)
_LEAD = re.compile(rf"{_NUMBER}([^。；：\n]{{6,{HEADLINE_CHARACTERS}}})。")


class Mention(NamedTuple):
    work: Work
    span: Span | None  # None: in its title


class _Line(NamedTuple):
    span: Span | None
    key: str
    section: str | None = None  # the sentences under an English heading, in lower case

    def is_about(self, key: str) -> bool:
        """A menu's "Contact us" heads no sentences on contacting; a theme's heading does."""
        words = key.split() if self.section is not None else []
        return key in self.key and all(word in (self.section or "") for word in words)


def draw_themes(
    builder: MapBuilder, works: Sequence[Work], names: Mapping[str, str], *, in_graph: bool
) -> None:
    """Laws are left out: all that their headings share is 总则 and 法律责任."""
    themes = themes_of([work for work in works if not work.is_rule], names.values())
    ending = shared_ending({work.label for each in themes.values() for work, _ in each})
    heading, edges = builder.heading("themes"), 0
    for rank, (phrase, mentions) in enumerate(themes.items()):
        grounds = [work.ground(span) for work, span in mentions]
        node, edges = "", edges + len(mentions)
        by_headings = not any(work.abstract for work, _ in mentions)  # papers have citations
        if in_graph and by_headings and rank < MOST_DRAWN and edges <= MOST_DRAWN_EDGES:
            node = builder.node(phrase, "concept", grounds)
        branch = builder.branch(heading, phrase, grounds, node=node)
        for (work, span), ground in zip(mentions, grounds, strict=True):
            builder.edge((work.id, node), "applies_to", [ground], "takes_up")
            label = names.get(work.id, work.label)
            if span and not work.abstract:
                name = work.label.removesuffix(ending)
                label = builder.say("labelled", name=name, text=clipped(work.words(span), 100))
            builder.branch(branch, label, [ground], node=work.id)


def themes_of(works: Sequence[Work], taken: Iterable[str]) -> dict[str, list[Mention]]:
    """The most widely shared first. No theme holds another, or is a name that is `taken`."""
    lines: dict[Work, list[_Line]] = {}
    wordings: dict[str, str] = {}
    offered: Counter[str] = Counter()
    for work in works:
        spans = list(_headlines(work))[:MOST_HEADLINES]
        texts = [work.words(span) if span else work.title for span in spans]
        lines[work] = [
            _Line(span, comparable(text), _section(work, span, text))
            for span, text in zip(spans, texts, strict=True)
        ]
        for at, text in enumerate(texts):
            # An abstract is loosely worded, so only what reads like a task or a technique counts.
            is_loose = at and work.abstract
            for phrase in (p for p in phrases_in(text) if not is_loose or _A_TASK.fullmatch(p)):
                wordings.setdefault(key := comparable(phrase), _in_sentence_case(phrase))
                offered[key] += 1
    for name in taken:
        offered.pop(comparable(name), None)
    whole = {work: "\n".join(line.key for line in lines[work]) for work in works}
    sharing = {
        key: [w for w in works if key in whole[w] and any(each.is_about(key) for each in lines[w])]
        for key, _ in offered.most_common(MOST_CANDIDATES)
    }
    chosen: list[str] = []
    for key in sorted(sharing, key=lambda k: (-len(sharing[k]), -offered[k], -len(k))):
        if len(sharing[key]) > 1 and not any(_repeats(key, other, sharing) for other in chosen):
            chosen.append(key)
        if len(chosen) == MOST_THEMES:
            break
    for key in chosen:  # 政府自身 is nothing without its 建设
        if all(f"{key}建 设 " in whole[work] for work in sharing[key]):
            wordings[key] += "建设"
    return {
        wordings[key]: [_mention(work, lines[work], key) for work in sharing[key]] for key in chosen
    }


def _repeats(key: str, other: str, sharing: Mapping[str, list[Work]]) -> bool:
    """So does "language processing" after "natural language", in the same papers."""
    is_akin = key.isascii() and bool(set(key.split()) & set(other.split()))
    return key in other or other in key or (is_akin and {*sharing[key]} <= {*sharing[other]})


def _mention(work: Work, lines: Sequence[_Line], key: str) -> Mention:
    """A report looks back before it looks ahead, so its last heading says what it means to do."""
    spans = [line.span for line in lines if line.is_about(key)]
    return Mention(work, spans[0] if work.abstract else spans[-1])


def _headlines(work: Work) -> Iterator[Span | None]:
    if work.abstract:
        yield None
        yield from sentence_spans(work.text, *work.abstract)
        return
    headings = set(work.headings)
    for block in work.blocks:
        if block in headings:
            number = _NUMBERED.match(work.text, block.start, block.end)
            yield number.end() if number else block.start, block.end
        elif block.is_evidence and (lead := _LEAD.match(work.text, block.start, block.end)):
            yield lead.span(1)


def _section(work: Work, span: Span | None, heading: str) -> str | None:
    if not span or work.abstract or language_of(heading) != "en":
        return None
    first = bisect_left(work.blocks, span[1], key=lambda block: block.start)
    # A subheading may stand between a heading and its first sentence.
    below = dropwhile(
        lambda block: block.kind == "heading", work.blocks[first : first + SECTION_BLOCKS]
    )
    prose = takewhile(lambda block: block.kind != "heading", below)
    texts = (work.text[b.start : min(b.end, b.start + SECTION_CHARACTERS)] for b in prose)
    return " ".join(text for text in texts if _SENTENCE_END.search(text)).casefold()


def _in_sentence_case(phrase: str) -> str:
    lowered = re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), phrase)
    return lowered[0].upper() + lowered[1:]
