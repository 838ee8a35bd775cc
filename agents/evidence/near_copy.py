"""Lays a sentence beside the source sentence that it nearly copies, and reads the differences.

A model overlooks one changed word in a long sentence; this cannot.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from factdesk.agents.evidence.qualifiers import Kind, attributes, cue, kinds_of
from factdesk.agents.evidence.reading import LABEL, Line
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.verbatim import hangs_on_negation, left_out
from factdesk.agents.evidence.wording import MODALS, content_terms, is_name, looks_ahead
from factdesk.agents.text.clauses import CLAUSE_END, clause_around
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import Quantity, quantities
from factdesk.agents.text.quantity_agreement import comparable, implies
from factdesk.agents.text.terms import terms
from factdesk.agents.text.years import is_measure
from factdesk.contracts.language import HAN, HAN_CHARACTER, count_words

LEAST_SHARED = 0.75  # of the sentence's words
MOST_EDITS = 4
LONG_CHINESE_WORDS = 25
SHORTEST_PIECE = 4  # words
SAME_NAME = 0.7  # of the letters; a name so like another is left to the model

_TOKEN = re.compile(
    rf"(?i:can(?=not\b)|[a-z]{{1,6}}(?=n['’]t\b)|n['’]t\b)|[{HAN}]|[^\W_{HAN}]+|[?？<>≤≥=]"
)
_SPELLED_OUT = {"n't": "not", "n’t": "not", "ca": "can", "wo": "will"}
_NEGATION = re.compile(
    r"\b(?:not|no|never|neither|nor|without|non)\b|没有|并[不未非]|尚未|[不未没无非勿]"
)
_AUXILIARY = re.compile(r"\b(?:do|does|did|an?|any|with|ever|always)\b|已经|[已了曾有是得]")
_NEGATING_WORDS = frozenset(["not", "no", "never", "do", "does", "did", "不", "未", "没"])
_PIECE_END = re.compile("(?<=[：；;])|(?<=: )|…+")


@dataclass(frozen=True)
class _Token:
    key: str
    start: int
    end: int
    figure: Quantity | None = None


@dataclass(frozen=True)
class _Edit:
    stated: tuple[int, int]  # offsets into the line
    claimed: tuple[int, int]


@dataclass(frozen=True)
class NearCopy:
    text: str
    line: Line
    span: tuple[int, int]  # the whole clauses of the line that it covers
    edits: list[_Edit]
    figures: list[tuple[Quantity, Quantity]]  # stated and claimed, in the same place
    closeness: float

    def sides(self, edit: _Edit) -> tuple[str, str]:
        return self.line.text[slice(*edit.stated)], self.text[slice(*edit.claimed)]

    def adds(self) -> bool:
        """Whether it has words that are nowhere in the source."""
        new = content_terms(" ".join(self.sides(edit)[1] for edit in self.edits))
        return not all(map(self.line.reading.has, new))

    def changed_clauses(self) -> list[tuple[str, str]]:
        """Each clause with new words in it, after the clause of the source that it stands for."""
        if HAN_CHARACTER.search(self.text) and count_words(self.text) < LONG_CHINESE_WORDS:
            return []  # characters align by chance, and a short sentence hides nothing
        pairs = (
            (clause_around(self.line.text, *edit.stated), clause_around(self.text, *edit.claimed))
            for edit in self.edits
            if all(self.sides(edit))
        )
        return [
            (self.line.text[slice(*stated)].strip(), self.text[slice(*claimed)].strip())
            for stated, claimed in dict.fromkeys(pairs)
        ]


@lru_cache(maxsize=20_000)
def _fold_word(word: str) -> str:
    return _SPELLED_OUT.get(word) or fold(word)


def _tokens(text: str, figures: list[Quantity]) -> list[_Token]:
    label = LABEL.match(text)
    tokens, at = [], label.end() if label else 0
    for figure in [*(f for f in figures if f.start >= at), None]:
        words = _TOKEN.finditer(text, at, figure.start if figure else len(text))
        tokens += [_Token(_fold_word(word.group()), *word.span()) for word in words]
        if figure:
            tokens.append(_Token("#", figure.start, figure.end, figure))
            is_measure_word = not figure.unit and re.match(
                f"(?![〇零一二两三四五六七八九十百千万亿萬億多余])[{HAN}]", text[figure.end - 1]
            )
            at = figure.end - bool(is_measure_word)
    return tokens


def near_copies(text: str, lines: Sequence[Line]) -> list[NearCopy]:
    """The closest first."""
    claimed = _tokens(text, quantities(text))
    found = (_align(text, claimed, line) for line in lines if line.block.is_evidence)
    return sorted(filter(None, found), key=lambda copy: -copy.closeness)


def _matcher(stated: list[_Token], claimed: list[_Token]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [t.key for t in stated], [t.key for t in claimed], autojunk=False)


def _enough(claimed: list[_Token]) -> float:
    return max(LEAST_SHARED * sum(token.key not in _NEGATING_WORDS for token in claimed), 1)


def _align(text: str, claimed: list[_Token], line: Line) -> NearCopy | None:
    stated = _tokens(line.text, line.figures)
    keys = {token.key for token in stated}
    if len(claimed) < 3 or sum(t.key in keys for t in claimed) < _enough(claimed):
        return None
    runs = _matcher(stated, claimed).get_matching_blocks()[:-1]
    runs = [run for run in runs if run.size > 1] or runs
    last = stated[runs[-1].a + runs[-1].size - 1]
    span = clause_around(line.text, stated[runs[0].a].start, last.end)
    whole = _compare(text, claimed, line, stated, (0, len(line.text)))
    part = _compare(text, claimed, line, stated, span)
    return max(filter(None, (whole, part)), key=lambda copy: copy.closeness, default=None)


def _compare(
    text: str, claimed: list[_Token], line: Line, stated: list[_Token], span: tuple[int, int]
) -> NearCopy | None:
    stated = [token for token in stated if span[0] <= token.start < span[1]]
    edits, figures, shared = [], [], 0
    for change, first, last, start, end in _matcher(stated, claimed).get_opcodes():
        if change == "equal":
            pairs = zip(stated[first:last], claimed[start:end], strict=True)
            figures += [(a.figure, b.figure) for a, b in pairs if a.figure and b.figure]
            shared += end - start
        else:
            edits.append(_Edit(_extent(stated, first, last), _extent(claimed, start, end)))
    if shared < _enough(claimed) or len(edits) > MOST_EDITS:
        return None
    if any(a.unit and b.unit and (a.unit == "date") != (b.unit == "date") for a, b in figures):
        return None  # a date beside an amount: the likeness is chance
    wrong = sum(not implies(*pair) for pair in figures)
    closeness = shared - wrong / 2 - (len(stated) - shared) / 100
    return NearCopy(text, line, span, edits, figures, closeness)


def _extent(tokens: list[_Token], first: int, last: int) -> tuple[int, int]:
    if first < last:
        return tokens[first].start, tokens[last - 1].end
    at = tokens[first].start if first < len(tokens) else tokens[-1].end
    return at, at


def is_same(statement: Statement, copy: NearCopy) -> Ruling | None:
    """Supported, if only the writing of figures, the script or the punctuation differs."""
    same_figures = all(
        implies(stated, claimed)
        and (comparable(stated, claimed) or "date" in (stated.unit, claimed.unit))
        for stated, claimed in copy.figures
    )
    if copy.edits or not same_figures or left_out(statement, copy.line, [copy.span]):
        return None
    if hangs_on_negation(copy.line, [copy.span], has_lead=False):
        return None
    return Ruling(
        "supported", reason("same_wording", statement.language), (copy.line.cite(),), basis="quoted"
    )


def objection_to_pieces(statement: Statement, lines: Sequence[Line]) -> Ruling | None:
    """For a sentence put together from several, such as a lead-in and its items."""
    pieces = _PIECE_END.split(statement.text)
    for piece in pieces if len(pieces) > 1 else ():
        copies = near_copies(piece.strip(), lines) if count_words(piece) >= SHORTEST_PIECE else []
        for copy in copies[:1]:
            changes = [*_changed_figures(statement, copy), *_changed_words(statement, copy)]
            if changes:
                return changes[0]
    return None


def objection(statement: Statement, copy: NearCopy) -> Ruling | None:
    """What is plainly wrong with the differences. None leaves them to the model."""
    kept = [copy.span[0], *(at for edit in copy.edits for at in edit.stated), copy.span[1]]
    spans = list(zip(kept[::2], kept[1::2], strict=True))
    dropped = left_out(statement, copy.line, spans, reworded=_kinds_said(copy))
    found = [*_changed_figures(statement, copy), *_changed_words(statement, copy), dropped]
    return min(filter(None, found), key=lambda ruling: ruling.verdict != "reject", default=None)


def _kinds_said(copy: NearCopy) -> set[Kind]:
    """The qualifiers that it may have put in words of its own."""
    added = " ".join(copy.sides(edit)[1] for edit in copy.edits)
    said: dict[Kind, object] = {
        "setting": quantities(added),
        "condition": cue("condition", copy.text) and "或" in copy.line.text,
        "view": attributes(copy.text),
        "speaker": attributes(copy.text),
        "plan": looks_ahead(copy.text),
    }
    return {*kinds_of(added), *(kind for kind in said if said[kind])}


def _changed_figures(statement: Statement, copy: NearCopy) -> Iterator[Ruling]:
    """With other words changed too, an amount in the same place may be of another thing."""
    wrong = [pair for pair in copy.figures if not implies(*pair)]
    wrong = [(s, c) for s, c in wrong if not copy.edits or s.unit == c.unit == "date"]
    if any(is_measure(claimed) for _, claimed in copy.figures):
        # Of a line with a figure for each of several dates, it may give any.
        wrong = [
            (s, c) for s, c in wrong if is_measure(s) or is_measure(c) or not copy.line.gives(c)
        ]
    # A year added to a day may come from elsewhere in the source, which a later step looks at.
    wrong = [(s, c) for s, c in wrong if not (s.unit == "date" and implies(c, s))]
    # Another figure for another date is no contradiction, and nor is a finer one.
    other_scope = len({claimed.unit == "date" for _, claimed in wrong}) > 1
    for stated, claimed in wrong:
        written = copy.line.text[slice(*stated.span)], copy.text[slice(*claimed.span)]
        yield Ruling(
            "narrow" if other_scope or implies(claimed, stated) else "reject",
            reason("differs", statement.language, *written),
            (copy.line.cite(),),
        )


def _changed_words(statement: Statement, copy: NearCopy) -> Iterator[Ruling]:
    language, spans = statement.language, (copy.line.cite(),)
    negated = [edit for edit in copy.edits if _flips(*copy.sides(edit))]
    # Two in one clause are one negation in another place.
    moved = len(negated) == 2 and not CLAUSE_END.search(
        copy.text, negated[0].claimed[1], negated[1].claimed[0]
    )
    if negated and not moved:
        clause = copy.line.text[slice(*clause_around(copy.line.text, *negated[0].stated))]
        yield Ruling("reject", reason("negation", language, short(clause)), spans)
    for edit in copy.edits:
        stated, claimed = copy.sides(edit)
        before, after = MODALS.get(fold(stated)), MODALS.get(fold(claimed))
        if before and after and before != after:
            opposite = "forbidden" in (before, after)
            why = reason("differs", language, stated, claimed)
            yield Ruling("reject" if opposite else "narrow", why, spans)
        elif (before in ("may", "should") and not claimed) or (after == "must" and not stated):
            clause = copy.line.text[slice(*clause_around(copy.line.text, *edit.stated))]
            yield Ruling("narrow", reason("modality", language, short(clause)), spans)
        elif not claimed and (kind := _limits(stated, copy)):
            yield Ruling("narrow", reason(f"drops_{kind}", language, short(stated)), spans)
        elif _is_other_name(copy, edit):
            yield Ruling(
                "reject", reason("differs", language, short(stated), short(claimed)), spans
            )


def _limits(dropped: str, copy: NearCopy) -> Kind | None:
    """How words that were cut from inside a clause limited it, as 在试用期内 does."""
    if any(copy.sides(edit)[1] for edit in copy.edits) or CLAUSE_END.search(dropped):
        return None
    if len(dropped) < 2:  # the rest of a word, as when 或者 becomes 或
        return None
    limiting = ("condition", "scope", *(["setting"] if dropped.startswith("在") else []))
    return next((kind for kind in kinds_of(dropped) if kind in limiting), None)


def _flips(stated: str, claimed: str) -> bool:
    """Whether one side is the other with a negation, and nothing else."""
    sides = [fold(side).replace("n't", " not").replace("n’t", " not") for side in (stated, claimed)]
    if {MODALS.get(side) for side in sides} == {"forbidden", None} and not all(sides):
        return True
    (one, ones), (other, others) = (_NEGATION.subn(" ", side) for side in sides)
    rest = [terms(_AUXILIARY.sub(" ", side)) for side in (one, other)]
    return (ones + others) % 2 == 1 and rest[0] == rest[1]


def _is_other_name(copy: NearCopy, edit: _Edit) -> bool:
    stated, claimed = (re.findall(r"[^\W_]+", side) for side in copy.sides(edit))
    if not stated or not claimed or HAN_CHARACTER.search("".join(stated + claimed)):
        return False
    if not all(map(is_name, stated + claimed)) or not (edit.stated[0] and edit.claimed[0]):
        return False
    initials = ["".join(word[0] for word in words) for words in (stated, claimed)]
    abbreviates = "".join(stated) == initials[1] or "".join(claimed) == initials[0]
    new = set(terms(" ".join(claimed)))
    one, other = map(fold, copy.sides(edit))
    respelled = SequenceMatcher(None, one, other).ratio() >= SAME_NAME
    return not (abbreviates or respelled or new <= copy.line.reading.title_terms)
