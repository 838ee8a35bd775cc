"""Between the task and the run: clarifying questions, the plan, and a held outline."""

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import Redirect

from factdesk.contracts.people import User
from factdesk.contracts.phrases import Phrases
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.services.choices import choices_of
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.planning import MAX_SUB_QUESTIONS


@get("/research/{record_id:str}/plan")
async def plan(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html | Redirect:
    record = await desk.records.get(user, record_id)
    if record.status == "running" or record.package_version:
        return Redirect(f"/research/{record.id}")
    held = await desk.authoring.held_outline(user, record_id) if record.outline_held else None
    is_owner, libraries = record.owner_id == user.id, await desk.libraries.all(user)
    say, shortfalls = (
        Phrases("report", viewer.language),
        await desk.runs.planning_shortfalls(record),
    )
    return viewer.render(
        "desk/plan.html",
        record=record,
        task=record.task,
        may_change=is_owner or user.role == "admin",
        refusal=(await choices_of(desk, user)).refusal if is_owner else None,
        libraries=[each for each in libraries if each.id in record.task.library_ids],
        outline=held and held.outline,
        claims={claim.id: claim for claim in held.claims} if held else {},
        setbacks=[
            say("limit_plan_by_rules", cause=say(f"setback_{each.detail}"))
            for each in shortfalls
            if each.kind == "plan_by_rules"
        ],
        most_parts=MAX_SUB_QUESTIONS,
    )


PAGES = [plan]
