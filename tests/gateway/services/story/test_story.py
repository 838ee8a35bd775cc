"""What the rules make of records, decisions, conversations and libraries."""

from factdesk.contracts.story.graph import BY_RULES
from tests.agents.runtime.scripted import FILES

STONE, STEEL = "The bridge is made of stone.", "The bridge is made of steel."
RIVALS = {**FILES, "bridge-2.md": STEEL}
MINUTES = "# Minutes\n\nThe board decided to keep fares at 3 euros. The reason is the new grant."


async def test_it_says_what_was_decided_why_and_what_changed_since(me):
    record = await me.record()
    await me.decide(record, "accept", "The surveyor confirmed it.")
    await me.review()
    assert "because: The surveyor confirmed it.\nNothing has changed" in await me.summary(record)
    assert await me.advice() == []

    await me.bench.upload(record.task.library_ids[0], {"bridge.md": STEEL})
    review = await me.review()
    assert review.sources_read == 2  # the new version, and what that means for the report
    assert "Since then: A cited source was replaced: bridge.md" in await me.summary(record)
    (advice,) = await me.advice()
    assert advice.kind == "source_changed"
    assert f"Was: {STONE}\nNow: {STEEL}" in advice.text
    assert [ground.kind for ground in advice.grounds] == ["change", "decision"]
    assert (await me.find(query="what did we decide about the bridge?"))[0].kind == "decision"

    await me.desk.reruns.refresh(me.user, record.id)
    await me.bench.drain()
    await me.review()
    assert await me.advice() == []
    assert [each.id for each in await me.advice("outdated")] == [advice.id]
    claim = await me.one("claim", query="bridge")
    history = (await me.graph.context(me.user, claim.id, "timeline")).items
    changes = [(each.kind, each.text) for each in history if each.type == "entity_change"]
    assert changes == [("proposed", STONE), ("verified", STONE), ("revised", STEEL)]
    assert "Since then: The report changed" in await me.summary(record)

    for item in await me.find("event", "entity", "entity_change", "relation", "summary"):
        assert item.references
        assert item.written_by == BY_RULES
        for at in item.references:
            assert (await me.graph.read_source(me.user, at.source_id)).text[
                at.start : at.end
            ] == at.quote
    then = history[0].references[0].source_id
    old, new = [await me.graph.read_source(me.user, then, v) for v in ("snapshot", "current")]
    assert (STONE in old.text, STEEL in new.text, old.changed) == (True, True, True)


async def test_a_contradiction_is_suggested_once_and_ends_with_the_decision(me):
    record = await me.record(RIVALS)
    await me.review()
    (advice,) = await me.advice()
    assert advice.kind == "contradiction"
    assert {g.text: g.basis for g in advice.grounds[1:]} == {STONE: "to_check", STEEL: "to_check"}
    assert (await me.review(reread=True)).result.suggestions == 0

    (item,) = (await me.bench.report(record)).open_items
    await me.decide(record, "choose_side", "It is the newer survey.", item=item.key, side=1)
    await me.review()
    assert await me.advice() == []
    decision, support = await me.one("decision"), await me.one("supports")
    assert "Reason: It is the newer survey.\nSettled on: " in decision.text
    assert support.from_id == decision.id
    assert (await me.graph.item(me.user, support.to_id)).text in decision.text


async def test_a_changed_mind_is_told_but_ordinary_rework_is_not(me):
    record = await me.record()
    await me.decide(record, "return", "Say more about tiles.")
    await me.review()
    assert [each.kind for each in await me.advice()] == ["open_item"]

    second = await me.regenerate(record, "Say more about tiles.")
    accepted = await me.decide(second, "accept")
    await me.review()
    assert await me.advice() == []
    assert "Asked for: Say more about tiles." in (await me.one("change")).text
    assert len(await me.find("research")) == 1

    await me.decide(second, "return", "The minister objects.", after=accepted.id)
    await me.review()
    (advice,) = await me.advice()
    assert advice.kind == "revised_decision"
    assert [each.current for each in await me.find("decision")] == [True, False, False]
    assert "Before that, on " in await me.summary(record)


async def test_a_wish_stays_open_until_a_version_takes_it_in(me):
    record = await me.record()
    await me.desk.conversation.say(me.user, record.id, "Leave the tunnel out.")
    await me.desk.conversation.say(me.user, record.id, "bridge?")
    assert (await me.review()).result.discussions == 1  # the answer is still under way
    assert (await me.suggestions.feedback(me.user, record.id)).unread
    await me.bench.drain()
    assert (await me.review()).sources_read == 1
    assert (await me.one("discussion", query="asked")).text.startswith(("Answer: ", "No answer"))
    (advice,) = await me.advice()
    assert "Leave the tunnel out." in advice.text
    await me.regenerate(record)
    await me.review()
    assert await me.advice() == []


async def test_a_shared_name_links_and_never_merges(me):
    async def another(n):
        texts = {"bridge.md": f"Bridge {n} belongs to Harbour Trust."}
        await me.record(texts | {"tunnel.md": "The tunnel was dug for Harbour Trust."})
        await me.review()

    for n in range(2):
        await another(n)
    assert len({each.id for each in await me.find("name")}) == 2
    assert (await me.one("related", query="Harbour name perhaps")).basis == "to_check"
    assert not [each for each in await me.advice() if each.kind == "recurring_entity"]
    for n in range(2, 4):
        await another(n)
    (advice,) = [each for each in await me.advice() if each.kind == "recurring_entity"]
    assert (advice.title, len(advice.grounds)) == ("“Harbour Trust” keeps coming up", 3)


async def test_two_reports_that_differ_in_a_figure(me):
    said = "Bridge {} carried {} million cars in {}."
    for values in ((1, 2.4, 2024), (1, 2.1, 2023), (3, 5.5, 2024), (1, 3.1, 2024)):
        await me.record({"bridge.md": said.format(*values)})
    await me.review()
    (advice,) = await me.advice()
    assert advice.kind == "contradiction"
    assert ["2.4" in advice.text, "3.1" in advice.text, "2.1" in advice.text] == [True, True, False]
    assert await me.find("related") == []


async def test_decisions_in_documents_in_both_languages(me):
    chinese = "# 会议纪要\n\n会议决定将票价定为三元。理由是补贴已经到位。\n\n行政复议决定应当送达。"
    library_id = await me.bench.library({"minutes.md": MINUTES, "纪要.md": chinese})
    await me.review()
    assert (
        await me.one("decision", query="票价")
    ).text == "会议决定将票价定为三元。理由是补贴已经到位。"
    first = await me.one("decision", query="fares")
    assert first.text.endswith("The reason is the new grant.")

    await me.bench.upload(
        library_id, {"minutes.md": MINUTES.replace("keep fares at 3", "set fares at 4")}
    )
    assert (await me.review()).sources_read == 1
    assert [each.current for each in await me.find("decision", query="fares")] == [True, False]
    assert [each.kind for each in await me.advice()] == ["revised_decision"]


async def test_from_a_document_to_its_story_lines_and_back_to_the_passage(me):
    record = await me.record()
    await me.review()
    document = await me.one("document", query="tunnel")
    report, library = await me.graph.lines_of_document(me.user, document.document_id)
    assert (report.story_line.record_id, library.story_line.kind) == (record.id, "library")
    assert [item.text for item in report.items] == [FILES["tunnel.md"]]
    (at,) = report.passages
    source = await me.desk.libraries.source(me.user, at.source_id)
    assert source.document.text[at.start : at.end] == at.quote == FILES["tunnel.md"]


async def test_a_quiet_review_updates_memory_and_suggests_nothing_later_either(me):
    await me.record(RIVALS)
    assert (await me.review(suggest=False)).result.relations
    await me.review(reread=True)
    assert await me.advice(None) == []


async def test_context_says_when_it_is_not_whole(me):
    record = await me.record()
    await me.review()
    line = await me.one("research")
    assert (await me.graph.context(me.user, line.id)).coverage.complete
    page = await me.graph.context(me.user, line.id, limit=1)
    assert (page.items[0].type, page.coverage.complete, page.next_cursor) == ("summary", False, "1")
    await me.decide(record, "accept")
    coverage = (await me.graph.context(me.user, line.id)).coverage
    assert (coverage.unread, coverage.complete) == (1, False)
