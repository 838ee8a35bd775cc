"""A report on its map: the checked claims, what they rest on and speak of, and the conflicts."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import Literal, NamedTuple

from factdesk.agents.maps.builder import MapBuilder, clipped
from factdesk.agents.maps.dates import time_of
from factdesk.agents.maps.fragments import is_fragment
from factdesk.agents.maps.grounds import ground_in
from factdesk.agents.maps.phrases import SHORTEST, comparable, pared_down, phrases_in
from factdesk.agents.maps.works import Work, shared_ending
from factdesk.agents.text.names import names_in
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import HAN, language_of
from factdesk.contracts.maps.model import MAX_TEXT_CHARACTERS, EdgeKind, Ground, Origin
from factdesk.contracts.maps.tree import ROOT
from factdesk.contracts.package import Content
from factdesk.contracts.settlements import Settlement
from factdesk.contracts.sources import Citation
from factdesk.contracts.values import one_line, short_id

MOST_DRAWN = 40  # claims in the graph; the tree has all
MOST_TOPICS = 8
MOST_TOPIC_EDGES = 6
NAME_WORDS = 4  # a longer run of capitals is a question in title case
LABEL_CHARACTERS = {"zh": 58, "en": 118}

_ARTICLE = re.compile(r"^(?:第[一二三四五六七八九十百零]+条\s|\d{1,2}\.(?=\D))")
_PIECE = re.compile(r"(?<=[。；])|(?<=[a-z\d)]{3}\.) (?=[A-Z])| … ")
_QUOTED = re.compile(r"[\"“]([^\"“”]{3,60})[\"”]")
_OF_A_PEOPLE = re.compile(r"^\w+(?:ish|ese|[ic]an|ench)$")
_ASKED = re.compile(f"(?:(?![的和与及或在对是了吗呢年])[{HAN}])+")

Mark = Literal["chosen", "set_aside", "source_changed"]


class Finding(NamedTuple):
    text: str
    citations: tuple[Citation, ...]
    part_id: str
    origin: Origin = "claim"
    is_superseded: bool = False
    conflict_id: str = ""
    mark: Mark | None = None

    @property
    def id(self) -> str:
        return short_id("claim-", self.text)


def findings_of(content: Content) -> list[Finding]:
    """The sentences that passed their check, and the sides of conflicts, which are quotes."""
    verdicts = {verdict.sentence_id: verdict.verdict for verdict in content.verdicts}
    ledger = {claim.id: claim for claim in content.ledger}
    found: dict[str, Finding] = {}
    for conflict in content.unknowns.conflicts:
        for side in conflict.sides:
            part, old = conflict.sub_question_id, side.superseded
            found[side.text] = Finding(side.text, side.citations, part, "source", old, conflict.id)
    for section in content.outputs.draft.sections:
        # A table's cell says nothing without its row and column.
        cells = {id_ for block in section.blocks for row in block.rows for id_ in row}
        for sentence in section.sentences:
            claims = [ledger[id_] for id_ in sentence.claim_ids if id_ in ledger]
            passed = sentence.kind == "claim" and verdicts.get(sentence.id) == "supported"
            if passed and claims and sentence.id not in cells:
                cited = tuple(citation for claim in claims for citation in claim.citations)
                part = next(iter(claims[0].sub_question_ids), "")
                old = any(claim.superseded_by for claim in claims)
                found.setdefault(sentence.text, Finding(sentence.text, cited, part, "claim", old))
    return list(found.values())


def marks_of(
    content: Content, settled: Mapping[str, Settlement], outdated: Collection[str]
) -> dict[str, Mark]:
    """By a finding's text: what has happened to it outside the package."""
    marks: dict[str, Mark] = {}
    for conflict in content.unknowns.conflicts:
        if (settlement := settled.get(conflict.id)) and settlement.chosen is not None:
            for at, side in enumerate(conflict.sides):
                marks[side.text] = "chosen" if at == settlement.chosen else "set_aside"
    for finding in findings_of(content) if outdated else ():
        if any(citation.source_id in outdated for citation in finding.citations):
            marks[finding.text] = "source_changed"
    return marks


def with_marks(findings: Sequence[Finding], marks: Mapping[str, Mark]) -> list[Finding]:
    """A chosen side leads its conflict. What rests on a changed source is no longer checked."""
    marked = [each._replace(mark=marks.get(each.text)) for each in findings]
    marked.sort(key=lambda each: each.mark != "chosen")
    return [f._replace(origin="source") if f.mark == "source_changed" else f for f in marked]


def without_fragments(
    builder: MapBuilder, findings: Sequence[Finding], papers: Sequence[Work]
) -> list[Finding]:
    """A side of a conflict stays, whatever its form."""
    by_source = {paper.card.id: paper for paper in papers}

    def is_whole(finding: Finding) -> bool:
        cited = finding.citations[-1]
        paper = by_source.get(cited.source_id)
        is_quote = one_line(cited.quote) in one_line(finding.text)
        return not (paper and is_quote and is_fragment(finding.text, cited, paper))

    kept = [finding for finding in findings if finding.conflict_id or is_whole(finding)]
    if left_out := len(findings) - len(kept):
        builder.note("note_fragments", count=left_out)
    return kept


def draw_findings(
    builder: MapBuilder, content: Content, findings: Sequence[Finding], works: Sequence[Work]
) -> None:
    by_source = {work.card.id: work for work in works}
    parts = {part.id: part.text for part in content.inputs.plan.sub_questions}
    question = content.inputs.task.question
    branches = {id_: builder.branch(ROOT, text) for id_, text in parts.items() if len(parts) > 1}
    reasons = {conflict.id: conflict.reason for conflict in content.unknowns.conflicts}
    # What an official text says means little without whose text it is.
    official = {work.card.id: work.label for work in works if work.card.about.official}
    ending = shared_ending(set(official.values()))
    sides: dict[str, tuple[Finding, list[Ground]]] = {}
    for at, finding in enumerate(findings):
        if not (grounds := list(_grounds(finding, by_source))):
            continue
        mark = "superseded" if _is_old(finding, by_source) else "as_it_is"
        # No part of an id, so that hand edits stay with the item when it gains or loses this.
        now = partial(builder.say, finding.mark or "as_it_is")
        asked = parts.get(finding.part_id, question)
        label, longer = (builder.say(mark, text=_label(finding.text, asked, n)) for n in (1, 2))
        told = {"origin": finding.origin, "description": finding.text[:MAX_TEXT_CHARACTERS]}
        node = (
            builder.node(now(text=label), "claim", grounds, finding.id, **told)
            if at < MOST_DRAWN
            else ""
        )
        for ground in grounds:
            cited = by_source[ground.source_id].id
            builder.edge((node, cited), "depends_on", [ground], "quoted_from", finding.origin)
        parent = branches.get(finding.part_id) or builder.heading("findings")
        if finding.conflict_id:
            reason = reasons[finding.conflict_id][:MAX_TEXT_CHARACTERS]
            parent = builder.branch(parent, builder.say("conflict"), description=reason)
            first, its = sides.setdefault(finding.conflict_id, (finding, grounds))
            replaces = finding.is_superseded and not first.is_superseded
            kind: EdgeKind = "replaces" if replaces else "contrasts"
            relation = "chosen_over" if first.mark == "chosen" else "disagrees"
            builder.edge((first.id, node), kind, [*its, *grounds], "" if replaces else relation)
        elif time := time_of(finding.text):
            dated = next((s for s in _PIECE.split(finding.text) if time[:4] in s), finding.text)
            said = builder.say(mark, text=_label(dated, asked, 2))
            builder.event(time, now(text=said), grounds[0], said, node=node, **told)
        if len(official) > 1 and (name := official.get(grounds[0].source_id)):
            longer = builder.say("labelled", name=name.removesuffix(ending), text=longer)
        builder.branch(parent, now(text=longer), grounds, longer, node=node, **told)
    if len(findings) > MOST_DRAWN:
        builder.note("note_claims", shown=MOST_DRAWN, whole=len(findings))


def draw_topics(builder: MapBuilder, content: Content, findings: Sequence[Finding]) -> None:
    """Joins claims to what is on the map already, and to what several of them speak of."""
    drawn = {f.id: comparable(f.text) for f in findings if f.id in builder.nodes}
    texts = [finding.text for finding in findings if finding.id in drawn]
    known = [n.label for n in builder.nodes.values() if n.kind not in ("paper", "claim")]
    titles = [comparable(n.label) for n in builder.nodes.values() if n.kind == "paper"]
    chosen: list[str] = []
    for name in (*known, *_topics(content.inputs.task.question, texts)):
        key = comparable(name)
        about = [id_ for id_, text in drawn.items() if key in text]
        if name not in known:
            repeats = any(key in other or other in key for other in chosen)
            is_titled = any(key in title for title in titles)  # its document stands for it
            if repeats or is_titled or len(about) < 2 or len(chosen) >= len(known) + MOST_TOPICS:
                continue
        chosen.append(key)
        for id_ in about[:MOST_TOPIC_EDGES]:
            grounds = builder.nodes[id_].sources[:1]
            topic = builder.node(name, "concept", grounds, origin="claim")
            builder.edge((id_, topic), "applies_to", grounds, "speaks_of", "claim")


def _topics(question: str, texts: Sequence[str]) -> list[str]:
    """The question's own phrases first, then names. Each by how many claims hold it."""
    whole = [name for name in names_in(question) if 1 < len(name.split()) <= NAME_WORDS]
    asked = Counter(  # "York School" is no topic, but a piece of "New York School"
        next((name for name in whole if phrase in name), phrase)
        for phrase in phrases_in(question)
        if phrase.isascii()
    )
    for run in _ASKED.findall(question[:200]):
        for text in texts:
            match = SequenceMatcher(None, run, text, autojunk=False).find_longest_match()
            if len(shared := pared_down(run[match.a : match.a + match.size])) >= SHORTEST:
                asked[shared] += 1
    names = Counter(name for text in texts for name in names_in(text) if _is_name(name, texts))
    repeated = [name for name, count in names.most_common() if count > 1]
    return [*_QUOTED.findall(question), *(name for name, _ in asked.most_common()), *repeated]


def _is_name(name: str, texts: Sequence[str]) -> bool:
    """One word may have its capital only from opening a sentence, or be an adjective."""
    if " " in name or not name.isascii():
        return True
    whole = "\n".join(texts)
    is_inside = re.search(rf"[a-z,] {re.escape(name)}\b(?! \d)", whole)  # "Table 3" is no name
    return bool(is_inside) and f" {name.lower()}" not in whole and not _OF_A_PEOPLE.match(name)


def _grounds(finding: Finding, works: Mapping[str, Work]) -> Iterator[Ground]:
    for citation in finding.citations:
        work = works.get(citation.source_id)
        # A purged source keeps its place in a package, and has no text.
        if (
            work
            and work.source.document.text[citation.start : citation.end] == citation.quote != ""
        ):
            yield ground_in(work.source, citation.start, citation.end)


def _is_old(finding: Finding, works: Mapping[str, Work]) -> bool:
    cited = (works[c.source_id] for c in finding.citations if c.source_id in works)
    return finding.is_superseded or all(work.is_replaced for work in cited)


def _label(claim: str, asked: str, lines: int) -> str:
    """Whole if it is short; else from its sentence that is nearest to what was asked.

    Never from within a sentence, where a condition or a "not" could be left behind.
    """
    text, room = _ARTICLE.sub("", one_line(claim)), lines * LABEL_CHARACTERS[language_of(claim)]
    if len(text) <= room:
        return text
    wanted = set(terms(asked))
    best = max(_PIECE.split(text), key=lambda each: len(wanted.intersection(terms(each))))
    start = text.index(best)
    return clipped(text if start + len(best) <= room or not start else f"…{text[start:]}", room)
