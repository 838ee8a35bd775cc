"""The desk's main paths, with the real roles."""

import json

import pytest

from tests.stack.served import EXAMPLES, QUESTION

pytestmark = pytest.mark.stack

COST = "How much did the Kittiwake cost to build?"


def finish(client, record_id, reply):
    return client.finish(record_id, reply["run_id"])


def test_a_conflict_from_the_inbox_to_acceptance_to_a_changed_source_to_version_two(served):
    analyst, editor = served.user("author"), served.user("desk editor", "editor")
    library = analyst.library()
    record_id, run_id = analyst.begin(library, COST)
    analyst.finish(record_id, run_id)
    path = f"/records/{record_id}"

    [waiting] = [
        w for w in editor.call("GET", "/inbox?limit=100")["items"] if w["record_id"] == record_id
    ]
    [item] = waiting["items"]
    names = {source["id"]: source["name"] for source in waiting["sources"]}
    cited = [names[side["citations"][0]["source_id"]] for side in item["sides"]]
    side = cited.index("audit-office-review.txt") + 1
    decision = {"package_digest": waiting["package_digest"], "reason": "The audit is later."}
    assert editor.post(f"{path}/decisions", json=decision | {"action": "accept"}).status_code == 409
    choice = decision | {"action": "choose_side", "item": item["key"], "side": side}
    finish(editor, record_id, editor.call("POST", f"{path}/decisions", json=choice))
    assert item["sides"][side - 1]["text"] in analyst.stated(record_id)

    decision["package_digest"] = editor.call("GET", f"{path}/package")["digest"]
    accepted = editor.call("POST", f"{path}/decisions", json=decision | {"action": "accept"})
    assert accepted["review_state"] == "ready_for_integration"

    audit = (EXAMPLES / "audit-office-review.txt").read_text()
    analyst.upload(library, {"audit-office-review.txt": audit.replace("18.4", "19.1").encode()})
    assert analyst.call("GET", path)["review_state"] == "stale_input"

    second = analyst.call("POST", f"{path}/regenerate", json={})
    assert (second["status"], second["version_no"], second["root_record_id"]) == (
        "planned",
        2,
        record_id,
    )
    finish(analyst, second["id"], analyst.call("POST", f"/records/{second['id']}/run", json={}))
    report = analyst.call("GET", f"/records/{second['id']}/report")
    assert any("19.1" in side["text"] for c in report["conflicts"] for side in c["sides"])
    assert report["accepted"] is None


def test_an_edit_is_checked_and_a_section_is_rerun(served, library):
    client = served.admin
    record_id, run_id = client.begin(library)
    client.finish(record_id, run_id)
    path = f"/records/{record_id}"
    report = client.call("GET", f"{path}/report")
    section = report["sections"][0]
    lead = section["sentences"][0]
    wrong = {"op": "edit_sentence", "id": lead["id"], "text": lead["text"].replace("202", "199")}
    saved = client.call(
        "PATCH", f"{path}/draft", json={"package_digest": report["digest"], "edits": [wrong]}
    )
    finish(client, record_id, saved)
    assert client.call("GET", path)["review_state"] == "needs_fact_resolution"
    finish(
        client, record_id, client.call("POST", f"{path}/sections/{section['id']}/rerun", json={})
    )
    assert client.call("GET", path)["review_state"] == "ready_for_human_review"


def test_follow_ups_one_off_questions_and_material(served, library):
    client = served.admin
    record_id, run_id = client.begin(library)
    client.finish(record_id, run_id)
    listed = len(client.call("GET", "/records?limit=500")["items"])
    fare = "What is the adult fare to Gull Island?"
    said = client.call("POST", f"/records/{record_id}/messages", json={"text": fare})
    client.finish(said["answer_record_id"], said["run_id"])
    [exchange] = client.call("GET", f"/records/{record_id}/messages")["items"]
    once = client.call("POST", f"/libraries/{library}/ask", json={"question": fare})
    for answer in (exchange["answer"], once):
        first = answer["sections"][0]["sentences"][0]
        assert first["verdict"] == "supported" and "Gull Island" in first["citations"][0]["quote"]
    assert len(client.call("GET", "/records?limit=500")["items"]) == listed

    # An earlier record brings its passages, under their own sources, and nothing else.
    client.call("POST", "/basket", json={"source_id": once["sources"][0]["id"]})
    body = {"task": {"question": QUESTION}, "from_records": [record_id], "use_basket": True}
    new = client.call("POST", "/records", json=body)["id"]
    assert client.call("GET", "/basket")["items"] == []
    finish(client, new, client.call("POST", f"/records/{new}/run", json={}))
    old, fresh = (client.call("GET", f"/records/{id_}/report") for id_ in (record_id, new))
    assert client.stated(new)[0] == client.stated(record_id)[0]
    assert {s["id"] for s in fresh["sources"]} <= {
        s["id"] for s in old["sources"] + once["sources"]
    }


def test_a_draft_is_audited_and_a_manuscript_keeps_its_wording(served, library):
    client = served.admin
    record_id, run_id = client.begin(library)
    client.finish(record_id, run_id)
    true = client.stated(record_id)[0]
    false = true.replace("202", "199")
    draft = {"file": ("mine.md", f"# Ferries\n\n## Service\n\n{true}\n\n{false}\n".encode())}
    audit = client.call("POST", f"/libraries/{library}/check", files=draft)
    assert [s["verdict"] == "supported" for s in audit["sentences"]] == [True, False]
    record = client.call("POST", f"/libraries/{library}/manuscripts", files=draft)
    client.finish(record["id"], record["latest_run"]["id"])
    assert client.stated(record["id"]) == [true, false]
    report = client.call("GET", f"/records/{record['id']}/report")
    assert (report["title"], report["sections"][0]["title"]) == ("Ferries", "Service")
    assert [item["kind"] for item in report["open_items"]] == ["verdict"]


def test_a_simple_front_end_needs_one_call_a_step(served, library):
    client = served.admin
    task = {"question": QUESTION, "library_ids": [library]}
    record = client.call("POST", "/research/plan", json={"task": task, "session_id": "chat-7"})
    assert (record["status"], record["session_id"]) == ("planned", "chat-7")
    done = client.call("POST", "/research/run", json={"record_id": record["id"]})
    assert done["record"]["status"] == "completed"
    rerun = {"record_id": record["id"], "section_id": done["report"]["sections"][0]["id"]}
    stream = client.post("/research/sections/rerun", json=rerun | {"stream": True}).text
    *_, result, last = stream.strip().split("\n\n")
    assert "event: done" in last
    assert json.loads(result.partition("data: ")[2])["report"]["version"] == 2
