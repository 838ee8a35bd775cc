from datetime import UTC, datetime
from typing import get_args

from sqlalchemy import update

from factdesk.contracts.task import Task
from factdesk.store import records, tables
from factdesk.store.listing import Sort


async def put(office, person, question, mode="quick", template="report", **columns):
    async with office.db.write() as connection:
        task = Task(question, mode, template)
        return await records.create(connection, person.user.id, task, **columns)


def at(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()


async def test_a_search_is_text_in_any_language(office, author):
    for title in ("100% sure", "1000 sure", "a_b", "axb", "住房公积金提取", "École 2024", "a/b\\c"):
        await put(office, author, title)
    expected = {
        "100%": ["100% sure"],
        "%": ["100% sure"],
        "a_b": ["a_b"],
        "公积金": ["住房公积金提取"],
        "提取\u3000住房": ["住房公积金提取"],
        "SURE 1000": ["1000 sure"],
        "école ２０２４": ["École 2024"],
        "/b\\": ["a/b\\c"],
        "' or 1=1 --": [],
    }
    assert {q: await author.titles(q=q) for q in expected} == expected


async def test_filters(office, author, editor):
    root = await put(office, author, "first", created_at=at("2025-03-01T23:59:59.5"))
    await put(office, author, "deep", "deep", "chapter", status="failed", root_record_id=root)
    await put(office, author, "stale", review_state="stale_input", status="completed")
    await put(office, author, "old", archived_at=1.0, session_id="s")
    await put(office, author, "answer", kind="answer", answers=root, session_id="s")
    await put(office, editor, "editor's", updated_at=at("2025-01-01"))
    for params, titles in [
        ({}, {"first", "deep", "stale", "editor's"}),
        ({"mine": True}, {"editor's"}),
        ({"status": ["failed", "completed"]}, {"deep", "stale"}),
        ({"status": "failed", "mode": "quick"}, set()),
        ({"mode": "deep"}, {"deep"}),
        ({"template": "chapter"}, {"deep"}),
        ({"review_state": "stale_input"}, {"stale"}),
        ({"root_record_id": root}, {"first", "deep"}),
        ({"archived": "true"}, {"old"}),
        ({"archived": "any", "session_id": "s"}, {"old"}),
        ({"created_from": "2025-03-01", "created_to": "2025-03-01"}, {"first"}),
        ({"created_to": "2025-03-02T07:59:59+08:00"}, {"first"}),
        ({"created_to": "2025-03-02T07:59:58+08:00"}, set()),
        ({"updated_to": "2025-01-01"}, {"editor's"}),
        ({"updated_from": "2025-01-02", "mine": True}, set()),
    ]:
        assert set(await editor.titles(**params)) == titles, params
    assert await author.titles(q="editor") == []


async def test_pages_hold_each_record_once_in_every_order_despite_ties(office, author):
    for n in range(7):
        await put(office, author, "甲b"[n % 2], created_at=n // 3 + 0.1, updated_at=-(n // 2))
    for sort in get_args(Sort):
        seen, page = [], {"next_cursor": ""}
        while (cursor := page["next_cursor"]) is not None:
            page = await author.get("/records", sort=sort, limit=2, cursor=cursor)
            seen += page["items"]
        field = {"created": "created_at", "updated": "updated_at"}.get(sort.lstrip("-"), "title")
        keys = [(record[field], record["id"]) for record in seen]
        assert keys == sorted(set(keys), reverse=sort.startswith("-")) and len(keys) == 7


async def test_bad_requests_name_their_cause(office, author):
    for title in "ab":
        await put(office, author, title)
    cursor = (await author.get("/records", limit=1))["next_cursor"]
    for params, code in [
        ({"cursor": "游标"}, "bad_cursor"),
        ({"cursor": "e30"}, "bad_cursor"),
        ({"cursor": cursor, "sort": "title"}, "bad_cursor"),
        ({"created_from": "yesterday"}, "bad_date"),
        ({"created_to": "2025-02-30"}, "bad_date"),
        ({"q": "x" * 201}, "bad_input"),
        ({"status": "done"}, "bad_input"),
        ({"limit": 0}, "bad_input"),
    ]:
        assert await author.refused("GET", "/records", params=params) == (400, code), params


async def test_archiving_touches_one_record_and_can_be_undone(office, author, editor, stranger):
    parent = await put(office, author, "parent")
    middle = await put(office, author, "middle", parent_record_id=parent, updated_at=5.0)
    await put(office, author, "child", parent_record_id=middle)
    before, path = await author.get(f"/records/{middle}"), f"/records/{middle}/archive"
    assert (await editor.refused("POST", path))[0] == 403
    assert (await stranger.refused("POST", path))[0] == 404
    assert (await author.do("POST", path))["archived"]
    assert await author.titles() == ["child", "parent"]
    assert await author.do("DELETE", path) == before
    async with office.db.write() as connection:
        await connection.execute(update(tables.records).values(status="running"))
    assert await author.refused("POST", path) == (409, "already_running")


async def test_only_failed_records_and_those_with_no_report_are_deleted(
    office, author, editor, stranger
):
    outcomes = {}
    for status in ("draft", "clarifying", "planned", "running", "cancelled", "completed", "failed"):
        path = f"/records/{await put(office, author, status, status=status)}"
        assert (await editor.refused("DELETE", path))[0] == 403
        assert (await stranger.refused("DELETE", path))[0] == 404
        outcomes[status] = (await author.ask("DELETE", path)).status_code
    assert {s for s, code in outcomes.items() if code == 409} == {"running", "completed"}
    assert set(outcomes.values()) == {204, 409}
    assert set(await author.titles()) == {"running", "completed"}
