"""What a list of records shows, finds and lets go."""

from datetime import datetime

from factdesk.store import records


async def test_a_record_has_its_reports_title_and_is_found_by_it_and_its_question(office):
    author = await office.hire("author")
    record = await author.finished(template="briefing_outline")
    report = await author.get(f"/records/{record.id}/report")
    assert await author.titles() == [report["title"]]
    edits = [{"op": "set_title", "text": "Crossings memo"}]
    body = {"package_digest": report["digest"], "edits": edits}
    await author.do("PATCH", f"/records/{record.id}/draft", body)
    await office.bench.drain()
    for words in ("crossings", "tunnel", "memo bridge"):
        assert await author.titles(q=words) == ["Crossings memo"]
    assert await author.titles(q="ferry") == []


async def test_a_date_is_a_day_in_the_users_zone(office):
    author = await office.hire("author")
    record_id = await author.draft("Early?")
    made = datetime.fromisoformat("2025-03-02T07:00:00+08:00").timestamp()
    async with office.db.write() as connection:
        await records.change(connection, record_id, created_at=made)
    day = {"created_from": "2025-03-02", "created_to": "2025-03-02"}
    assert await author.titles(**day, zone="Asia/Shanghai") == ["Early?"]
    assert await author.titles(**day) == []
    for zone in ("Mars/Olympus", "../etc", "Asia"):
        assert await author.refused("GET", "/records", params={"zone": zone}) == (400, "bad_zone")


async def test_a_record_that_never_got_a_report_can_be_deleted(office):
    author = await office.hire("author")
    cancelled, unclear = (await author.started()).id, await author.draft("What changed recently?")
    await author.do("POST", f"/records/{cancelled}/cancel")
    assert (await author.do("POST", f"/records/{unclear}/plan"))["status"] == "clarifying"
    for record_id in (cancelled, unclear):
        await author.do("DELETE", f"/records/{record_id}")
    assert await author.titles() == []
    done = await author.finished()
    assert await author.refused("DELETE", f"/records/{done.id}") == (409, "not_deletable")


async def test_a_comparison_runs_from_older_to_newer_and_has_the_judgements(office):
    author = await office.hire("author")
    record = await author.finished()
    path, advice = f"/records/{record.id}", "The city should paint it."
    edits = [{"op": "add_sentence", "section_id": "answer", "kind": "judgement", "text": advice}]
    digest = (await author.get(f"{path}/report"))["digest"]
    await author.do("PATCH", f"{path}/draft", {"package_digest": digest, "edits": edits})
    await office.bench.drain()
    forward = await author.get(f"{path}/compare", version=3, against_version=1)
    assert await author.get(f"{path}/compare", version=1, against_version=3) == forward
    [change] = forward["changes"]
    assert (change["kinds"], change["after"]["text"]) == (["added"], advice)
