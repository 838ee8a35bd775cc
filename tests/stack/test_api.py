import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import httpx
import pytest

from tests.stack.conftest import ORIGIN
from tests.stack.served import QUESTION, wait_for

pytestmark = pytest.mark.stack


def problem(reply):
    assert reply.headers["content-type"].startswith("application/problem+json")
    return reply.status_code, reply.json()["code"]


def test_from_upload_to_signature_to_a_changed_source(served):
    analyst, editor = served.user("analyst"), served.user("editor", "editor")
    library = analyst.library()
    wait_for(lambda: not analyst.call("GET", f"/libraries/{library}")["pending"], "indexing")
    record_id = analyst.create(library)
    path = f"/records/{record_id}"
    assert problem(analyst.get(f"{path}/report")) == (409, "no_report")
    planned = analyst.call("POST", f"{path}/plan", json={"clarify": False})
    assert (planned["status"], len(planned["plan"]["sub_questions"])) == ("planned", 2)

    events = analyst.finish(record_id, analyst.call("POST", f"{path}/run", json={})["run_id"])
    assert [(e["done"], e["total"]) for _, kind, e in events if kind == "plan"][:3] == [
        *((0, 2), (1, 2), (2, 2))
    ]
    assert {kind for _, kind, _ in events} >= {"source", "handoff", "section_checked"}

    report = analyst.call("GET", f"{path}/report")
    claims = [s for part in report["sections"] for s in part["sentences"] if s["kind"] == "claim"]
    assert {claim["verdict"] for claim in claims} == {"supported"}
    # The newspaper's sentence is a citation of the date, not a second finding.
    assert [c["standing"] for c in claims if "6 May 2024" in c["text"]] == ["confirmed"]
    for citation in (citation for claim in claims for citation in claim["citations"]):
        text = editor.call("GET", f"/sources/{citation['source_id']}")["text"]
        assert text[citation["start"] : citation["end"]] == citation["quote"]

    accept = {"action": "accept", "reason": "Read against the sources."}
    accept["package_digest"] = editor.call("GET", f"{path}/package")["digest"]
    decisions = f"{path}/decisions"
    assert problem(analyst.post(decisions, json=accept)) == (403, "forbidden")
    assert problem(editor.post(decisions, json=accept | {"package_digest": "0"}))[0] == 409
    assert editor.post(decisions, json=accept).status_code == 201
    assert analyst.call("GET", path)["review_state"] == "ready_for_integration"

    assert "editor" in analyst.get(f"{path}/export?format=md").text
    word = zipfile.ZipFile(io.BytesIO(analyst.get(f"{path}/export?format=docx").content))
    assert b"Kittiwake" in word.read("word/document.xml")
    (served.folder / "b.zip").write_bytes(analyst.get(f"{path}/export?format=bundle").content)
    assert served.cli("verify", "b.zip").returncode == 0

    cited = report["sources"][0]["name"]
    assert analyst.upload(library, {cited: b"Withdrawn."})[0]["version"] == 2
    assert analyst.call("GET", path)["review_state"] == "stale_input"
    assert problem(editor.post(decisions, json=accept)) == (409, "gate_closed")


def test_a_client_can_leave_and_resume_with_no_gap_or_repeat(served, library):
    client = served.admin
    run = client.begin(library)
    seen = []
    while not seen or seen[-1][1] != "done":
        resume = {"Last-Event-ID": str(seen[-1][0])} if seen else {}
        stream = client.events(*run, headers=resume)
        seen += islice(stream, 4)
        stream.close()
    assert seen == client.finish(*run)
    after_all = {"Last-Event-ID": str(len(seen))}
    assert (
        client.get("/records/{}/runs/{}/events".format(*run), headers=after_all).status_code == 204
    )


def test_another_users_objects_do_not_exist(served, library):
    owner, stranger = served.admin, served.user("stranger")
    record_id, run_id = owner.begin(library)
    owner.finish(record_id, run_id)
    source_id = owner.call("GET", f"/records/{record_id}/report")["sources"][0]["id"]
    own_record = stranger.create(stranger.library({"a.md": b"Text."}))
    record = f"/records/{record_id}"
    replies = [
        *(stranger.get(f"{record}{tail}") for tail in ("", "/report", "/package", "/export")),
        *(stranger.post(f"{record}/{verb}", json={}) for verb in ("plan", "run", "cancel")),
        stranger.post(f"{record}/decisions", json={"action": "accept", "package_digest": "0"}),
        stranger.get(f"{record}/runs/{run_id}/events"),
        stranger.get(f"/records/{own_record}/runs/{run_id}/events"),
        stranger.post(f"{record}/runs/{run_id}/events/token"),
        stranger.get(f"/sources/{source_id}"),
        stranger.get(f"/libraries/{library}"),
        stranger.get(f"/libraries/{library}/documents"),
        stranger.post(f"/libraries/{library}/documents", files={"file": ("a.md", b"Text.")}),
        stranger.post("/records", json={"task": {"question": QUESTION, "library_ids": [library]}}),
    ]
    assert [problem(reply) for reply in replies] == [(404, "not_found")] * len(replies)
    assert [item["id"] for item in stranger.call("GET", "/records")["items"]] == [own_record]
    assert problem(served.client("wrong").get("/records")) == (401, "unauthenticated")


def test_a_browser_on_a_listed_origin_can_follow_a_run(served, library):
    record_id, run_id = served.admin.begin(library)
    api = f"{served.address()['url']}/api/v1"
    path = f"/records/{record_id}/runs/{run_id}/events"
    token = served.admin.call("POST", f"{path}/token")["token"]
    with httpx.Client(base_url=api, trust_env=False, timeout=None) as browser:
        stream = browser.get(path, params={"token": token}, headers={"Origin": ORIGIN})
        assert "event: done" in stream.text
        assert stream.headers["access-control-allow-origin"] == ORIGIN
        assert browser.get("/records", params={"token": token}).status_code == 401
        refused = browser.get("/records", headers={"Origin": ORIGIN})
        assert refused.headers["access-control-allow-origin"] == ORIGIN
        for origin, allowed in ((ORIGIN, True), ("https://other.example", False)):
            asking = {"Access-Control-Request-Method": "POST", "Origin": origin}
            asking["Access-Control-Request-Headers"] = "authorization,content-type"
            assert browser.options("/records", headers=asking).is_success == allowed
    assert served.client(token).get("/records").status_code == 401


def test_a_second_run_is_refused_in_a_race_and_cancel_ends_the_first(served, library):
    client = served.admin
    path = f"/records/{client.create(library)}"
    with served.models_held():
        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(lambda _: client.post(f"{path}/run", json={}), range(6)))
        assert sorted(reply.status_code for reply in replies) == [202, *[409] * 5]
        record = client.call("POST", f"{path}/cancel")
    assert record["status"] == "cancelled"
    *_, (_, kind, last) = client.events(record["id"], record["latest_run"]["id"])
    assert (kind, last["status"]) == ("done", "cancelled")
    assert problem(client.post(f"{path}/cancel")) == (409, "not_running")


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (b'{"task": {"question": "  "}}', "empty_question", "empty"),
        (b'{"task": {}}', "bad_input", "question"),
        (b'{"task": {"question": "Why?", "mode": "fast"}}', "bad_input", "mode"),
        (b'{"task": {"question": "Why?", "max_word": 5}}', "bad_input", "max_word"),
        (b'{"task": {"question": "Why?", "template": "poem"}}', "no_template", "report"),
        (b'{"task": {"question": "\\ud800"}}', "bad_input", ""),
        (b"{", "bad_input", ""),
        (b"[]", "bad_input", ""),
        (b"", "bad_input", ""),
    ],
)
def test_bad_bodies_name_their_cause(served, body, code, cause):
    reply = served.admin.post(
        "/records", content=body, headers={"Content-Type": "application/json"}
    )
    assert problem(reply) == (400, code)
    assert cause in reply.json()["detail"]


def test_one_file_or_many_and_a_bad_one_fails_alone(served):
    library = served.admin.library({"one.md": b"One."})
    files = {"报告 1.md": "第一条。".encode(), "torn.pdf": b"%PDF-1.4", "empty.txt": b""}
    items = served.admin.upload(library, files)
    assert [(item["name"], bool(item["error"])) for item in items] == [
        *(("报告 1.md", False), ("torn.pdf", True), ("empty.txt", True))
    ]
    assert problem(served.admin.post(f"/libraries/{library}/documents", json={}))[0] == 400


def test_the_openapi_document_types_the_events(served):
    url = served.address()["url"]
    document = httpx.get(f"{url}/schema/openapi.json", trust_env=False).json()
    assert {"PlanEvent", "HandoffEvent", "DoneEvent"} <= document["components"]["schemas"].keys()
    page = httpx.get(f"{url}/schema", trust_env=False).text
    assert "POST /api/v1/records" in page and "<script" not in page
