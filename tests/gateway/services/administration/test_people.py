import asyncio

import pytest

from factdesk.contracts.errors import Forbidden
from factdesk.contracts.task import Task
from factdesk.contracts.usage import ModelCall
from factdesk.store import allowances, records, usage
from factdesk.store.allowances import Allowance, Spent, refusal_by
from tests.gateway.services.administration.office import Person


async def allow(admin, group, **allowance):
    await admin.do("PUT", f"/groups/{group}/allowance", {"allowance": allowance})


async def group_of(admin, name, *members):
    await admin.do("POST", "/groups", {"name": name})
    for member in members:
        await admin.do("PUT", f"/groups/{name}/members/{member.name}")


async def run(person):
    reply = await person.ask("POST", f"/records/{await person.draft('Why?')}/run", {})
    return reply.json().get("code", "admitted")


async def test_administration_is_for_admins(editor, author):
    who, group = f"/users/{author.name}", "/groups/default"
    for method, path, body in [
        ("GET", "/users", None),
        ("POST", "/users", {"name": "x"}),
        ("GET", who, None),
        ("PATCH", f"/users/{editor.name}", {"role": "admin"}),
        ("GET", f"{who}/tokens", None),
        ("POST", f"/users/{editor.name}/tokens", {}),
        ("DELETE", f"{who}/tokens/0", None),
        ("POST", "/groups", {"name": "x"}),
        ("DELETE", group, None),
        ("PUT", f"{group}/members/{editor.name}", None),
        ("DELETE", f"{group}/members/{author.name}", None),
        ("PUT", f"{group}/allowance", {"allowance": None}),
        ("GET", "/documents/x/purge", None),
        ("POST", "/documents/x/purge", {"reason": "x"}),
        ("GET", "/records/x/purge", None),
        ("POST", "/records/x/purge", {"reason": "x"}),
    ]:
        assert await editor.refused(method, path, body) == (403, "admin_only"), path


async def test_a_role_and_disabling_take_effect_at_once(office, admin):
    made = await admin.do("POST", "/users", {"name": "编辑 甲"})
    new = Person(office, await office.desk.accounts.authenticate(made["token"]), made["token"])
    assert (made["role"], made["groups"]) == ("researcher", ["default"])
    assert await admin.refused("POST", "/users", {"name": " 编辑  甲"}) == (400, "name_taken")
    await admin.do("PATCH", "/users/编辑 甲", {"role": "editor"})
    assert (await new.get("/me"))["role"] == "editor"
    assert (await admin.do("PATCH", f"/users/{made['id']}", {"disabled": True}))["disabled"]
    assert (await new.refused("GET", "/me"))[0] == 401
    await admin.do("PATCH", f"/users/{made['id']}", {"disabled": False})
    assert (await new.get("/me"))["role"] == "editor"
    assert (await admin.refused("PATCH", "/users/nobody", {}))[0] == 404


async def test_the_last_admin_stays(office, admin):
    await admin.do("PATCH", f"/users/{office.bench.user.id}", {"disabled": True})
    for change in ({"role": "editor"}, {"disabled": True}):
        assert await admin.refused("PATCH", f"/users/{admin.name}", change) == (409, "last_admin")
    other = await office.hire("admin-2", "admin")
    replies = await asyncio.gather(
        admin.ask("PATCH", f"/users/{admin.name}", {"role": "editor"}),
        other.ask("PATCH", f"/users/{other.name}", {"disabled": True}),
    )
    assert sorted(reply.status_code for reply in replies) == [200, 409]


async def test_tokens_are_issued_listed_and_revoked_one_by_one(office, admin, author):
    path = f"/users/{author.name}/tokens"
    made = await admin.do("POST", path, {"days": 30})
    second = Person(office, author.user, made["token"])
    listed = (await second.get(path))["items"]
    assert [token["expires_at"] for token in listed] == [None, made["expires_at"]]
    assert made["token"].lower().encode() not in office.on_disk()
    assert (await admin.refused("DELETE", f"{path}/{made['id'][:4]}"))[0] == 404
    await author.do("DELETE", f"{path}/{made['id']}")
    assert (await second.refused("GET", "/me"))[0] == 401
    assert len((await author.get(path))["items"]) == 1
    assert (await admin.refused("POST", path, {"days": 0}))[0] == 400


async def test_an_editor_sees_the_records_of_their_groups(admin, editor, author, stranger):
    await author.draft("Ours?")
    theirs = await stranger.draft("Theirs?")
    await group_of(admin, "政策组", editor, author)
    await admin.do("DELETE", f"/groups/default/members/{editor.name}")
    assert await editor.titles() == ["Ours?"]
    assert (await editor.refused("GET", f"/records/{theirs}"))[0] == 404
    assert [group["name"] for group in (await stranger.get("/groups"))["items"]] == ["default"]
    assert (await stranger.refused("GET", "/groups/政策组"))[0] == 404
    await admin.do("DELETE", "/groups/政策组")
    assert await editor.titles() == []
    assert await admin.refused("DELETE", "/groups/default") == (409, "default_group")


async def test_a_groups_allowance_replaces_the_default_groups(admin, author, stranger):
    await group_of(admin, "readers", author)
    await allow(admin, "readers", research=False)
    assert (await run(author), await run(stranger)) == ("research_not_allowed", "admitted")
    await group_of(admin, "analysts", author)
    assert await run(author) == "research_not_allowed"  # a group with no allowance has no say
    await allow(admin, "analysts")
    await allow(admin, "default", research=False)
    await admin.do("DELETE", f"/groups/default/members/{stranger.name}")
    assert (await run(author), await run(stranger)) == ("admitted", "research_not_allowed")


async def test_a_quota_holds_under_a_rush_and_deleting_wins_nothing_back(office, admin, author):
    await allow(admin, "default", runs_at_once=2, runs_per_day=2)
    outcomes = await asyncio.gather(*(run(author) for _ in range(4)))
    assert sorted(outcomes) == ["admitted"] * 2 + ["quota_reached"] * 2
    for record in (await author.get("/records", status="running"))["items"]:
        await author.do("POST", f"/records/{record['id']}/cancel")
        async with office.db.write() as connection:
            call, run_id = ModelCall("writer", "m", 70), record["latest_run"]["id"]
            await usage.begin_call(connection, author.user.id, call, 70, run_id)
            await records.change(connection, record["id"], status="failed")
        await author.do("DELETE", f"/records/{record['id']}")
    assert (await author.get("/me"))["spent"] == {"runs": 2, "tokens": 140, "running": 0}
    assert (await run(author), await run(admin)) == ("quota_reached", "admitted")
    async with office.db.write() as connection:
        await connection.exec_driver_sql("update deleted_runs set created_at = created_at - 86401")
    assert await run(author) == "admitted"


@pytest.mark.parametrize(
    ("allowance", "models", "code"),
    [
        (Allowance(), None, None),
        (Allowance(models=("small",)), ["small", "none"], None),
        (Allowance(models=("small",)), ["small", "large"], "model_not_allowed"),
        (Allowance(models=("small",)), None, "model_not_allowed"),
        (Allowance(models=()), ["none"], None),
        (Allowance(tokens_per_day=100), ["small"], "quota_reached"),
        (Allowance(tokens_per_day=100), ["none"], None),
        (Allowance(tokens_per_day=101, runs_per_day=4, runs_at_once=2), None, None),
        (Allowance(runs_at_once=1), ["none"], "quota_reached"),
    ],
)
def test_what_an_allowance_refuses(allowance, models, code):
    refusal = refusal_by(allowance, models, Spent(runs=3, tokens=100, running=1))
    assert (refusal and refusal.code) == code


async def test_a_task_that_chooses_no_model_is_held_to_the_default_ones(office, admin, author):
    await allow(admin, "default", models=[])
    async with office.db.write() as connection:
        await allowances.admit(connection, author.user.id, Task("Why?"), default_models=["none"])
        with pytest.raises(Forbidden, match="only these models: none"):
            await allowances.admit(connection, author.user.id, Task("Why?"), default_models=["big"])
    for wrong in ({"models": ["unlisted"]}, {"runs_per_day": -1}, {"runs_a_day": 1}):
        refusal = await admin.refused("PUT", "/groups/default/allowance", {"allowance": wrong})
        assert refusal[0] == 400
