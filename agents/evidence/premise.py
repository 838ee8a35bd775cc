"""What the entailment model is given to read: the passages, with what they leave to context."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from factdesk.agents.evidence.evidence import LONGEST_EXCERPT_WORDS, Evidence
from factdesk.agents.evidence.parties import names
from factdesk.agents.evidence.qualifiers import qualifiers
from factdesk.agents.evidence.reading import Line
from factdesk.agents.evidence.reasons import reason
from factdesk.agents.evidence.wording import looks_ahead
from factdesk.agents.text.clauses import SEMICOLON, clause_spans
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import count_words, language_of

SHORT_CHINESE_WORDS = 14

_REPORTED = re.compile(
    r"According to [^,]{3,40}, |(?:[A-Z][\w.'’-]* ){1,5}"
    r"(?:said|told the \w+|noted|stated|explained|pointed out|mentioned) that "
)

# Entailment models do not read the signs of a table of features.
_TICKS = str.maketrans(dict.fromkeys("✅✓✔", "yes") | dict.fromkeys("❌✗✘", "no"))

Span = tuple[int, int]


def premise_of(evidence: Evidence, superseded: Collection[str] = ()) -> str:
    pieces = []
    is_old = {r: r.source.card.id in superseded for r in evidence.readings}
    in_order = sorted(evidence.lines, key=lambda x: (evidence.readings.index(x.reading), x.start))
    for reading, group in groupby(in_order, key=lambda line: line.reading):
        lines, said = list(group), ""
        openings = [_opening(line, evidence) for line in lines]
        pieces += _headings(lines, openings, evidence)
        if len(set(is_old.values())) > 1:  # or two editions would read as a contradiction
            when = reason("formerly" if is_old[reading] else "now", reading.language)
            openings = [when + opening for opening in openings]
        for line, opening in zip(lines, openings, strict=True):
            pieces.append(("" if opening == said else opening) + _excerpt(line, evidence))
            said = opening
    language = language_of(evidence.wanted.text)
    pieces += [reason(f"sum_{each.way}", language, f.written) for f, each in evidence.sums.items()]
    *earlier, last = filter(None, pieces)
    return " ".join([*map(_closed, earlier), last])


def hypothesis_of(evidence: Evidence) -> str:
    """Code has seen who speaks, so "X told the committee that" is put as the premise puts it."""
    text, speakers = evidence.wanted.text, {line.context.speaker for line in evidence.lines}
    reported = _REPORTED.match(text)
    if not reported or speakers != set(evidence.parties.speakers) or len(speakers) != 1:
        return text
    is_theirs = evidence.parties.speaker_terms.intersection(terms(reported[0]))
    return reason("by_speaker", "en", *speakers) + text[reported.end() :] if is_theirs else text


def _opening(line: Line, evidence: Evidence) -> str:
    """Whose line it is and for when, as far as the claim says so and the line does not."""
    claim, context, language = evidence.wanted.text, line.context, line.reading.language
    subject = context.subject if names(claim, context.subject) else ""
    years = [y for y in context.years if y in evidence.wanted.years and str(y) not in line.text]
    opening = reason("in_year", language, years[0]) if len(years) == 1 else ""
    if subject and not names(line.text, subject):
        opening += reason("of_subject", language, subject)
    if context.speaker in evidence.parties.speakers and context.speaker not in line.text:
        opening += reason("by_speaker", language, context.speaker)
    if context.mood == "plan" and looks_ahead(claim) and not looks_ahead(line.text):
        opening += reason("as_plan", language)
    return opening


def _headings(lines: list[Line], openings: list[str], evidence: Evidence) -> list[str]:
    """The title and headings, where the claim has words from them that the lines lack."""
    held = (terms(" ".join(openings)), *(line.terms for line in lines))
    lacking = set(terms(evidence.wanted.text)).difference(*held)
    above = [lines[0].reading.title]
    for line in lines:
        headings = line.context.headings if any(openings) else line.block.locator.headings
        above += [*headings, line.block.locator.article]
    least = 2 if any(openings) and lines[0].reading.language == "zh" else 1
    wanted = (text for text in dict.fromkeys(above) if len(lacking & set(terms(text))) >= least)
    return [text[:200] for text in wanted]


def _closed(piece: str) -> str:
    """A title or a table row has no full stop, and would run on into the next line."""
    piece = piece.rstrip("，；") if language_of(piece) == "zh" and len(piece) > 1 else piece
    if not piece[-1].isalnum() and piece[-1] != "%":
        return piece
    return piece + ("。" if language_of(piece) == "zh" else ".")


def _excerpt(line: Line, evidence: Evidence) -> str:
    """Figures that code found equal are written as the claim has them: models cannot convert."""
    same = sorted(
        (b.match.slot.figure.span, b.claimed.written)
        for b in evidence.bindings
        if b.match and b.match.line is line
        if line.block.kind == "table_row" or _is_respelled(b.match.written, b.claimed.written)
        if b.match.slot.figure.bound == b.claimed.figure.bound or b.claimed.figure.bound == "about"
    )
    pieces = []
    for start, end in _kept(line, evidence):
        for (first, last), written in same:
            if start <= first < end:
                pieces += [line.text[start:first], written]
                start = last
        pieces.append(line.text[start:end])
    return "".join(pieces).translate(_TICKS).strip()


def _is_respelled(stated: str, claimed: str) -> bool:
    return re.sub(r"[^\d.]", "", stated) != re.sub(r"[^\d.]", "", claimed) or (
        language_of(stated) == language_of(claimed) and stated not in claimed
    )


def _kept(line: Line, evidence: Evidence) -> list[Span]:
    """Of a row, its label and the cells in question. Of a long sentence, the clauses that count."""
    cells = [stated.slot.clause for stated in evidence.stated if stated.line is line]
    if line.block.kind == "table_row" and cells:
        return sorted({clause_spans(line.text, SEMICOLON)[0], *cells})
    chinese = line.reading.language == "zh" and not line.reading.is_short
    if chinese and evidence.same_language and line.words > SHORT_CHINESE_WORDS:
        start, end = evidence.core(line)
        governing = [(q.start, q.end) for q in qualifiers(line.text, start, end)]
        if count_words(line.text[start:end]) <= LONGEST_EXCERPT_WORDS:
            return sorted([(start, end), *governing])
    if line.words <= max(LONGEST_EXCERPT_WORDS, 1.5 * count_words(evidence.wanted.text)):
        return [(0, len(line.text))]
    return [_fullest_run(line.text, set(terms(evidence.wanted.text)))]


def _fullest_run(text: str, sought: set[str]) -> Span:
    pieces = list(_pieces(text))
    found = [sought.intersection(terms(text[start:end])) for start, end in pieces]
    sizes = [count_words(text[start:end]) for start, end in pieces]
    runs = []
    for first in range(len(pieces)):
        last = first + 1
        while last < len(pieces) and sum(sizes[first : last + 1]) <= LONGEST_EXCERPT_WORDS:
            last += 1
        runs.append((len(set().union(*found[first:last])), -first, last))
    _, first, last = max(runs)
    return pieces[-first][0], pieces[last - 1][1]


def _pieces(text: str) -> Iterator[Span]:
    for start, end in clause_spans(text):
        for piece in re.finditer(r"(?s).{1,120}(?:\s|$)|.{1,60}", text[start:end]):
            yield start + piece.start(), start + piece.end()
