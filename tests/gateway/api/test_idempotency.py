import asyncio

from factdesk.store import idempotency
from tests import postgres
from tests.agents.runtime.scripted import FILES

TASK = {"task": {"question": "What is the bridge like?"}}


async def post(person, path, body=None, key="k1", **options):
    headers = {"Authorization": f"Bearer {person.token}", "Idempotency-Key": key}
    return await person.office.http.post(f"/api/v1{path}", json=body, headers=headers, **options)


def refusal(reply):
    return reply.status_code, reply.json()["code"]


@postgres.on_both
async def test_a_repeated_call_gets_its_first_reply_and_makes_nothing(office):
    author, other = await office.hire("author"), await office.hire("other")
    first, again = [await post(author, "/records", TASK) for _ in range(2)]
    assert (again.status_code, again.json()) == (201, first.json())
    assert [r.headers.get("Idempotent-Replayed") for r in (first, again)] == [None, "true"]
    assert (await post(other, "/records", TASK)).json()["id"] != first.json()["id"]
    assert len(await author.titles()) == 1

    path = f"/records/{first.json()['id']}/run"
    started, repeated = [await post(author, path, {}, "k2") for _ in range(2)]
    assert (repeated.status_code, repeated.json()) == (202, started.json())


@postgres.on_both
async def test_of_calls_at_once_one_is_carried_out(office):
    author = await office.hire("author")
    got = await asyncio.gather(*(post(author, "/records", TASK) for _ in range(6)))
    assert len({reply.json()["id"] for reply in got if reply.is_success}) == 1
    assert {refusal(reply) for reply in got if reply.is_error} <= {(409, "in_progress")}
    assert len(await author.titles()) == 1


async def test_a_key_serves_one_call_unless_that_was_refused(office):
    author = await office.hire("author")
    assert (await post(author, "/records", {"task": {"question": " "}})).status_code == 400
    assert (await post(author, "/records", TASK)).status_code == 201
    for path, body in (("/records", {"task": {"question": "Why?"}}), ("/libraries", TASK)):
        assert refusal(await post(author, path, body)) == (400, "key_reused")
    assert refusal(await post(author, "/records", TASK, "k" * 256)) == (400, "bad_input")


async def test_an_upload_is_known_by_its_files_whatever_their_boundary(office):
    author = await office.hire("author")
    library_id, _ = await author.library({"tunnel.md": FILES["tunnel.md"]})

    async def upload(text):
        return await post(
            author, f"/libraries/{library_id}/documents", files={"file": ("a.md", text)}
        )

    first = await upload(b"It is old.")
    await author.upload(library_id, {"a.md": "It is new."})
    assert (await upload(b"It is old.")).json() == first.json()
    assert refusal(await upload(b"It is odd.")) == (400, "key_reused")
    listed = (await author.get(f"/libraries/{library_id}/documents"))["items"]
    assert [each["version"] for each in listed if each["name"] == "a.md"] == [2]


async def test_no_secret_and_nothing_purged_is_kept(office):
    admin = await office.hire("admin-1", "admin")
    record = await admin.finished()
    for path, body in (
        ("/users", {"name": "reader"}),
        ("/users/reader/tokens", {}),
        ("/users/reader/sign-in-link", None),
        (f"/records/{record.id}/shares", {}),
        (f"/records/{record.id}/runs/{record.latest_run.id}/events/token", None),
    ):
        assert (await post(admin, path, body, path)).status_code == 201
        assert refusal(await post(admin, path, body, path)) == (409, "already_done")
    made = await post(admin, "/records", TASK)
    await admin.do("POST", f"/records/{made.json()['id']}/purge", {"reason": "Asked."})
    assert await office.rows("SELECT reply FROM replies WHERE reply IS NOT NULL") == []
    assert refusal(await post(admin, "/records", TASK)) == (409, "already_done")


async def test_a_key_is_forgotten_after_its_time(office, monkeypatch):
    author = await office.hire("author")
    monkeypatch.setattr(idempotency, "KEPT_SECONDS", -1)
    assert len({(await post(author, "/records", TASK)).json()["id"] for _ in range(2)}) == 2
