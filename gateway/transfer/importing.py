"""Makes a record of our own from a pack. No I/O.

Anyone can write a pack whose digests agree, so nothing in one counts as a check or a decision
here, and no id in one may reach an object of ours. The text and the evidence are taken over under
new ids; the verdicts and decisions stay behind, in the history.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from factdesk.agents.roles.writer.attribution import attribution
from factdesk.agents.templates import template_of
from factdesk.contracts.claims import Claim, Side
from factdesk.contracts.documents import Document
from factdesk.contracts.draft import Draft, Sentence
from factdesk.contracts.package import Content, Execution, Identity, LibraryScope
from factdesk.contracts.phrases import phrase
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.task import Plan, Task
from factdesk.contracts.values import digest_of, one_line
from factdesk.gateway.transfer import format as pf
from factdesk.gateway.transfer.maps import map_in
from factdesk.gateway.transfer.opening import Pack, Unsound, decoded, reads
from factdesk.store.values import new_id

MAX_SOURCE_CHARACTERS = 50_000_000
MAX_SOURCE_VERSION = 1_000_000
_CHECKING_ROLES = ("reviewer", "fact_checker", "gate")


@dataclass(frozen=True)
class PackContents:
    """What a pack's record stood on, still under its old ids."""

    task: Task
    plan: Plan | None
    content: Content | None
    digest: str  # of that content's version
    sources: tuple[Source, ...]
    replaced: frozenset[str]  # ids of the sources that were no longer current


def arrival_of(pack: Pack) -> PackContents:
    record = pack.record
    task = decoded(record.task, Task, "the task")
    plan = None if bytes(record.plan) == b"null" else decoded(record.plan, Plan, "the plan")
    if plan and not _distinct([part.id for part in plan.sub_questions]):
        raise Unsound("two sub-questions share an id")
    map_in(pack)  # refused now, though it is taken over only when the map is first wanted
    if record.package_version is None:
        return PackContents(task, plan, None, "", (), frozenset())
    version = record.versions[record.package_version - 1]
    content = pack.parsed(version.file, Content)
    for fault in _faults(content):
        raise Unsound(f"version {version.version} {fault}")
    content.inputs.task.validate()
    template_of(content.inputs.task)
    sources = tuple(_sources(pack, content.inputs.sources))
    by_age = sorted(content.inputs.sources, key=lambda card: card.version)
    newest = {card.document_id or card.id: card.id for card in by_age}.values()
    current = {snapshot.id for snapshot in record.snapshots if snapshot.current}.intersection(
        newest
    )
    replaced = frozenset(card.id for card in by_age if card.id not in current)
    return PackContents(task, plan, content, version.digest, sources, replaced)


def _sources(pack: Pack, cards: Sequence[SourceCard]) -> Iterator[Source]:
    snapshots: dict[str, pf.Snapshot] = {each.id: each for each in pack.record.snapshots}
    characters = 0
    for card in cards:
        if card.id not in snapshots:
            raise Unsound(f"the snapshot of {card.name} is missing")
        text = pack.text(card)
        if (characters := characters + len(text)) > MAX_SOURCE_CHARACTERS:
            raise Unsound(f"its sources have more than {MAX_SOURCE_CHARACTERS:,} characters")
        document = replace(pack.parsed(snapshots[card.id].structure, Document), text=text)
        bounds = [0, *(at for b in document.blocks for at in (b.start, b.end)), len(text)]
        spans = (span for field in (document.guide or {}).values() for span in field)
        in_order = all(a <= b for a, b in pairwise(bounds))
        if not (in_order and all(reads(text, s.start, s.end, s.quote) for s in spans)):
            raise Unsound(f"the structure of {card.name} does not fit its text")
        yield Source(card, document)


def _faults(content: Content) -> Iterator[str]:
    """What the role contracts would have refused. Twin ids could share one verdict."""
    draft, outline, cards = content.outputs.draft, content.outputs.outline, content.inputs.sources
    ids = {
        "sentences": [sentence.id for sentence in draft.sentences()],
        "sections": [section.id for section in draft.sections],
        "sections of the outline": [section.id for section in outline.sections],
        "claims": [claim.id for claim in content.ledger],
        "conflicts": [conflict.id for conflict in content.unknowns.conflicts],
        "sources": [card.id for card in cards],
        "versions of a document": [f"{c.document_id or c.id} {c.version}" for c in cards],
    }
    yield from (f"has two {what} with one id" for what in ids if not _distinct(ids[what]))
    cited = {id_ for sentence in draft.sentences() for id_ in sentence.claim_ids}
    if cited - set(ids["claims"]):
        yield "cites a claim that is not in its ledger"
    sides = [side for conflict in content.unknowns.conflicts for side in conflict.sides]
    if not all([claim.citations for claim in content.ledger] + [side.citations for side in sides]):
        yield "has a claim with no quote"
    for claim in content.ledger:
        wordings = (*claim.amendment.old, *claim.amendment.new) if claim.amendment else ()
        if not set(wordings) <= set(claim.citations):
            yield "has a change whose wording it does not cite"
    if any(len(conflict.sides) < 2 for conflict in content.unknowns.conflicts):
        yield "has a conflict without two sides"
    if not all(card.id and 0 < card.version <= MAX_SOURCE_VERSION for card in cards):
        yield "has a source with no id or version"
    for section in draft.sections:
        laid_out = {id_ for b in section.blocks for row in (b.sentence_ids, *b.rows) for id_ in row}
        listed = {id_ for block in section.blocks for id_ in block.sentence_ids}
        if (laid_out - {""} | listed) - {sentence.id for sentence in section.sentences}:
            yield "lays out a sentence that it does not have"
    try:
        date.fromisoformat(content.identity.date)
    except ValueError:
        yield "has no date"


def _distinct(ids: Sequence[str]) -> bool:
    return len(set(ids)) == len(ids)


def local_task(task: Task, library: LibraryScope | None) -> Task:
    """Without what names an object or a setting of the place that it came from."""
    library_ids = (library.id,) if library else ()
    return task.changed(library_ids=library_ids, materials=(), knowledge_bases=(), model=None)


def local_cards(cards: Sequence[SourceCard]) -> dict[str, SourceCard]:
    """By their old ids. Versions of one document stay so."""
    documents = {card.document_id or card.id: new_id("doc") for card in cards}
    return {
        card.id: replace(card, id=new_id("src"), document_id=documents[card.document_id or card.id])
        for card in cards
    }


def local_content(
    content: Content,
    digest: str,
    record_id: str,
    library: LibraryScope | None,
    cards: Mapping[str, SourceCard],
) -> Content:
    """The same words on the same quotes, not yet reviewed or checked."""
    unchecked = replace(content, verdicts=(), execution=())
    moved = msgspec.convert(_moved(msgspec.to_builtins(unchecked), cards), Content)
    task = local_task(content.inputs.task, library)
    by_id = {card.id: card for card in cards.values()}
    ledger = tuple(_standing_proved(claim, by_id) for claim in moved.ledger)
    conflicts = (
        replace(c, sides=tuple(map(_as_quoted, c.sides))) for c in moved.unknowns.conflicts
    )
    made_by = (step for step in content.execution if step.role not in _CHECKING_ROLES)
    return replace(
        moved,
        identity=Identity(record_id, "", content.identity.date, digest_of(task)),
        inputs=replace(
            moved.inputs,
            task=task,
            libraries=(library,) if library else (),
            sources=tuple(cards.values()),
        ),
        outputs=replace(moved.outputs, draft=_own_marks(moved.outputs.draft, ledger, by_id)),
        ledger=ledger,
        execution=(*made_by, Execution("", "person", "import", "", digest, "done", 1, 0.0)),
        unknowns=replace(
            moved.unknowns,
            conflicts=tuple(conflicts),
            failed_checks=("review", "fact_check"),
            related=(),  # no role would check them here
        ),
    )


def _moved(value: object, cards: Mapping[str, SourceCard]) -> object:
    """Wherever a source is named, it is by a new id: that of its copy, or one that nothing has."""
    if isinstance(value, list | tuple):
        return [_moved(each, cards) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: (cards[each].id if each in cards else each and new_id("src"))
        if key in ("source_id", "superseded_by")
        else _moved(each, cards)
        for key, each in value.items()
    }


def _standing_proved(claim: Claim, cards: Mapping[str, SourceCard]) -> Claim:
    behind = {cards[citation.source_id].document_id for citation in claim.citations}
    alone = claim.standing == "confirmed" and len(behind) < 2
    return replace(claim, standing="unverified") if alone else claim


def _as_quoted(side: Side) -> Side:
    """No role checks a side of a disagreement, so it may say only what its quotes do."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text))

    quotes = [citation.quote for citation in side.citations]
    quoted = letters("".join(quotes))
    if all(letters(piece) in quoted for piece in side.text.replace("…", "\n").splitlines()):
        return side
    return replace(side, text="\n".join(dict.fromkeys(quotes)))


def _own_marks(draft: Draft, ledger: Sequence[Claim], cards: Mapping[str, SourceCard]) -> Draft:
    """Code writes each attribution afresh, and no author can pass for a person of this desk."""
    claims = {claim.id: claim for claim in ledger}
    mark = phrase("record.imported_person", draft.language)

    def marked(sentence: Sentence) -> Sentence:
        whose = ""
        if sentence.attribution and sentence.claim_ids:
            claim = claims[sentence.claim_ids[0]]
            whose = attribution(
                claim, cards[claim.citations[0].source_id], draft.language, always=True
            )
        author = sentence.author and one_line(sentence.author).removesuffix(mark) + mark
        return replace(sentence, attribution=whose, author=author)

    sections = (replace(s, sentences=tuple(map(marked, s.sentences))) for s in draft.sections)
    return replace(draft, sections=tuple(sections))
