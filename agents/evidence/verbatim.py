"""Finds a sentence that is made of a source's own clauses, and sees what it leaves out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from factdesk.agents.evidence.qualifiers import Kind, cue, denial_after, kinds_of, qualifiers
from factdesk.agents.evidence.reading import LABEL, Line
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.text.clauses import CLAUSE_END
from factdesk.contracts.sources import Citation

MOST_STEPS = 5000
ENDLESS_CLAUSE = 300  # characters; such a clause can only be quoted by cutting it somewhere

# Marks that change a figure or a question stay; other punctuation and all space goes.
_KEPT = re.compile(r"[^\W_]|(?<=\d)[.,:/-](?=\d)|[%‰$€£¥<>≤≥=+?？]|(?<![A-Za-z])[-−](?=\d)")
_ELLIPSIS = re.compile(r"…|\.\.\.|\n")


@dataclass(frozen=True, eq=False)
class _Clause:
    line: Line
    start: int
    end: int
    key: str
    opens: bool  # its line starts here, or a citation does
    closes: bool  # a semicolon or the end of its line follows


def _key(text: str) -> str:
    return "".join(_KEPT.findall(text)).casefold()


def verbatim(statement: Statement, lines: Sequence[Line]) -> Ruling | None:
    """None unless the words are the source's, and what is left out is seen to matter or not."""
    clauses = [clause for line in lines for clause in _clauses(line, statement.cited)]
    objection = None
    for chain in _chains(statement.text, clauses):
        if any(clause.line.block.is_evidence for clause in chain):
            ruling = _rule(statement, chain)
            if ruling and ruling.verdict == "supported":
                return ruling
            objection = objection or ruling
    return objection


def _clauses(line: Line, cited: Sequence[Citation]) -> Iterator[_Clause]:
    text = line.text
    cuts = {0, len(text), *(found.end() for found in CLAUSE_END.finditer(text))}
    starts = {0, label.end() if (label := LABEL.match(text)) else 0}
    cuts |= starts
    own = (c for c in cited if c.source_id == line.reading.source.card.id)
    edges = [at - line.start for citation in own for at in (citation.start, citation.end)]
    for start, end in pairwise(sorted(cuts)):
        if end - start > ENDLESS_CLAUSE or line.block.kind == "heading":
            cuts.update(at for at in edges if start < at < end)
    for start, end in pairwise(sorted(cuts)):
        if key := _key(text[start:end]):
            closes = text[end - 1] in ";；" or not _key(text[end:][:20])
            first = end - len(text[start:end].lstrip())
            opens = start in starts or start in edges or first in edges
            yield _Clause(line, start, end, key, opens, closes)


def _chains(text: str, clauses: list[_Clause]) -> Iterator[list[_Clause]]:
    """Each way of spelling the text with these clauses, the most continuous first."""
    key = _key(text)
    breaks = {len(_key(text[: found.start()])) for found in _ELLIPSIS.finditer(text)}
    opening = defaultdict(list)
    for clause in reversed(clauses):  # the last is tried first
        opening[clause.key[0]].append(clause)
    waiting: list[tuple[int, list[_Clause]]] = [(0, [])]
    for _ in range(MOST_STEPS):
        if not waiting:
            return
        at, chain = waiting.pop()
        if at == len(key):
            yield chain
            continue
        if chain and key[at] in ".,:/-" and key[at] not in opening:  # "…in 2020." then "2021 was…"
            at += 1
        fitting = [
            clause
            for clause in opening.get(key[at], ())
            if key.startswith(clause.key, at)
            and (not chain or at in breaks or _may_follow(chain[-1], clause))
        ]
        fitting.sort(key=lambda c: (bool(chain) and c.line is chain[-1].line, c.start == 0))
        waiting += [(at + len(clause.key), [*chain, clause]) for clause in fitting]


def _may_follow(before: _Clause, clause: _Clause) -> bool:
    """Half a sentence must not run on into another, nor a lead-in into another list."""
    if clause.line is before.line:
        skips = clause.start > before.end and (clause.opens or before.closes)
        return _adjoin(before, clause) or skips or (before.closes and clause.opens)
    if not (before.closes and clause.opens):
        return False
    if before.line.text.endswith((":", "：")):
        goes_on = (
            clause.line.reading is before.line.reading and clause.line.start > before.line.start
        )
        near = clause.line.block_at <= before.line.block_at + 1
        return clause.line.lead is before.line or (goes_on and near)
    return True


def _adjoin(before: _Clause, clause: _Clause) -> bool:
    return before.end <= clause.start and not _key(clause.line.text[before.end : clause.start])


def _rule(statement: Statement, chain: list[_Clause]) -> Ruling | None:
    used: dict[Line, list[tuple[int, int]]] = defaultdict(list)
    for clause in chain:
        used[clause.line].append((clause.start, clause.end))
    for line, spans in used.items():
        if objection := left_out(statement, line, spans):
            return objection
        if hangs_on_negation(line, spans, has_lead=line.lead in used):
            return None
    in_order = sorted(used, key=lambda line: not line.block.is_evidence)
    cited = (_cite(line, used[line]) for line in in_order)
    return Ruling("supported", reason("verbatim", statement.language), tuple(cited), basis="quoted")


def _cite(line: Line, spans: list[tuple[int, int]]) -> Citation:
    start, end = min(spans)[0], max(spans)[1]
    start = end - len(line.text[start:end].lstrip())
    return line.cite(line.start + start, line.start + end)


def left_out(
    statement: Statement, line: Line, spans: list[tuple[int, int]], reworded: Collection[Kind] = ()
) -> Ruling | None:
    """The objection to saying only these spans of the line, if the rest takes them back."""
    language, after = statement.language, line.beside(1)
    dropped = [pair for pair in _dropped(line, spans) if _key(pair[1]) not in _key(statement.text)]
    cues = [cue("denial", words) for _, words in dropped]
    cues += [cue("denial", line.text[start:end]) for start, end in _gaps(line, spans)]
    cues += [denial_after(after.text) if after else ""]
    if (denied := next(filter(None, cues), "")) and not cue("denial", statement.text):
        return Ruling("reject", reason("denied", language, denied), (line.cite(),))
    for kind, words in dropped:
        if kind not in ("denial", "negation", *reworded):
            return Ruling("narrow", reason(f"drops_{kind}", language, short(words)), (line.cite(),))
    return None


def hangs_on_negation(line: Line, spans: list[tuple[int, int]], *, has_lead: bool) -> bool:
    """Whether a negation that is left out may govern these spans, as in "must not A, B or C"."""
    return any(kind == "negation" for kind, _ in _dropped(line, spans, has_lead=has_lead))


def _dropped(
    line: Line, spans: list[tuple[int, int]], *, has_lead: bool = False
) -> Iterator[tuple[Kind, str]]:
    if line.block.kind != "table_row":
        for each in dict.fromkeys(q for span in spans for q in qualifiers(line.text, *span)):
            if not any(start < each.end and each.start < end for start, end in spans):
                yield each.kind, line.text[each.start : each.end]
    if line.lead and not has_lead:
        kinds = kinds_of(line.lead.text, leads_in=True)
        yield from ((k, line.lead.text) for k in kinds if k in ("denial", "negation", "view"))


def _gaps(line: Line, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    edges = [0, *(at for span in sorted(spans) for at in span), len(line.text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
