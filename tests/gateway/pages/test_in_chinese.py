"""What went wrong is told to a Chinese reader in Chinese."""

import re

from factdesk.gateway.exports.causes import cause_in
from tests.agents.runtime.scripted import finished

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


async def test_evidence_and_errors_name_no_model_and_no_code(site):
    record = await finished(site.bench)
    sentence = next((await site.bench.report(record)).sentences())
    reader = await site.signed_in(**{"Accept-Language": "zh-CN"})
    page = await reader.get(f"/research/{record.id}/sentence", params={"key": sentence.id})
    assert page.status_code == 200 and '<small class="muted" lang="en">' not in page.text
    missing = await reader.get("/research/rec_none")
    assert "内容不存在" in missing.text and not INTERNAL.search(missing.text)


def test_a_cause_that_has_no_translation_is_not_shown_in_english():
    assert cause_in("zh", "the file is empty; ValueError: bad xref") == "文件中没有文字；技术原因"
    assert cause_in("zh", "已被新办法取代") == "已被新办法取代"
