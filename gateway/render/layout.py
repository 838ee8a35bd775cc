"""What a reader sees of a report, in order and in words. The page, Markdown and Word draw this."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from factdesk.contracts.errors import NotFound
from factdesk.contracts.report import Report
from factdesk.gateway.render.elements import (
    Details,
    Element,
    Heading,
    Items,
    Line,
    Mark,
    Paragraph,
    Part,
    References,
    Side,
    Sides,
    Statement,
    Text,
)
from factdesk.gateway.render.figures import SourceFigure
from factdesk.gateway.render.notice import (
    OPEN_ITEMS_ON_TOP,
    how_it_stands,
    notice_of,
    overrides_of,
)
from factdesk.gateway.render.references import listed_sources
from factdesk.gateway.render.sections import part_of
from factdesk.gateway.render.statements import Statements
from factdesk.gateway.render.text import unwrap

# These are read out or sent on, so all that is about the report itself goes into an annex.
OFFICIAL_TEMPLATES = ("briefing_outline", "speech_draft")


class Layout:
    """From top to bottom: `title`, `opening`, `sections`, `closing` and `digest`."""

    def __init__(
        self, report: Report, figures: Sequence[SourceFigure] = (), *, checking: bool = False
    ) -> None:
        self.report, self._figures = report, figures
        self.statements = Statements(report, checking=checking)
        self.say = self.statements.say
        self.title = unwrap(report.title)
        self.is_official = report.template in OFFICIAL_TEMPLATES
        self.sources = {source.id: source for source in report.sources}
        self.references = tuple(listed_sources(report))
        self._numbers = {source.id: at for at, source in enumerate(self.references, 1)}

    @property
    def opening(self) -> tuple[Element, ...]:
        return (notice_of(self.report, self.say),)

    @cached_property
    def sections(self) -> tuple[Part, ...]:
        return tuple(part_of(s, self.statements, self._figures) for s in self.report.sections)

    @cached_property
    def closing(self) -> dict[str, Part]:
        """Those that are not empty, by id."""
        report, say = self.report, self.say
        disputed = any(conflict.needs_person for conflict in report.conflicts)
        many_open = report.open_items if len(report.open_items) > OPEN_ITEMS_ON_TOP else ()
        parts: dict[str, Iterable[Element]] = {
            "conflicts": self._conflicts(),
            "related": self._related(),
            "details": [self._details()],
            "limitations": _listed(report.limitations),
            "open_items": _listed(item.description for item in many_open),
            "overrides": _listed(overrides_of(report, say)),
            "references": [References(self.references)] if self.references else [],
        }
        if self.is_official:  # an annex opens by saying what it is of
            parts = {"details": parts.pop("details")} | parts
        titles = {"details": "" if self.is_official else say("annex_title")}
        titles |= {} if disputed else {"conflicts": say("heading_versions")}
        return {
            id_: Part(id_, titles[id_] if id_ in titles else say(f"heading_{id_}"), elements)
            for id_, given in parts.items()
            if (elements := tuple(given))
        }

    @property
    def digest(self) -> Paragraph:
        label = self.say("digest", version=self.report.version) + self.say("colon")
        return Paragraph((Text(label), Text(self.report.digest, "code")), "small")

    def source_numbers(self, mark: Mark) -> list[int]:
        """In the list of references."""
        return list(dict.fromkeys(self._numbers[note.source.id] for note in mark.notes))

    def statement(self, key: str) -> Statement:
        """A sentence, or a side of a disagreement, by itself."""
        if sentence := self.statements.sentences.get(key):
            return self.statements.sentence(sentence)
        for conflict in self.report.conflicts:
            for side in self.statements.sides(conflict):
                if side.key == key:
                    return side
        raise NotFound(f"this revision has no sentence {key!r}")

    def _details(self) -> Details:
        report, say = self.report, self.say
        scope = [
            say("scope_library", name=unwrap(library.name), count=library.documents)
            for library in report.scope.libraries
        ]
        scope += [say("scope_web")] * report.scope.web + [say("scope_papers")] * report.scope.papers
        scope += [say("scope_base", name=unwrap(name)) for name in report.scope.knowledge_bases]
        fields = {
            "date": say.date(report.date),
            "question": "" if unwrap(report.question) in self.title else unwrap(report.question),
            "scope": say.join("semicolon", scope),
        }
        lines: Iterable[Line] = (
            (Text(say(key), "strong"), Text(say("colon") + value))
            for key, value in fields.items()
            if value
        )
        return Details(tuple(lines))

    def _conflicts(self) -> Iterator[Element]:
        say, question = self.say, ""
        for conflict in self.report.conflicts:
            if conflict.question and conflict.question != question:
                yield Heading(unwrap(question := conflict.question))
            yield Paragraph((Text(how_it_stands(conflict, say)),), "opening")
            shown = zip(conflict.sides, self.statements.sides(conflict), strict=True)
            yield Sides(
                tuple(
                    Side(
                        side.state,
                        say(f"side_{side.state}", number=number),
                        statement,
                        self.statements.speakers(side.citations),
                    )
                    for number, (side, statement) in enumerate(shown, 1)
                )
            )

    def _related(self) -> Iterator[Element]:
        if self.report.related:
            yield Paragraph((Text(self.say("related")),), "opening")
            yield Items(tuple((self.statements.related(each),) for each in self.report.related))


def _listed(texts: Iterable[str]) -> Iterator[Items]:
    if lines := tuple((Text(text),) for text in texts):
        yield Items(lines)
