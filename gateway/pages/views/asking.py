"""A new task, or a change to one that has no report yet."""

from contextlib import suppress
from typing import Any

import msgspec
from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromQuery
from litestar.response import Redirect

from factdesk.agents.templates import parse_template
from factdesk.contracts.chapter import ChapterContract
from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.task import (
    DEFAULT_WORDS,
    MAX_COLUMNS,
    MAX_GRID_CELLS,
    MAX_QUESTION_CHARACTERS,
    MAX_REPORT_WORDS,
    Task,
)
from factdesk.contracts.usage import TOOL_BUDGETS
from factdesk.gateway.pages.viewer import Viewer
from factdesk.gateway.services.choices import choices_of
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.listing import Listing
from factdesk.gateway.services.materials import Basket
from factdesk.gateway.services.templates import Templates, TemplateView
from factdesk.store.listing import Filters
from factdesk.store.records import Record

EARLIER_RECORDS = 50
BUILT_IN_ORDER = ("report", "briefing_outline", "speech_draft", "chapter")


@get("/research/new")
async def new_task(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    question: FromQuery[str] = "",
    template: FromQuery[str] = "report",
    library: FromQuery[list[str] | None] = None,
    record: FromQuery[str] = "",
    basket: FromQuery[bool] = False,
    edit: FromQuery[str] = "",
) -> Response[Any]:
    edited = await desk.records.get(user, edit) if edit else None
    if edited and (edited.package_version or edited.status == "running"):
        return Redirect(f"/research/{edited.id}", status_code=303)
    templates = sorted(await Templates(desk.db).all(user), key=_place)
    names = [each.name for each in templates]
    fresh = Task(question, template=template, library_ids=tuple(library or ()))
    task = edited.task if edited else fresh
    libraries = (await desk.libraries.all(user))[::-1]
    listed = {each.id for each in libraries}
    return viewer.render(
        "desk/asking.html",
        task=task if task.template in names else task.changed(template=names[0]),
        chapter=task.chapter or ChapterContract(),
        edited=edited,
        kept=await _not_on_the_form(desk, user, task, listed) if edited else {},
        choices=await choices_of(desk, user),
        templates=[(each, _headings(each, viewer)) for each in templates],
        libraries=sorted(libraries, key=lambda each: each.id not in task.library_ids),
        basket=await Basket(desk.db).items(user),
        use_basket=basket,
        earlier=await _earlier(desk, user, record),
        built_on=record,
        default_words=DEFAULT_WORDS,
        per_word=2 if viewer.language == "zh" else 1,  # Chinese is measured in characters
        budgets=TOOL_BUDGETS,
        longest=MAX_QUESTION_CHARACTERS,
        most_words=MAX_REPORT_WORDS,
        most_columns=MAX_COLUMNS,
        most_cells=MAX_GRID_CELLS,
    )


def _place(template: TemplateView) -> int:
    return (*BUILT_IN_ORDER, template.name).index(template.name)


def _headings(template: TemplateView, viewer: Viewer) -> list[str]:
    part = viewer.t("asking.each_part")
    sections = parse_template(template.source).form("quick")
    return [
        each.title.of(viewer.language).replace("{question}", part)
        for each in sections
        if each.holds != "whole"
    ]


async def _earlier(desk: Desk, user: User, named: str) -> list[Record]:
    """The latest reports, led by the one that the address names."""
    latest, _ = await Listing(desk.db).page(
        user, EARLIER_RECORDS, filters=Filters(statuses=("completed",))
    )
    first = [await desk.records.get(user, named)] if named else []
    return [r for r in (*first, *(r for r in latest if r.id != named)) if r.package_version]


async def _not_on_the_form(
    desk: Desk, user: User, task: Task, listed_libraries: set[str]
) -> dict[str, Any]:
    """A task is replaced whole, so what a program put into it has to be sent back."""
    whole = msgspec.to_builtins(task)
    kept = {name: whole[name] for name in ("materials", "max_tokens")}
    kept["library_ids"] = []
    for id_ in task.library_ids:
        if id_ not in listed_libraries:
            with suppress(NotFound):  # one that is deleted, or no longer shared, would be refused
                kept["library_ids"].append((await desk.libraries.get(user, id_)).id)
    return {"task": kept}


PAGES = [new_task]
