"""The sentences of a draft, each with the sources that it cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factdesk.agents.evidence.advice import facts_in
from factdesk.agents.evidence.assertions import MOST_PARTS, asserts
from factdesk.agents.evidence.attribution import attributed
from factdesk.agents.evidence.library import Library
from factdesk.agents.evidence.qualifiers import kinds_of
from factdesk.agents.evidence.reading import LABEL
from factdesk.agents.evidence.statement import Voice
from factdesk.agents.reading.context.outline import without_numbering
from factdesk.agents.text.dates import RECENT_YEAR
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.sentences import sentence_spans
from factdesk.agents.text.years import is_measure
from factdesk.contracts.documents import Block, Document, Locator
from factdesk.contracts.sources import Source
from factdesk.gateway.audit.marks import MARK, Pointer

_NUMBERS = re.compile(r"[\[［【](\d{1,3}(?: ?[,，、–-] ?\d{1,3}){0,30})[\]］】]")
_BRACKETS = re.compile(r"[(（\[][^()（）\[\]]{1,200}[)）\]]")
_ENTRY = re.compile(r"[\[［【](\d{1,3})[\]］】]|(\d{1,3})[.、)]")
_REFERENCE_HEADING = re.compile(
    r"(?i:references|sources|notes|bibliography)|参考文献|参考资料|(?:资料)?来源|注释"
)
_LIKE_REFERENCE = re.compile(
    r"https?://|doi:|《|\w\.(?:pdf|docx?|md|txt|html?|xlsx|csv)\b"
    rf"|[(（,，] ?{RECENT_YEAR}[a-z]?[)）.,，。]"
)
_CITES = re.compile(
    r".(?:(?i:source|see)\b|来源|参见|见)"
    rf"|.[A-Z][\w'-]+(?: et al\.| (?:and|&) \w+)?,? {RECENT_YEAR}.$"
)
_GOVERNS = frozenset(["negation", "condition", "plan", "view", "denial"])
_SPACE_BEFORE_STOP = re.compile(r" (?=[.,;:!?。，；：](?:\s|$)|[。，；：])")


@dataclass(frozen=True)
class DraftSentence:
    text: str  # as written, without reference marks
    claim: str  # what it asserts, without "According to …"
    locator: Locator
    cited: tuple[Source, ...] = ()
    absent: tuple[str, ...] = ()  # references that name none of the sources
    articles: tuple[str, ...] = ()  # where in the source it says that this stands
    voice: Voice = "unlabelled"


@dataclass(frozen=True)
class _Citing:
    start: int
    end: int
    sources: tuple[Source, ...]
    absent: tuple[str, ...] = ()


def draft_sentences(
    draft: Document, pointers: Sequence[Pointer], library: Library
) -> Iterator[DraftSentence]:
    listed = [block for block in draft.blocks if _is_reference(draft.text, block, library)]
    entries = {
        entry[1] or entry[2]: _unmarked(draft.text[entry.end() : block.end], pointers)
        for block in listed
        if (entry := _ENTRY.match(draft.text, block.start, block.end))
    }
    lead, skipped = "", set(listed)
    for block in draft.blocks:
        if block in skipped or block.kind in ("code", "contents"):
            continue
        text = draft.text[block.start : block.end]
        if block.kind == "footnote":
            text = text.partition("] ")[2]
        if block.kind == "heading" and not _has_amount(text := without_numbering(text)):
            continue
        if (number := _NUMBERS.match(text)) and number[1] not in entries:
            text = text[number.end() :].lstrip()
        citings = sorted(_citings(text, pointers, entries, library), key=lambda c: c.start)
        governed = lead if block.kind == "list_item" else ""
        for written, own in _split(text, block, citings):
            if block.kind != "list_item":
                governs = written.endswith((":", "：")) and not _GOVERNS.isdisjoint(
                    kinds_of(written, leads_in=True)
                )
                lead = written if governs else ""
            if sentence := _sentence(written, governed, own, block, library):
                yield sentence


def _is_reference(text: str, block: Block, library: Library) -> bool:
    written, headings = text[block.start : block.end], block.locator.headings
    listed = bool(headings and _REFERENCE_HEADING.fullmatch(headings[-1]))
    if (number := _NUMBERS.match(written)) and not listed:
        # Numbered paragraphs look like a list of references, and must not escape as one.
        rest = written[number.end() :]
        is_sentence = rest.endswith(tuple("。.!！")) and not _refers(rest, library)
        return not (is_sentence or any(is_measure(f) and f.unit for f in quantities(rest)))
    if block.kind == "bibliography":
        return True
    if listed and _ENTRY.match(written):
        return _refers(written, library) or headings[-1].lower() not in ("notes", "注释")
    if block.kind == "footnote":
        return _refers(written, library)
    return bool(_NUMBERS.match(written))


def _has_amount(heading: str) -> bool:
    return any(is_measure(f) and (f.unit or f.value > MOST_PARTS) for f in quantities(heading))


def _refers(text: str, library: Library) -> bool:
    return bool(_LIKE_REFERENCE.search(text) or library.named_in(text))


def _unmarked(text: str, pointers: Sequence[Pointer]) -> str:
    return MARK.sub(lambda mark: f" {_pointer(mark, pointers).text} ", text).strip()


def _pointer(mark: re.Match[str], pointers: Sequence[Pointer]) -> Pointer:
    return pointers[int(mark[1])] if int(mark[1]) < len(pointers) else Pointer("", is_note=False)


def _citings(
    text: str, pointers: Sequence[Pointer], entries: dict[str, str], library: Library
) -> Iterator[_Citing]:
    for mark in MARK.finditer(text):
        pointer = _pointer(mark, pointers)
        named = library.named_in(pointer.text)
        lost = pointer.is_note and not named and _LIKE_REFERENCE.search(pointer.text)
        yield _Citing(*mark.span(), tuple(named), (pointer.text,) if lost else ())
    for mark in _NUMBERS.finditer(text):
        if references := [entries[n] for n in _numbers(mark[1]) if n in entries]:
            found = {reference: library.named_in(reference) for reference in references}
            sources = tuple(source for named in found.values() for source in named)
            yield _Citing(*mark.span(), sources, tuple(r for r in found if not found[r]))
    for aside in _BRACKETS.finditer(text):
        named = library.named_in(inner := _unmarked(aside.group(), pointers))
        is_file = any(source.card.name in inner for source in named)
        # Only what is written as a citation goes: other words in brackets are part of the claim.
        if is_file or (_CITES.match(inner) and (named or _LIKE_REFERENCE.search(inner))):
            yield _Citing(*aside.span(), tuple(named), () if named else (inner[1:-1],))


def _numbers(written: str) -> Iterator[str]:
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", written):
        yield from map(str, range(int(first), int(last or first) + 1))


def _split(text: str, block: Block, citings: list[_Citing]) -> Iterator[tuple[str, list[_Citing]]]:
    """A mark belongs to the sentence before it, also when it follows the full stop."""
    blanked = kept = text
    for citing in citings:
        blanked = (
            blanked[: citing.start] + " " * (citing.end - citing.start) + blanked[citing.end :]
        )
        kept = kept[: citing.start] + "\0" * (citing.end - citing.start) + kept[citing.end :]
    spans = [(0, len(text))] if block.kind == "table_row" else sentence_spans(blanked)
    for at, (start, end) in enumerate(spans):
        until = spans[at + 1][0] if at + 1 < len(spans) else len(text)
        own = [c for c in citings if (start if at else 0) <= c.start < until]
        written = " ".join(kept[start:end].replace("\0", "").split())
        yield _SPACE_BEFORE_STOP.sub("", written), own


def _sentence(
    written: str, lead: str, citings: list[_Citing], block: Block, library: Library
) -> DraftSentence | None:
    label = LABEL.match(written)
    claim = written[label.end() :] if label else written
    claim = f"{lead} {claim}" if lead else claim
    sources = [source for citing in citings for source in citing.sources]
    absent = tuple(reference for citing in citings for reference in citing.absent)
    said = attributed(claim, library)
    sources += said.sources
    # Advice that cites a source is a report of what that source advises.
    voice: Voice = "claim" if said.sources else "unlabelled"
    facts = [fact.text for fact in facts_in(said.claim, voice)]
    cites_it = sources and any(map(str.isalnum, "".join(facts)))
    if not (any(map(asserts, facts)) or (lead and facts) or cites_it):
        return None
    cited = tuple({source.card.id: source for source in sources}.values())
    return DraftSentence(written, said.claim, block.locator, cited, absent, said.articles, voice)
