"""A client made from the OpenAPI document alone runs a whole task.

It knows no address and no type of ours, and it refuses a reply whose status, media type or JSON
is not what the document says.
"""

import io
import json
import re
import zipfile

import httpx2
from aiopenapi3 import OpenAPI

from tests.agents.runtime.scripted import FILES
from tests.gateway.services.administration.office import _app


async def document_of(office):
    return (await office.http.get("/schema/openapi.json")).json()


async def test_names_are_plain_and_no_two_alike(office):
    document = await document_of(office)
    operations = [each for path in document["paths"].values() for each in path.values()]
    ids = [operation["operationId"] for operation in operations]
    assert len(set(ids)) == len(ids) and all(re.fullmatch("[a-z_]+", id_) for id_ in ids)
    assert all(len(operation["tags"]) == 1 for operation in operations)
    types = document["components"]["schemas"]
    assert all(map(str.isalnum, types)) and "RecordPage" in types
    assert len(types) == len(_app().openapi_schema.components.schemas)


async def test_from_a_library_to_a_signed_file(office):
    editor = await office.hire("editor", "editor")

    def session(**options) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=httpx2.ASGITransport(_app()), **options)

    api = OpenAPI("http://desk/schema/openapi.json", await document_of(office), session)
    api.authenticate(token=editor.token)
    libraries, records, reports = api._.libraries, api._.records, api._.reports

    library = await libraries.create_library(data={"name": "crossings"})
    files = [("file", (n, io.BytesIO(text.encode()), "text/plain")) for n, text in FILES.items()]
    uploaded = await libraries.upload_documents(parameters={"library_id": library.id}, data=files)
    assert [each.name for each in uploaded.items] == list(FILES)

    task = {"task": {"question": "What is it made of?", "library_ids": [library.id]}}
    once = {"Idempotency-Key": "first"}
    made = [await records.create_record(data=task, parameters=once) for _ in range(2)]
    assert made[0].id == made[1].id
    its = {"record_id": made[0].id}
    plan = {"sub_questions": [{"id": "q1", "text": "bridge"}]}
    await records.replace_plan(parameters=its, data={"plan": plan})
    run = await records.start_run(parameters=its)
    await office.bench.drain()
    events = await records.follow_run(parameters=its | {"run_id": run.run_id})
    assert b"event: done" in events

    report = await reports.get_report(parameters=its)
    assert report.sections[0].sentences[0].text == FILES["bridge.md"]
    signing = {"action": "accept", "package_digest": report.digest}
    decided = await api._.decisions.decide(parameters=its, data=signing)
    assert decided.review_state == "ready_for_integration"

    def export(format):
        return reports.export_report(parameters=its | {"format": format})

    assert b"was accepted by editor" in await export("md")
    assert (await export("json")).model_dump()["accepted"]["person"] == "editor"
    assert "word/document.xml" in zipfile.ZipFile(io.BytesIO(await export("docx"))).namelist()
    with zipfile.ZipFile(io.BytesIO(await export("bundle"))) as bundle:
        assert json.loads(bundle.read("report.json"))["digest"] == report.digest
    assert [each.id for each in (await records.list_records()).items] == [made[0].id]
