"""Whether a bundle's report and decisions say what its package says. No I/O."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from factdesk.contracts.decisions import PACKAGE_ACTIONS
from factdesk.contracts.tables import cells_of
from factdesk.gateway.exports import bundle_format as bf
from factdesk.gateway.render.quotations import without_article
from factdesk.gateway.render.text import clip, unwrap

SHOWN_COLUMNS = 80
LEAD_IN = 20  # characters shown before the first difference


@dataclass(frozen=True)
class Problem:
    file: str
    what: str  # reads on from the file's name


def shown(text: str, against: str = "") -> str:
    """A quotable excerpt that holds the first difference."""
    pairs = enumerate(zip(text, against, strict=False))
    alike = next((at for at, (a, b) in pairs if a != b), min(len(text), len(against)))
    start = max(0, alike - LEAD_IN)
    return f"“{'…' * bool(start)}{clip(text[start : start + 10 * SHOWN_COLUMNS], SHOWN_COLUMNS)}”"


def report_problems(report: bf.Report, package: bf.Package) -> Iterator[Problem]:
    return (Problem(bf.REPORT, what) for what in _differences(report, package))


def without_overruled(
    package: bf.Package, report: bf.Report, decisions: Sequence[bf.Decision]
) -> bf.Package:
    """A report may leave out what a decision has made untrue: a frame which says that no side is
    taken, and the sentence of a choice that was later reversed."""
    settling = [d for d in decisions if d.action not in PACKAGE_ACTIONS]
    earlier = {unwrap(d.text) for d in settling[:-1] if d.action == "choose_side"}
    decided = any(d.action in ("choose_side", "rewrite") for d in settling)
    shown_ids = {sentence.id for section in report.sections for sentence in section.sentences}

    def stays(s: bf.Sentence) -> bool:
        tells = decided and s.kind == "frame" and s.id.endswith("disputed")
        return s.id in shown_ids or not (tells or unwrap(s.text) in earlier)

    draft = package.content.outputs.draft
    sections = (replace(s, sentences=tuple(filter(stays, s.sentences))) for s in draft.sections)
    outputs = bf.Outputs(replace(draft, sections=tuple(sections)))
    return replace(package, content=replace(package.content, outputs=outputs))


def _differences(report: bf.Report, package: bf.Package) -> Iterator[str]:
    content, draft = package.content, package.content.outputs.draft
    if (report.version, report.digest) != (package.version, package.digest):
        yield "names another package than the one in the bundle"
    if report.title != draft.title:
        yield f"has the title {shown(report.title)}; the package has {shown(draft.title)}"
    if (report.question, report.date) != (content.inputs.task.question, content.identity.date):
        yield "has another question or date than the package"
    limitations = unwrap(" ".join(report.limitations))
    for shortfall in content.unknowns.shortfalls:
        if shortfall.kind.startswith("file_") and unwrap(shortfall.subject) not in limitations:
            yield f"does not tell that {shown(shortfall.subject)} was not read in full"
    if [(s.id, s.title) for s in report.sections] != [(s.id, s.title) for s in draft.sections]:
        yield "does not have the package's sections, or not under the same titles"
    expected = {sentence.id: sentence for sentence in _as_shown(content)}
    actual = [sentence for section in report.sections for sentence in section.sentences]
    yield from _sentence_differences(actual, expected)
    layout = [[sentence.id for sentence in section.sentences] for section in report.sections]
    if {s.id for s in actual} == expected.keys() and layout != [
        [sentence.id for sentence in section.sentences] for section in draft.sections
    ]:
        yield "has the package's sentences in another order, or repeats one"
    if report.conflicts != content.unknowns.conflicts:
        yield "does not show the conflicts as the package has them"
    cards = set(content.inputs.sources)
    for source in report.sources:
        if source not in cards:
            yield f"describes the source {shown(source.name)} otherwise than the package"
    cited = {c.source_id for sentence in expected.values() for c in sentence.citations}
    cited |= {c.source_id for x in content.unknowns.conflicts for s in x.sides for c in s.citations}
    unlisted = cited - {source.id for source in report.sources}
    for card in content.inputs.sources:
        if card.id in unlisted:
            yield f"does not list the cited source {shown(card.name)}"


def _as_shown(content: bf.Content) -> Iterator[bf.ShownSentence]:
    """What format 1 shows of each sentence, worked out apart from the code that exports it."""
    ledger = {claim.id: claim for claim in content.ledger}
    verdicts = {verdict.sentence_id: verdict.verdict for verdict in content.verdicts}
    for section in content.outputs.draft.sections:
        for s in section.sentences:
            claims = [ledger[id_] for id_ in s.claim_ids if id_ in ledger]
            standings = {claim.standing for claim in claims} or {"unverified"}
            weakest = next((x for x in ("disputed", "unverified") if x in standings), "confirmed")
            yield bf.ShownSentence(
                **msgspec.structs.asdict(s),
                verdict=verdicts.get(s.id, "unknown" if s.kind == "claim" else None),
                standing=weakest if s.kind == "claim" else None,
                citations=tuple(dict.fromkeys(c for claim in claims for c in claim.citations)),
                superseded_by=next((c.superseded_by for c in claims if c.superseded_by), None),
            )


def _sentence_differences(
    actual: Sequence[bf.ShownSentence], expected: dict[str, bf.ShownSentence]
) -> Iterator[str]:
    for sentence in actual:
        if not (original := expected.get(sentence.id)):
            yield f"has a sentence that is not in the package: {shown(sentence.text)}"
            continue
        for field in sentence.__struct_fields__:
            now, was = getattr(sentence, field), getattr(original, field)
            if now == was:
                continue
            if isinstance(now, str) and isinstance(was, str):
                change = f"{shown(now, was)}; the package has {shown(was, now)}"
                yield f"has the {field} of sentence {sentence.id} as {change}"
            else:
                yield f"has other {field} than the package for {shown(original.text)}"
    present = {sentence.id for sentence in actual}
    for sentence in expected.values():
        if sentence.id not in present:
            yield f"lacks a sentence of the package: {shown(sentence.text)}"


def decision_problems(
    decisions: Sequence[bf.Decision], report: bf.Report, package: bf.Package
) -> Iterator[Problem]:
    for decision in decisions:
        # A later version also holds decisions on those before it, which are not in the bundle.
        if decision.package_digest != package.digest and package.parent is None:
            who = shown(decision.person)
            yield Problem(bf.DECISIONS, f"holds a decision by {who} on another package")
    signed = _signatures(d for d in decisions if d.action == "accept")
    if report.accepted and (
        report.accepted not in signed or report.accepted.package_digest != package.digest
    ):
        who = shown(report.accepted.person)
        yield Problem(bf.REPORT, f"says that {who} accepted this package, but no decision says so")
    is_done = report.review_state == "ready_for_integration"
    if report.review_state != "stale_input" and is_done != bool(report.accepted):
        yield Problem(bf.REPORT, "has a review state that does not fit its acceptance")
    if set(report.overrides) != _signatures(
        d for d in decisions if d.action not in PACKAGE_ACTIONS
    ):
        yield Problem(bf.REPORT, f"does not show the overrides that are in {bf.DECISIONS}")


def _signatures(decisions: Iterable[bf.Decision]) -> set[bf.Signature]:
    return {bf.Signature(d.id, d.person, d.time, d.reason, d.package_digest) for d in decisions}


def markdown_problems(markdown: str, package: bf.Package) -> Iterator[Problem]:
    """Layout and escaping change between releases, so only letters and digits are compared."""
    content = package.content
    letters = _letters(markdown)
    texts = [text for section in content.outputs.draft.sections for text in _printed(section)]
    texts += [side.text for conflict in content.unknowns.conflicts for side in conflict.sides]
    articles = {c.locator.article for claim in content.ledger for c in claim.citations}
    for text in dict.fromkeys(texts):
        if _letters(without_article(unwrap(text), articles)) not in letters:
            yield Problem(bf.READABLE_REPORT, f"lacks or changes the sentence {shown(text)}")


def _printed(section: bf.Section) -> Iterator[str]:
    """A table prints its heads once, and of each cell's sentence only the value."""
    texts = {sentence.id: sentence.text for sentence in section.sentences}
    values = {c.sentence_id: c.value for b in section.blocks for c in cells_of(b.rows, texts)}
    return iter((texts | values).values())


def _letters(text: str) -> str:
    return re.sub(r"(?:<|&lt;)br>|&lt;|[\W_]", "", text).casefold()
