"""A version of a report: its statements, how they changed, and what they rest on."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from msgspec.structs import replace

from factdesk.agents.story.differences import Difference, difference
from factdesk.agents.story.items import ItemBuilder
from factdesk.agents.story.naming import names_of
from factdesk.agents.story.wording import LINE_CHARACTERS, Wording, lines, short
from factdesk.agents.text.normal import fold
from factdesk.agents.text.places import place_of
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.years import is_measure
from factdesk.contracts.claims import Conflict, Side
from factdesk.contracts.gate import citations_of
from factdesk.contracts.package import Content
from factdesk.contracts.settlements import Settlement
from factdesk.contracts.sources import Citation
from factdesk.contracts.story.findings import (
    MAX_QUOTE_CHARACTERS,
    Holders,
    NewItem,
    Snapshot,
    document_entity_id,
    story_id,
)
from factdesk.contracts.story.graph import ChangeKind, Passage

MOST_SIDES = 4
FEWEST_KEY_CHARACTERS = 12  # less than that says too little about what a figure measures

Wordings = MutableMapping[str, str]  # from each wording that a line's claims have had to their ids


def report_text(content: Content) -> str:
    draft = content.outputs.draft
    parts = [draft.title]
    for section in draft.sections:
        if section.sentences:
            parts.append(lines(section.title, *(s.text for s in section.sentences)))
    for conflict in content.unknowns.conflicts:
        heading = Wording(draft.language)("disagreement")
        parts.append(lines(heading, *(side.text for side in conflict.sides)))
    return "\n\n".join(parts)


def report_id(user_id: str, record_id: str, package_version: int) -> str:
    return story_id("ssrc", user_id, record_id, package_version)


def version_label(say: Wording, version_no: int, package_version: int) -> str:
    """A regenerated record is the next version, and an edit or a rerun a revision of it."""
    return say("revision" if package_version > 1 else "version", version_no, package_version)


@dataclass(frozen=True)
class Version:
    user_id: str
    line_id: str
    record_id: str
    version_no: int
    number: int  # of the package
    digest: str
    time: float
    content: Content
    settled: Mapping[str, Settlement] = field(default_factory=dict)  # by conflict id

    @cached_property
    def say(self) -> Wording:
        return Wording(self.content.outputs.draft.language)

    @property
    def title(self) -> str:
        return self.content.outputs.draft.title

    @property
    def label(self) -> str:
        return version_label(self.say, self.version_no, self.number)

    @cached_property
    def make(self) -> ItemBuilder:
        source = Snapshot(
            id=report_id(self.user_id, self.record_id, self.number),
            kind="report",
            line_id=self.line_id,
            holders=Holders(self.record_id),
            origin=str(self.number),
            title=self.say("report", short(self.title), self.label),
            text=report_text(self.content),
            time=self.time,
        )
        return ItemBuilder(self.user_id, source)

    @cached_property
    def sentences(self) -> dict[str, tuple[Citation, ...]]:
        """Claims and judgements, each with what it cites."""
        said = (s for s in self.content.outputs.draft.sentences() if s.kind != "frame")
        cited = {s.text: citations_of(s, self.content) if s.kind == "claim" else () for s in said}
        return {text: each for text, each in cited.items() if not _is_purged(each)}

    @cached_property
    def conflicts(self) -> list[Conflict]:
        found = self.content.unknowns.conflicts
        return [x for x in found if not any(_is_purged(side.citations) for side in x.sides)]

    @cached_property
    def statements(self) -> dict[str, tuple[Citation, ...]]:
        sides = {side.text: side.citations for x in self.conflicts for side in x.sides}
        return self.sentences | sides

    @property
    def cited(self) -> set[str]:
        """The ids of its sources, purged ones too."""
        content = self.content
        spans = [c for s in content.outputs.draft.sentences() for c in citations_of(s, content)]
        spans += [c for x in content.unknowns.conflicts for side in x.sides for c in side.citations]
        return {span.source_id for span in spans}

    def claim_id(self, text: str, wordings: Wordings) -> str:
        return wordings.get(text) or self.make.id("ent", "claim", text)

    def passages(self, citations: Sequence[Citation]) -> tuple[Passage, ...]:
        cards = {card.id: card for card in self.content.inputs.sources}
        return tuple(
            Passage(card.id, card.document_id, card.title, c.start, c.start + len(quote), quote)
            for c in citations
            if (card := cards.get(c.source_id)) and (quote := c.quote[:MAX_QUOTE_CHARACTERS])
        )

    def claim(self, text: str, wordings: Wordings) -> NewItem:
        passages = self.passages(self.statements[text])
        return self.make.item(
            *(self.claim_id(text, wordings), "entity", "claim", text, text),
            at=self.make.source.saying(text),
            passages=passages,
            passing=True,
            basis="source_fact" if text in self.supported else "to_check",
            key=_figureless(self.user_id, text, passages[0].title) if passages else None,
        )

    @cached_property
    def supported(self) -> set[str]:
        """Checked against their sources, and contradicted by none that an editor lets stand."""
        passed = {v.sentence_id for v in self.content.verdicts if v.verdict == "supported"}
        said = self.content.outputs.draft.sentences()
        disputed = {side.text for x in self.conflicts if x.needs_person for side in x.sides}
        chosen = {side.text for side, is_chosen in self._decided_sides() if is_chosen}
        return {s.text for s in said if s.kind == "claim" and s.id in passed} - (disputed - chosen)

    @cached_property
    def set_aside(self) -> set[str]:
        """The sides that an editor decided against. They stay in the history, and do not hold."""
        return {side.text for side, is_chosen in self._decided_sides() if not is_chosen}

    def _decided_sides(self) -> Iterator[tuple[Side, bool]]:
        for conflict in self.conflicts:
            if (settlement := self.settled.get(conflict.id)) and settlement.chosen is not None:
                yield from ((s, at == settlement.chosen) for at, s in enumerate(conflict.sides))

    def contrasts(self, conflict: Conflict, wordings: Wordings) -> Iterator[NewItem]:
        for one, other in combinations(conflict.sides[:MOST_SIDES], 2):
            yield self.make.relation(
                "contrasts",
                *(self.claim_id(side.text, wordings) for side in (one, other)),
                self.say("editions" if one.superseded or other.superseded else "disagreement"),
                text=lines(one.text, other.text),
                at=self.make.source.saying(one.text),
                passages=self.passages([*one.citations[:1], *other.citations[:1]]),
                basis="inference",
                passing=True,
            )

    def relations(self, wordings: Wordings) -> Iterator[NewItem]:
        make = self.make
        for text, citations in self.statements.items():
            passages = self.passages(citations)
            for document_id in dict.fromkeys(passage.document_id for passage in passages):
                its = tuple(p for p in passages if p.document_id == document_id)
                yield make.relation(
                    "depends_on",
                    self.claim_id(text, wordings),
                    document_entity_id(self.user_id, document_id),
                    self.say("rests_on", its[0].title),
                    *(text, its[0].source_id),
                    text=text,
                    at=make.source.saying(text),
                    passages=its,
                    passing=True,
                )
        for conflict in self.conflicts:
            yield from self.contrasts(conflict, wordings)
        said = [s for s in self.content.outputs.draft.sentences() if s.text in self.sentences]
        for judgement in (s for s in said if s.kind == "judgement"):
            for claim in said:
                if claim.kind == "claim" and set(claim.claim_ids) & set(judgement.claim_ids):
                    yield make.relation(
                        "supports",
                        *(self.claim_id(s.text, wordings) for s in (claim, judgement)),
                        self.say("bears_out", judgement.text),
                        at=make.source.saying(judgement.text),
                        basis="inference",
                        passing=True,
                    )


def story_of(version: Version, before: Version | None, wordings: Wordings) -> list[NewItem]:
    """Adds the version's wordings to `wordings`."""
    had = before.statements if before else {}
    changed = difference(list(had), list(version.statements))
    found = [_event(version, before, changed)]
    for text in version.statements:
        if text in had and text in wordings:
            continue
        kind: ChangeKind = "added" if before and text not in had else "proposed"
        if before and (old := changed.revised.get(text)):
            kind = "revised"
            wordings.setdefault(text, before.claim_id(old, wordings))
        wordings.setdefault(text, version.claim_id(text, wordings))
        title = version.say(f"claim_{kind}", version.label)
        found += version.make.change(version.claim(text, wordings), kind, title)
    found += version.relations(wordings)
    abouts = {card.id: card.about for card in version.content.inputs.sources}
    cited = {
        text: [abouts[c.source_id] for c in citations if c.source_id in abouts]
        for text, citations in version.statements.items()
    }
    for name, text in names_of(version.content.inputs.task.question, cited).items():
        passages = version.passages(version.statements[text][:1])
        found += version.make.name(name, version.make.source.saying(text), passages=passages)
    return found


def _event(version: Version, before: Version | None, changed: Difference) -> NewItem:
    make, say = version.make, version.say
    id_, at = make.id("evt", make.source.id), make.source.saying(version.title)
    if before is None:
        counts = len(version.statements), len(version.content.inputs.sources)
        text = say("states", *counts) if version.statements else say("states_nothing")
        return make.item(id_, "event", "milestone", say("first_report", version.title), text, at)
    wished = before.content.inputs.task.guidance.splitlines()
    asked = [w for w in version.content.inputs.task.guidance.splitlines() if w not in wished]
    text = lines(
        say("asked_for", short(" ".join(asked), LINE_CHARACTERS)) if asked else "",
        *(changed.told(say) or [say("same_statements")]),
    )
    event = make.item(
        id_,
        "event",
        "change",
        say("about", say("new_version", version.label), version.title),
        text,
        at,
    )
    earlier = before.record_id if before.record_id != version.record_id else None
    return replace(event, holders=Holders(version.record_id, earlier))


def _is_purged(citations: Sequence[Citation]) -> bool:
    return bool(citations) and not citations[0].quote


def _figureless(user_id: str, text: str, source_title: str) -> str | None:
    """The same for two statements about one place that differ in nothing but their figures."""
    for figure in reversed([q for q in quantities(text) if is_measure(q)]):
        text = f"{text[: figure.start]} {text[figure.end :]}"
    rest = "".join(filter(str.isalnum, fold(text)))
    if len(rest) < FEWEST_KEY_CHARACTERS:
        return None
    return story_id("claim", user_id, place_of(source_title), rest)
