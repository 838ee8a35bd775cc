"""Every failure and gap of a run, told in the report's language: one line for each kind."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from factdesk.contracts.claims import Shortfall
from factdesk.contracts.failures import (
    worded,
)
from factdesk.contracts.package import Content
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import (
    ReportConflict,
    ReportNeed,
    ReportSection,
    ReportSentence,
    ReportSide,
    ReportSource,
)
from factdesk.gateway.render.model_limitations import model_limitations
from factdesk.gateway.render.text import unwrap, without_stop


def limitations_of(
    content: Content,
    sections: Sequence[ReportSection],
    conflicts: Sequence[ReportConflict],
    sources: Sequence[ReportSource],
    needs: Sequence[ReportNeed],
) -> tuple[str, ...]:
    say = Phrases("report", content.outputs.draft.language)
    if any(block.kind == "unsourced" for section in sections for block in section.blocks):
        return (say("limit_unsourced", names=content.outputs.draft.sections[0].model),)
    sentences = [sentence for section in sections for sentence in section.sentences]
    stated: list[ReportSentence | ReportSide] = [s for s in sentences if s.kind == "claim"]
    stated += [side for conflict in conflicts for side in conflict.sides]
    lines = (
        *_gaps(content, needs, bool(stated), say),
        *_shortfalls(content.unknowns.shortfalls, say),
        *model_limitations(content, say),
        *_checks(content, sentences, say),
        *_evidence(sentences, stated, conflicts, sources, say),
        *_method(content, stated, sources, say),
    )
    return tuple(map(unwrap, lines))


def searched_outside(content: Content) -> bool:
    """Asking for the web or for papers is not enough: that search may have failed."""
    task = content.inputs.task
    asked = any((task.web, task.papers, task.starting_papers, task.knowledge_bases))
    fetched = any(card.url or card.kind != "file" for card in content.inputs.sources)
    return asked and (fetched or not search_failed(content))


def search_failed(content: Content) -> bool:
    return any(shortfall.kind == "search_failed" for shortfall in content.unknowns.shortfalls)


def _gaps(
    content: Content, needs: Sequence[ReportNeed], found: bool, say: Phrases
) -> Iterator[str]:
    left_out = content.outputs.outline.left_out
    for cause in ("no_document", "one_edition"):
        if names := dict.fromkeys(unwrap(n.missing or n.text) for n in needs if n.gap == cause):
            yield say(f"limit_{cause}", names=say.join("and", names))
    unexplained = [need for need in needs if not need.gap]
    if not found and not left_out:
        if unexplained or not needs:
            failed = search_failed(content)
            yield say("limit_search_incomplete" if failed else "limit_nothing_found")
    else:
        ended = {each.sub_question_id: each.state for each in content.unknowns.coverage}
        for key in ("unanswered", "thin"):
            alike = [need for need in unexplained if ended.get(need.id) == key]
            if questions := [f"“{unwrap(need.text)}”" for need in alike if not need.row]:
                yield say(f"limit_{key}", questions=say.join("and", questions))
            if cells := len(alike) - len(questions):
                yield say(f"limit_{key}_cells", count=cells)
    # The Searcher offers no more of a long list than there may be room for.
    offered = Counter(id_ for claim in content.ledger for id_ in claim.sub_question_ids)
    listed = (need for need in needs if need.way in ("all", "changes"))
    if any(each.model and not each.setback for each in content.outputs.draft.sections):
        if count := len(left_out) + sum(need.found - need.shown for need in listed):
            yield say("limit_selected", count=count)
    elif count := len(left_out) + sum(need.found - offered[need.id] for need in listed):
        length = content.inputs.task.word_budget * (2 if say.language == "zh" else 1)
        yield say("limit_length", count=count, length=say("length", count=length))


def _shortfalls(shortfalls: Iterable[Shortfall], say: Phrases) -> Iterator[str]:
    by_kind: dict[str, list[Shortfall]] = {}
    for shortfall in dict.fromkeys(shortfalls):  # parallel searches meet the same fault
        by_kind.setdefault(shortfall.kind, []).append(shortfall)
    for kind, alike in by_kind.items():
        subjects = {shortfall.subject for shortfall in alike}
        if (kind, alike[0].detail) == ("verified_by_rules", "unreliable"):
            yield say("limit_audit_untrusted")
        elif kind in ("plan_by_rules", "verified_by_rules", "reviewed_by_rules"):
            yield say(f"limit_{kind}", cause=say(f"setback_{alike[0].detail}"))
        elif kind == "index_pending":
            # Each search counts the same queue, at its own moment.
            yield say("limit_index_pending", count=max(map(int, subjects)))
        else:
            yield say(f"limit_{kind}", count=len(subjects), names=_by_cause(alike, say))


def _by_cause(shortfalls: Iterable[Shortfall], say: Phrases) -> str:
    """Every name, and each cause once."""
    names: dict[str, list[str]] = {}
    for shortfall in shortfalls:
        cause = without_stop(worded(shortfall.detail, say.language))
        names.setdefault(cause, []).append(unwrap(shortfall.subject))
    return say.join("semicolon", (say.aside(say.join("and", v), k) for k, v in names.items()))


def _checks(content: Content, sentences: Sequence[ReportSentence], say: Phrases) -> Iterator[str]:
    for check in dict.fromkeys(content.unknowns.failed_checks):
        yield say(f"limit_{check}_failed")
    if doubtful := {s.text for s in sentences if s.verdict not in (None, "supported")}:
        yield say("limit_unsupported", count=len(doubtful))
    second_readings = Counter(verdict.second_reading for verdict in content.verdicts)
    if second_readings["distrusted"]:
        yield say("limit_second_distrusted")
    if second_readings["failed"]:
        yield say("limit_second_failed", count=second_readings["failed"])
    if content.unknowns.cap_hit:
        yield say("limit_cap_hit")


def _evidence(
    sentences: Sequence[ReportSentence],
    stated: Sequence[ReportSentence | ReportSide],
    conflicts: Sequence[ReportConflict],
    sources: Sequence[ReportSource],
    say: Phrases,
) -> Iterator[str]:
    if disputes := sum(conflict.outcome in ("open", "kept") for conflict in conflicts):
        yield say("limit_conflicts", count=disputes)
    if decided := [c.decision for c in conflicts if c.decision and c.outcome != "kept"]:
        names = say.join("and", dict.fromkeys(decision.person for decision in decided))
        yield say("limit_conflicts_decided", count=len(decided), names=names)
    if old := [source.name for source in sources if source.superseded]:
        yield say("limit_superseded", count=len(old), names=say.join("and", old))
    scanned = {c.source_id for item in stated for c in item.citations if c.ocr}
    if scanned:
        yield say("limit_ocr", names=say.join("and", (s.name for s in sources if s.id in scanned)))
    if single := {s.text for s in sentences if s.basis == "single_source"}:
        is_sole = len(sources) == 1
        yield say("limit_sole_source") if is_sole else say("limit_single_source", count=len(single))


def _method(
    content: Content,
    stated: Sequence[ReportSentence | ReportSide],
    sources: Sequence[ReportSource],
    say: Phrases,
) -> Iterator[str]:
    lines = [] if searched_outside(content) else [say("limit_given_only")]
    if stated and all(item.quoted for item in stated):
        official = all(source.official for source in sources)
        lines.append(say("limit_quoted_official" if official else "limit_quoted"))
    if lines:
        yield say.join("space", lines)
