"""An author's edits, as pure changes to a package's content."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from msgspec.structs import replace

from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Layout, OutlineSection, Section, Sentence, claims_cited
from factdesk.contracts.errors import BadInput
from factdesk.contracts.package import Content, Outputs
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.values import one_line, short_id

MAX_TEXT_CHARACTERS = 10_000

Operation = Literal[
    "add_sentence",
    "edit_sentence",
    "move_sentence",
    "delete_sentence",
    "add_section",
    "rename_section",
    "move_section",
    "delete_section",
    "set_subheading",
    "set_title",
]
T = TypeVar("T")


@dataclass(frozen=True)
class Quoted:
    source_id: str
    start: int
    end: int


@dataclass(frozen=True)
class Edit:
    op: Operation
    id: str = ""  # the sentence or section; for a new one, an id of your choice, or none
    text: str | None = None
    section_id: str = ""  # where a sentence goes
    before: str = ""  # the sentence or section that it goes before; none: at the end
    kind: Literal["claim", "frame", "judgement"] | None = None
    cite: tuple[Quoted, ...] | None = None  # replaces what the sentence cites


class Editor:
    """Takes edits one after another; `content` is then what must be reviewed and checked."""

    def __init__(self, content: Content, author: str) -> None:
        self._base, self._author = content, author
        self._title = content.outputs.draft.title
        self._sections = list(content.outputs.draft.sections)
        self._ledger = {claim.id: claim for claim in content.ledger}
        self._cards = {card.id: card for card in content.inputs.sources}
        self._conflicts = content.unknowns.conflicts

    def apply(self, edit: Edit, claim_ids: tuple[str, ...] | None = None) -> None:
        """`claim_ids` stand for `edit.cite`: see `quote`."""
        match edit.op:
            case "add_sentence":
                id_ = self._new_id(edit, (s.id for p in self._sections for s in p.sentences))
                sentence = Sentence(id_, edit.kind or "claim", text_of(edit), claim_ids or ())
                self._insert(replace(sentence, author=self._author), edit)
            case "edit_sentence":
                self._reword(edit, claim_ids)
            case "move_sentence":
                self._insert(self._remove(edit.id), edit)
            case "delete_sentence":
                self._remove(edit.id)
            case "add_section":
                id_ = self._new_id(edit, (section.id for section in self._sections))
                self._place(Section(id_, one_line(text_of(edit)), (), (), edited=True), edit.before)
            case "rename_section":
                self._change(self._at(edit.id), title=one_line(text_of(edit)))
            case "move_section":
                self._place(self._sections.pop(self._at(edit.id)), edit.before)
            case "delete_section":
                del self._sections[self._at(edit.id)]
            case "set_subheading":
                self._set_subheading(edit.id, one_line(edit.text or ""))
            case "set_title":
                self._title = one_line(text_of(edit))

    def quote(self, citations: Sequence[Citation], cards: Iterable[SourceCard]) -> tuple[str, ...]:
        """Enters passages that a person cites into the ledger, and returns their claims' ids."""
        self._cards = {card.id: card for card in cards} | self._cards
        claims = [Claim(short_id("a", c), (), c.quote, (c,), "unverified", 1.0) for c in citations]
        self._ledger.update((claim.id, claim) for claim in claims)
        return tuple(dict.fromkeys(claim.id for claim in claims))

    @property
    def ledger(self) -> tuple[Claim, ...]:
        return tuple(self._ledger.values())

    def set_sections(self, sections: Iterable[Section]) -> None:
        self._sections = list(sections)

    def drop_conflict(self, conflict_id: str) -> None:
        self._conflicts = tuple(c for c in self._conflicts if c.id != conflict_id)

    def content(self) -> Content:
        if not self._sections:
            raise BadInput("a report needs at least one section")
        base, sections = self._base, tuple(self._sections)
        before = set(base.outputs.draft.sentences())
        unchanged = {s.id for section in sections for s in section.sentences if s in before}
        outline = replace(
            base.outputs.outline, title=self._title, sections=self._outlined(sections)
        )
        return replace(
            base,
            inputs=replace(base.inputs, sources=tuple(self._cards.values())),
            outputs=Outputs(
                outline,
                replace(
                    base.outputs.draft,
                    title=self._title,
                    sections=sections,
                    withdrawn=self._withdrawn(),
                ),
            ),
            ledger=tuple(self._ledger.values()),
            verdicts=tuple(v for v in base.verdicts if v.sentence_id in unchanged),
            unknowns=replace(
                base.unknowns, conflicts=self._conflicts, failed_checks=("review",), cap_hit=False
            ),
        )

    def _reword(self, edit: Edit, claim_ids: tuple[str, ...] | None) -> None:
        at, old = self._find(edit.id)
        new = replace(
            old,
            text=old.text if edit.text is None else text_of(edit),
            kind=edit.kind or old.kind,
            claim_ids=old.claim_ids if claim_ids is None else claim_ids,
            attribution=old.attribution if claim_ids is None else "",
            author=self._author,
            settles="",
        )
        self._change(
            at, sentences=tuple(new if s is old else s for s in self._sections[at].sentences)
        )

    def _insert(self, sentence: Sentence, edit: Edit) -> None:
        """Beside its neighbour, in that paragraph or list; at the end, for the author's place."""
        at = self._find(edit.before)[0] if edit.before else self._at(edit.section_id)
        section = self._sections[at]
        blocks = list(section.blocks)
        if edit.before:
            place = _block_of(blocks, edit.before)
            if blocks[place].kind in ("paragraph", "list"):
                ids = _put(blocks[place].sentence_ids, sentence.id, edit.before)
                blocks[place] = replace(blocks[place], sentence_ids=ids)
            else:
                blocks.insert(place, Layout("paragraph", (sentence.id,)))
        elif blocks and blocks[-1].kind == "list" and sentence.kind == "claim":
            blocks[-1] = replace(blocks[-1], sentence_ids=(*blocks[-1].sentence_ids, sentence.id))
        else:
            blocks = [block for block in blocks if block.kind != "placeholder"]
            blocks.append(Layout("paragraph", (sentence.id,)))
        neighbour = next((s for s in section.sentences if s.id == edit.before), None)
        self._change(
            at, sentences=_put(section.sentences, sentence, neighbour), blocks=tuple(blocks)
        )

    def _remove(self, sentence_id: str) -> Sentence:
        at, sentence = self._find(sentence_id)
        section, blocks, heading = self._sections[at], [], ""
        for block in section.blocks:
            ids = tuple(id_ for id_ in block.sentence_ids if id_ != sentence_id)
            rows = tuple(tuple("" if i == sentence_id else i for i in row) for row in block.rows)
            heading = block.title or heading  # an emptied block hands its sub-heading on
            if ids or rows or block.text:
                blocks.append(replace(block, sentence_ids=ids, rows=rows, title=heading))
                heading = ""
        rest = tuple(s for s in section.sentences if s is not sentence)
        self._change(at, sentences=rest, blocks=tuple(blocks))
        return sentence

    def _set_subheading(self, sentence_id: str, title: str) -> None:
        """Above that sentence, which then starts a block. An empty title removes it."""
        at, _ = self._find(sentence_id)
        blocks = list(self._sections[at].blocks)
        place = _block_of(blocks, sentence_id)
        block, ids = blocks[place], blocks[place].sentence_ids
        cut = ids.index(sentence_id) if block.kind in ("paragraph", "list") else 0
        first = [replace(block, sentence_ids=ids[:cut])] if cut else []
        blocks[place : place + 1] = [*first, replace(block, sentence_ids=ids[cut:], title=title)]
        self._change(at, blocks=tuple(blocks))

    def _place(self, section: Section, before: str) -> None:
        self._sections.insert(self._at(before) if before else len(self._sections), section)

    def _change(self, at: int, **changes: object) -> None:
        self._sections[at] = replace(self._sections[at], edited=True, **changes)

    def _at(self, section_id: str) -> int:
        for at, section in enumerate(self._sections):
            if section.id == section_id:
                return at
        raise BadInput(f"there is no section {section_id!r}", code="no_such_section")

    def _find(self, sentence_id: str) -> tuple[int, Sentence]:
        for at, section in enumerate(self._sections):
            for sentence in section.sentences:
                if sentence.id == sentence_id:
                    return at, sentence
        raise BadInput(f"there is no sentence {sentence_id!r}", code="no_such_sentence")

    def _new_id(self, edit: Edit, taken: Iterable[str]) -> str:
        ids = sorted(taken)
        if edit.id in ids or not all(c.isalnum() or c in "-_" for c in edit.id):
            raise BadInput(f"the id {edit.id!r} is taken, or is not letters, digits, - and _")
        return edit.id or short_id("u", edit.text, ids)

    def _withdrawn(self) -> tuple[str, ...]:
        draft = self._base.outputs.draft
        dropped = [c for c in self._base.unknowns.conflicts if c not in self._conflicts]
        gone = claims_cited(draft.sections) | {side.claim_id for c in dropped for side in c.sides}
        return tuple(sorted(gone.union(draft.withdrawn) - claims_cited(self._sections) - {""}))

    def _outlined(self, sections: Sequence[Section]) -> tuple[OutlineSection, ...]:
        """The outline follows the author. A conflict outlives the section that told of it."""
        known = {section.id: section for section in self._base.outputs.outline.sections}
        waiting = [conflict.id for conflict in self._conflicts]
        outlined = []
        for section in reversed(sections):
            cited = tuple(dict.fromkeys(i for s in section.sentences for i in s.claim_ids))
            old = known.get(section.id) or OutlineSection(section.id, section.title, "author")
            own = tuple(i for i in waiting if i in old.conflict_ids or section is sections[0])
            waiting = [id_ for id_ in waiting if id_ not in own]
            outlined.append(
                replace(old.only(cited), title=section.title, claim_ids=cited, conflict_ids=own)
            )
        return tuple(reversed(outlined))


def text_of(edit: Edit) -> str:
    text = "\n".join(filter(None, map(one_line, (edit.text or "").splitlines())))
    if not 0 < len(text) <= MAX_TEXT_CHARACTERS:
        raise BadInput(f"{edit.op} needs a text of 1 to {MAX_TEXT_CHARACTERS:,} characters")
    return text


def _put(items: Sequence[T], new: T, before: T | None) -> tuple[T, ...]:
    at = items.index(before) if before in items else len(items)
    return (*items[:at], new, *items[at:])


def _block_of(blocks: list[Layout], sentence_id: str) -> int:
    for at, block in enumerate(blocks):
        if any(sentence_id in ids for ids in (block.sentence_ids, *block.rows)):
            return at
    blocks.append(Layout("paragraph", (sentence_id,)))
    return len(blocks) - 1
