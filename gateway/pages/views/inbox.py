"""What waits for an editor, and the page on which they decide and sign."""

from collections.abc import Collection
from dataclasses import dataclass

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from factdesk.contracts import settling
from factdesk.contracts.decisions import ItemAction
from factdesk.contracts.errors import Forbidden
from factdesk.contracts.gate import OpenItem
from factdesk.contracts.package import Execution
from factdesk.contracts.people import User
from factdesk.contracts.sources import Citation
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.report import live_values
from factdesk.gateway.pages.views.report_evidence import (
    Excerpt,
    Quote,
    against,
    excerpts_of,
    readable,
)
from factdesk.gateway.pages.views.report_reading import Reading, read
from factdesk.gateway.render.elements import Statement
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.inbox import Inbox

PAGE = 20
CONTEXT_CHARACTERS = 120
KEYS: dict[ItemAction, str] = {
    "keep_both": "b",
    "rewrite": "w",
    "remove": "x",
    "keep_unverified": "u",
    "override": "o",
    "send_back": "s",
}


@dataclass(frozen=True)
class Matter:
    """An open item: the sides of a conflict, or a sentence and what is held against it."""

    item: OpenItem
    question: str
    lines: tuple[Statement, ...]
    decisive: tuple[Quote, ...]
    tried: tuple[Execution, ...]
    outdated: tuple[str, ...]  # the ids of those of its sources that have changed

    @property
    def actions(self) -> tuple[ItemAction, ...]:
        """Beside choosing a side."""
        if self.item.kind == "no_claims":
            return ("send_back",)
        if self.item.kind == "conflict":
            return ("keep_both", "rewrite", "remove", "send_back")
        if self.item.sentence_id:
            return ("rewrite", "remove", "keep_unverified", "override", "send_back")
        if self.item.conflict_id:
            return ("remove", "override", "send_back")
        return ("override", "send_back")


def _matter(reading: Reading, item: OpenItem, changed: Collection[str]) -> Matter:
    layout, content = reading.layout, reading.content
    question, subject, lines, decisive = "", settling.section_of(content, item), [], []
    if conflict := settling.conflict_of(content, item):
        shown = next(each for each in layout.report.conflicts if each.id == conflict.id)
        question, subject, lines = (
            shown.question,
            conflict.sub_question_id,
            [*layout.statements.sides(shown)],
        )
    elif item.sentence_id in layout.statements.sentences:
        lines = [layout.statement(item.sentence_id)]
        verdict = next((v for v in content.verdicts if v.sentence_id == item.sentence_id), None)
        decisive = against(lines[0], verdict)
    tried = tuple(step for step in content.execution if step.subject == subject)
    cited = dict.fromkeys(c.source_id for line in lines for c in line.citations)
    outdated = tuple(id_ for id_ in cited if id_ in changed)
    return Matter(item, question, tuple(lines), tuple(decisive), tried, outdated)


@get("/inbox")
async def inbox_page(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    cursor: FromQuery[str | None] = None,
) -> Html:
    waiting, more = await Inbox(desk.db).page(user, PAGE, cursor)
    return viewer.render("inbox/list.html", waiting=waiting, cursor=cursor, next_cursor=more)


@get("/inbox/{record_id:str}")
async def review_page(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    record = await desk.records.get(user, record_id)
    if not user.may_decide:
        raise Forbidden("only an editor or an admin may decide")
    reading = await read(desk, user, record, with_figures=True)
    changed = reading.dossier.outdated
    matters = [_matter(reading, item, changed) for item in reading.open_items[:PAGE]]
    quotes: list[Quote] = [c for m in matters for line in m.lines for c in line.citations]
    documents = await readable(desk, user, quotes + [c for m in matters for c in m.decisive])

    outdated = (Citation(c.source_id, c.start, c.end, c.quote) for c in quotes)
    now = await Inbox(desk.db).corrections(user, (c for c in outdated if c.source_id in changed))

    def excerpts(cited: tuple[Quote, ...]) -> list[Excerpt]:
        return list(excerpts_of(cited, documents, CONTEXT_CHARACTERS))

    return viewer.render(
        "inbox/review.html",
        reading=reading,
        layout=reading.layout,
        matters=matters,
        excerpts=excerpts,
        says_now={(old.source_id, old.start): new for old, new in now.items()},
        keys=KEYS,
        **await live_values(viewer, desk, user, record),
    )


PAGES = [inbox_page, review_page]
