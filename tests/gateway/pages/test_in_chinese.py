"""What went wrong is told to a Chinese reader in Chinese."""

import re

from sqlalchemy import select, update

from factdesk.store.tables import documents, records
from tests.agents.runtime.scripted import FILES, finished

INTERNAL = re.compile(r"KeyError|attempt|fact_checker|failed after|scripted|there is no")


async def test_a_failed_run_names_its_step_and_no_exception(site):
    async def broken(request, job):
        raise KeyError("slot")

    site.bench.handlers["verifier"] = broken
    record = await finished(site.bench)
    reader = await site.signed_in(**{"Accept-Language": "zh-CN"})
    for path in ("/research", f"/research/{record.id}"):
        text = (await reader.get(path)).text
        assert "“交叉验证”环节未能完成" in text and not INTERNAL.search(text), path
    assert "KeyError" in (await (await site.signed_in()).get(f"/research/{record.id}")).text
    told = (await reader.get(f"/api/v1/records/{record.id}")).json()
    assert told["last_error"] == told["latest_run"]["error"]
    assert re.fullmatch(
        r"verifier failed after \d attempt\(s\): KeyError: 'slot'", told["last_error"]
    )
    assert told["last_failure"]["code"] == "run.step_failed"


async def test_evidence_and_errors_name_no_model_and_no_code(site):
    record = await finished(site.bench)
    sentence = next((await site.bench.report(record)).sentences())
    reader = await site.signed_in(**{"Accept-Language": "zh-CN"})
    page = await reader.get(f"/research/{record.id}/sentence", params={"key": sentence.id})
    assert page.status_code == 200 and '<small class="muted" lang="en">' not in page.text
    missing = await reader.get("/research/rec_none")
    assert "内容不存在" in missing.text and not INTERNAL.search(missing.text)


async def test_an_unread_file_is_stored_as_a_code_and_worded_for_each_reader(site):
    record = await finished(site.bench, {**FILES, "a.exe": b"MZ"}, language="zh")
    (library_id,), chinese = record.task.library_ids, "不支持.exe文件"
    async with site.bench.db.read() as connection:
        stored = await connection.scalar(
            select(documents.c.error).where(documents.c.name == "a.exe")
        )
    assert stored == '{"code":"file.unsupported","values":{"suffix":".exe"}}'
    reader = await site.signed_in(**{"Accept-Language": "zh-CN"})
    assert chinese in (await reader.get(f"/libraries/{library_id}")).text
    assert chinese in "".join((await site.bench.report(record)).limitations)
    listed = (await reader.get(f"/api/v1/libraries/{library_id}/documents")).json()["items"]
    assert listed[0]["error"].startswith(".exe files are not read")


async def test_words_that_an_earlier_release_stored_are_shown_as_they_are(site):
    record = await finished(site.bench, {**FILES, "a.exe": b"MZ"})
    async with site.bench.db.write() as connection:
        unread = update(documents).where(documents.c.name == "a.exe")
        await connection.execute(unread.values(error="{odd} files are not read"))
        await connection.execute(update(records).values(status="failed", last_error="gate failed"))
    reader = await site.signed_in(**{"Accept-Language": "zh-CN"})
    library = await reader.get(f"/libraries/{record.task.library_ids[0]}")
    assert "{odd} files are not read" in library.text
    assert "gate failed" in (await reader.get("/research")).text
