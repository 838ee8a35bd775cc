"""Widens a statement into a quote that stands alone."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from factdesk.agents.reading.statements import statements_in
from factdesk.agents.text.terms import terms
from factdesk.contracts.documents import Block, Document
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.passages import Statement
from factdesk.contracts.sources import Citation, Source

Range = tuple[int, int]

BLOCKS_BEFORE = 40
BLOCKS_AFTER = 80  # the longest list that is quoted whole
SHORT_LIST_WORDS = 60  # a list this short is quoted whole even for one of its items

_PRONOUN = re.compile(
    r"(?:[^,.;:]{1,40}, )?(?i:he|she|it|they|his|her|its|their)\b(?! (?:is|was) \w+ (?:to|that)\b)"
    r"|(?:[^，。；]{1,16}，)?(?:他|她|它|其(?![他中余次实]))"
)
_SUBJECT_PRONOUN = re.compile(r"(?:[^,.;:]{1,40}, )?(?i:he|she|it|they)\b|[他她它](?!们?的)")
_PERSON = re.compile(r"\b(?i:he|she|his|her)$|[他她]$")
# After "Ash Hall is a manor house", "it" is Ash Hall, and the name alone will do.
_DEFINES = re.compile(
    r"[A-Z\d][^.;:()]{1,70}?(?: \([^\d()]{1,30}\)|(?=\s?\(| (?:is|was|are|were) ))"
    r"(?=.{0,120}? (?:is|was|are|were) (?:an?|one of|the) )"
)
_POINTS_BACK = re.compile(
    r"(?:This|These|That|Those|Such|Both|There(?:fore|after)|However|Instead|Thus|Hence"
    r"|The (?:former|latter|same)|As a result)\b"
    r"|这|此[外后时举]|该|上述|前述|其中|对此|为此|因此|但|然而|否则|[前后]者|逾期|這|該"
)
_EARLIER_CLAUSE = re.compile(r"前[一两二三]?款|(?i:the (?:preceding|previous) paragraph)")
_EXCEPTION = re.compile(
    r"但|不过|(?:Except|Unless|Provided that|This does not apply)\b"
    r"|[^。]{0,120}(?:不受前款|不适用前款|不在此限)"
)


@dataclass(frozen=True)
class Wanted:
    """What the question needs of a quote."""

    max_words: float
    whole_lists: bool = False
    terms: frozenset[str] = frozenset()


class _Surroundings:
    """The statements under its heading that it could need: cutting all of them is slow."""

    def __init__(self, document: Document, statement: Statement) -> None:
        self.document = document
        first = block_at(document, (statement.lead or statement).start)
        if leans_back(_opening(statement)):
            first = max(0, first - BLOCKS_BEFORE)
        here = block_at(document, statement.start)
        blocks, place = document.blocks[first : here + BLOCKS_AFTER], document.blocks[here].locator
        near = []
        for block, each in statements_in(document.text, blocks):
            if (block.locator.headings, block.locator.article) == (place.headings, place.article):
                near.append((block, each))
                if each.start >= statement.end and not (each.lead or place.article):
                    break
        self.blocks: list[Block] = [block for block, _ in near]
        self.statements: list[Statement] = [each for _, each in near]
        self.at = max(0, bisect_right(self.statements, statement.start, key=lambda s: s.start) - 1)

    def items_under(self, lead_start: int) -> list[Range]:
        return [_range(s) for s in self.statements if s.lead and s.lead.start == lead_start]

    def words(self, ranges: list[Range]) -> float:
        return sum(count_words(self.document.text[start:end]) for start, end in set(ranges))


def widen(document: Document, statement: Statement, wanted: Wanted) -> list[Range]:
    """The spans to quote, in order: the statement, and whatever it cannot be read without."""
    around = _Surroundings(document, statement)
    ranges = _with_list(around, statement, wanted)
    for more in (_exceptions(around, ranges), _antecedent(around, statement, wanted, ranges)):
        ranges += more
    return sorted(set(ranges))


def leans_back(text: str) -> bool:
    """Whether it opens with a word that only the sentence before explains."""
    return bool(_POINTS_BACK.match(text) or _PRONOUN.match(text) or _EARLIER_CLAUSE.search(text))


def opens_with_person(text: str) -> bool:
    return bool((pronoun := _PRONOUN.match(text)) and _PERSON.search(pronoun.group()))


def _opening(statement: Statement) -> str:
    return statement.lead.quote if statement.lead else statement.text


def _with_list(around: _Surroundings, statement: Statement, wanted: Wanted) -> list[Range]:
    if statement.lead is None:
        ranges = [_range(statement)]
        for item in around.items_under(statement.start):
            if len(ranges) > 1 and around.words([*ranges, item]) > wanted.max_words:
                break
            ranges.append(item)
        return ranges
    lead = (statement.lead.start, statement.lead.end)
    whole = [lead, *around.items_under(lead[0]), _range(statement)]
    # Clauses of one sentence are separate facts, where a provision's items belong together.
    inline = block_at(around.document, lead[0]) == block_at(around.document, statement.start)
    short = 0 if inline else min(wanted.max_words, SHORT_LIST_WORDS)
    limit = wanted.max_words if wanted.whole_lists else short
    return whole if around.words(whole) <= limit else [lead, _range(statement)]


def _exceptions(around: _Surroundings, ranges: list[Range]) -> list[Range]:
    end = max(ranges)[1]
    following = [s for s in around.statements if s.start >= end]
    if not following:
        return []
    in_article = bool(around.blocks[around.at].locator.article)
    rest = following if in_article else following[:1]
    return [
        _range(s)
        for s in rest
        if (found := _EXCEPTION.match(s.text)) and (s is following[0] or "前款" in found.group())
    ][:1]


def _antecedent(
    around: _Surroundings, statement: Statement, wanted: Wanted, ranges: list[Range]
) -> list[Range]:
    opening = _opening(statement)
    earlier = [at for at, s in enumerate(around.statements) if s.end <= min(ranges)[0]]
    if _EARLIER_CLAUSE.search(opening):
        return _earlier_clause(around, earlier, wanted.max_words - around.words(ranges))
    title = _title(around.document)
    subject = set(terms(around.document.about.title.partition("(")[0]))
    if _POINTS_BACK.match(opening) and earlier:
        return _with_lead(around.statements[earlier[-1]])
    if pronoun := _PRONOUN.match(opening):
        # "Its rivals are Rovers. They…" has a new subject; "His father was a smith. He…" has not.
        passed_over = _PRONOUN if _PERSON.search(pronoun.group()) else _SUBJECT_PRONOUN
        back = (around.statements[at] for at in earlier[::-1])
        before = next((each for each in back if not passed_over.match(each.text)), None)
        # The title says who is meant in fewer words, if the sentence before opens with it too.
        if not before or (title and subject & set(terms(before.text[:40].partition(",")[0]))):
            return title
        if defined := _DEFINES.match(before.text):
            return [(before.start, before.start + defined.end())]
        return _with_lead(before)
    is_asked_about = subject and subject <= wanted.terms and not around.document.about.official
    # Under a heading of its own, a sentence is about that, and the citation names the document.
    is_its_subject = is_asked_about and not around.blocks[around.at].locator.headings
    return title if is_its_subject and not subject & set(terms(statement.in_full)) else []


def _earlier_clause(around: _Surroundings, earlier: list[int], room: float) -> list[Range]:
    own = around.blocks[earlier[-1] + 1] if earlier else None
    clause = [at for at in earlier if around.blocks[at] is not own]
    if not clause:
        return []
    last = around.statements[clause[-1]]
    start = around.document.blocks[block_at(around.document, (last.lead or last).start)].start
    ranges = [_range(s) for at in clause if (s := around.statements[at]).start >= start]
    return ranges if around.words(ranges) <= room else ranges[:1]


def _with_lead(statement: Statement) -> list[Range]:
    lead = [(statement.lead.start, statement.lead.end)] if statement.lead else []
    return [*lead, _range(statement)]


def _title(document: Document) -> list[Range]:
    title = document.about.title
    for block in document.blocks[:3] if title else ():
        at = document.text.find(title, block.start, block.end)
        if block.kind == "heading" and at >= 0:
            return [(at, at + len(title))]
    return []


def cite(source: Source, ranges: list[Range]) -> tuple[str, tuple[Citation, ...]]:
    """The text of a quote, with an ellipsis wherever words were passed over, and its citations."""
    document = source.document
    joined: list[Range] = []
    for start, end in sorted(ranges):
        same_block = joined and block_at(document, joined[-1][0]) == block_at(document, start)
        if same_block and not document.text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    chinese = language_of(" ".join(document.text[start:end] for start, end in joined)) == "zh"
    text, citations = "", []
    for at, (start, end) in enumerate(joined):
        block = document.blocks[block_at(document, start)]
        if at:
            before = document.blocks[block_at(document, joined[at - 1][0])]
            skipped = any(map(str.isalnum, document.text[joined[at - 1][1] : start]))
            if skipped:
                text += "……" if chinese else " … "
            elif before.kind == "heading":
                text += "\n"
            elif not chinese or text[-1].isalnum():
                text += " "
        quote = document.text[start:end]
        text += quote
        citations.append(Citation(source.card.id, start, end, quote, block.locator, block.ocr))
    if _stops_inside_list(document, joined):
        text += "……" if chinese else " …"
    return text, tuple(citations)


def _stops_inside_list(document: Document, ranges: list[Range]) -> bool:
    """A lead-in with only its first items would pass for the whole list."""
    last = block_at(document, ranges[-1][0])
    kinds = [block.kind for block in document.blocks[last : last + 2]]
    return len(ranges) > 1 and kinds == ["list_item", "list_item"]


def block_at(document: Document, offset: int) -> int:
    return max(0, bisect_right(document.blocks, offset, key=lambda block: block.start) - 1)


def _range(statement: Statement) -> Range:
    return statement.start, statement.end
