"""A paraphrase that says more than its passage: it drops a condition, or takes a plan for done."""

import re
from itertools import pairwise

from factdesk.agents.evidence.evidence import Evidence
from factdesk.agents.evidence.qualifiers import Kind, attributes, cue, denial_after, qualifiers
from factdesk.agents.evidence.reading import Line
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.evidence.wording import content_terms, looks_ahead
from factdesk.agents.reading.context.moods import mood_of_words
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.quantity_agreement import agree
from factdesk.agents.text.terms import terms
from factdesk.agents.text.years import is_measure

RESTATES = 0.6  # of a claim's words, in the clauses that a qualifier governs
KEEPS = 1 / 3  # of a qualifier's words, in the claim

_ALLOWS_EXCEPTIONS = re.compile(
    r"一般|原则上|通常|有些|[某特][些定]|\b(?:generally|normally|usually|some\w*|as a rule)\b"
)
_UNIVERSAL = re.compile(
    r"任何|所有(?![权制者人])|全[部体]|一律|\b(?:[Aa]ll(?! of)|[Ee]very|always)\b"
)
_LEAVES_NONE_OUT = re.compile(
    r"任何|所有|[全均都皆各每凡]|一[律切]"
    r"|\b(?:all|every\w*|always|any\w*|each|entire\w*|whole|no\w*)\b",
    re.IGNORECASE,
)
_MAY = re.compile(r"\b(?:may|might|could)\b|可以|可能|有权")
_HEDGED = re.compile(r"\b(?:may|might|can|could|possibl[ey]|likely|allow\w*)\b|[可能或]|有权")
_MUST = re.compile(r"\b(?:must|shall|required to|obliged to|ha(?:s|ve) to)\b|应当|须|一律")
_WAIVES = re.compile(r"(?:[不未]经|[无不][需须必]经?)(\w\w)")
_CHINESE_NO = re.compile("[不未无没免勿]")
_SPEAKS_ON = re.compile(r", (?:and|but|so) (?=(?:I|we)\b)")
_WILL = re.compile(r"\bwill\b|必[将然定]|一定会")


def overreach(statement: Statement, evidence: Evidence) -> Ruling | None:
    text, language, best = statement.text, statement.language, evidence.lines[0]
    after = best.beside(1)
    if after and (denied := denial_after(after.text)) and not cue("denial", text):
        return Ruling("unknown", reason("denied", language, denied), (best.cite(), after.cite()))
    if _negates(text, best.text):
        return Ruling("narrow", reason("negation", language, short(best.text)), (best.cite(),))
    start, end = evidence.core(best)
    words = evidence.wanted.terms - evidence.parties.terms
    if len(words & content_terms(best.text[start:end])) < RESTATES * len(words):
        return None
    if (universal := _UNIVERSAL.search(text)) and not _LEAVES_NONE_OUT.search(best.text):
        return Ruling("narrow", reason("wider", language, universal[0]), (best.cite(),))
    if _is_stronger(text, best.text[start:end]):
        why = reason("modality", language, short(best.text[start:end]))
        return Ruling("narrow", why, (best.cite(),))
    for each in qualifiers(best.text, start, end):
        said = best.text[each.start : each.end]
        # Of conditions that are alternatives, a claim may give one.
        is_other = each.kind == "condition" and cue("condition", text) and "或" in best.text[:start]
        if each.end <= start and not (is_other or _is_kept(each.kind, said, evidence, best)):
            why = reason(f"drops_{each.kind}", language, short(said))
            return Ruling("narrow", why, (best.cite(),))
    is_plan = _is_planned(best, start, end) or _is_yet_to_do(text, best.text)
    if is_plan and mood_of_words(text) == "result" and not looks_ahead(text):
        why = reason("drops_plan", language, short(best.text[start:end]))
        return Ruling("narrow", why, (best.cite(),))
    return None


def _is_planned(line: Line, start: int, end: int) -> bool:
    """A speaker runs on. In "We'll move on, and I welcome…", the plan ends at "and"."""
    turns = [each.end() for each in _SPEAKS_ON.finditer(line.text, 0, end) if each.start() < start]
    if turns and line.context.speaker:
        return mood_of_words(line.text[turns[-1] :]) == "plan"
    return line.context_of(start, end).mood == "plan"


def _is_yet_to_do(claim: str, stated: str) -> bool:
    """The claim has "closed" where a sentence in the present tense has only "to close"."""
    words = stated.lower().split()
    if not {"is", "are", "am", "remain", "remains"} & set(words) or mood_of_words(stated):
        return False
    for verb in (word for word in claim.split() if word.endswith("ed") and word.islower()):
        before = [a for a, b in pairwise(["", *words]) if terms(b) == terms(verb)]
        if before and set(before) == {"to"}:
            return True
    return False


def _negates(claim: str, stated: str) -> bool:
    """Whether it has 不经批准 where the line has 经…批准. A model overlooks one character."""
    for found in _WAIVES.finditer(claim):
        places = [each.start() for each in re.finditer(found[1], stated)]
        if places and not any(_CHINESE_NO.search(stated, max(at - 12, 0), at) for at in places):
            return True
    return False


def _is_stronger(claim: str, stated: str) -> bool:
    """A duty for a permission, or a certainty for a possibility."""
    if not _MAY.search(stated) or _MUST.search(stated) or cue("negation", stated):
        return False
    return not _HEDGED.search(claim) and bool(_MUST.search(claim) or _WILL.search(claim))


def _is_kept(kind: Kind, said: str, evidence: Evidence, line: Line) -> bool:
    """Other kinds matter too seldom to stop a paraphrase for: they are left to the model."""
    text = evidence.wanted.text
    if kind == "denial":
        return bool(cue("denial", text)) or " true" in said
    if kind == "view":
        spoken = line.context.speaker in evidence.parties.speakers
        return spoken or attributes(text)
    if kind not in ("condition", "scope") or _ALLOWS_EXCEPTIONS.search(text.lower()):
        return True
    words, limits = content_terms(said), list(filter(is_measure, quantities(said)))
    if limits and not any(agree(a, b) for a in limits for b in evidence.wanted.figures):
        return False
    least = 1 if cue(kind, text) else KEEPS * len(words)
    return len(words & evidence.wanted.terms) >= min(least, len(words))
