"""Rights are asked at every read, and what is purged is gone."""

import asyncio

import pytest

from factdesk.contracts.errors import Forbidden, NotFound
from factdesk.contracts.story.reviews import Scope
from factdesk.gateway.services.administration import Groups
from factdesk.gateway.services.purges import Purges
from tests import postgres
from tests.agents.roles.writer.prose.endpoint import stand_in
from tests.agents.runtime.scripted import FILES
from tests.gateway.services.story.analyst import NO_NOTES, analyst

EVERY_TYPE = ("story_line", "event", "entity", "entity_change", "relation", "summary")
SECRET = "The board decided that the bridge hides a quokka vault."


async def test_what_is_no_longer_shared_is_no_longer_shown(me):
    record = await me.record({**FILES, "bridge-2.md": SECRET})
    (library_id,) = record.task.library_ids
    editor, stranger = await me.colleague("editor", "editor"), await me.colleague("stranger")
    scope = Scope((library_id,), (record.id,))
    with pytest.raises(NotFound):
        await stranger.review(scope=scope)
    assert (await stranger.review()).sources_read == 0

    await me.desk.libraries.share(me.user, library_id, "default")
    review = await editor.review(scope=scope)
    known, (advice,) = await editor.find(*EVERY_TYPE), await editor.advice()
    await editor.corrections.confirm(editor.user, known[0].id)
    assert await me.find(*EVERY_TYPE) == []
    with pytest.raises(Forbidden):
        await editor.suggestions.send(editor.user, record.id, advice.id)

    await me.desk.libraries.unshare(me.user, library_id, "default")
    await Groups(me.desk.db).set_member(me.user, "default", "editor", member=False)
    assert await editor.find(*EVERY_TYPE) == await editor.find(query="quokka") == []
    assert await editor.advice(None) == (await editor.corrections.page(editor.user))[0] == []
    assert (await editor.reviews.findings(editor.user, review.id))[0] == []
    for source in (await editor.reviews.sources(editor.user, review.id))[0]:
        read = await editor.graph.read_source(editor.user, source.id)
        assert (source.state, source.title, read.text) == ("no_access", "", None)
    for item in known:
        for who in (editor, me):
            with pytest.raises(NotFound):
                await who.graph.context(who.user, item.id)


async def test_a_withdrawn_document_is_gone_from_history(me):
    library_id = await me.bench.library({"minutes.md": SECRET})
    await me.review()
    decision = await me.one("decision")
    await me.desk.libraries.withdraw(me.user, library_id, decision.document_id)
    read = await me.graph.read_source(me.user, decision.references[0].source_id)
    assert (read.source.state, read.text, "gone" in read.notice) == ("gone", None, True)
    assert [(await me.review()).sources_read for _ in range(2)] == [1, 0]
    context = await me.graph.context(me.user, decision.story_line_id, "timeline")
    assert [item.title for item in context.items] == ["A document was withdrawn from the library"]
    assert (len(context.gone), context.coverage.sources_gone) == (1, 1)


async def test_a_deleted_library_in_scope_stops_no_review_and_widens_none(me):
    library_id = await me.bench.library({"minutes.md": SECRET})
    await me.bench.library({"other.md": "We decided to close the tunnel."})
    await me.set(scope=Scope(library_ids=(library_id,)))
    await me.review()
    decision = await me.one("decision")
    await me.desk.libraries.delete(me.user, library_id)
    assert (await me.graph.read_source(me.user, decision.references[0].source_id)).text is None
    assert (await me.review()).status == "completed"
    assert await me.find("decision") == []


async def test_a_purge_leaves_no_word_and_the_next_review_mends_the_rest(me):
    record = await me.record({**FILES, "bridge.md": SECRET})
    await me.decide(record, "accept", f"I saw it: {SECRET}")
    await me.review()
    claim, document = (
        await me.one("claim", query="quokka"),
        await me.one("document", query="bridge"),
    )
    await me.corrections.edit(me.user, claim.id, "A quokka lives there", "")
    await me.corrections.add(
        me.user, type="event", kind="change", story_line_id=claim.story_line_id, title=SECRET
    )
    other = await me.record({"tunnel.md": "The tunnel is wet."})
    await me.suggestions.send(me.user, other.id, (await me.one("summary")).id)
    assert b"quokka" in postgres.on_disk(me.desk.settings)

    await Purges(me.desk.db).document(me.user, document.document_id, "A court order.")
    assert b"quokka" not in postgres.on_disk(me.desk.settings)
    assert (await me.graph.item(me.user, claim.id)).gone
    assert (await me.graph.read_source(me.user, claim.references[0].source_id)).text is None

    assert (await me.review()).status == "completed"
    assert b"quokka" not in postgres.on_disk(me.desk.settings)
    assert (await me.one("claim", query="tiles")).current
    assert "Decided on " in await me.summary(record)
    assert (await me.review()).sources_read == 0


@pytest.mark.parametrize("which", [0, 1])
async def test_a_story_line_outlives_one_purged_version(me, which):
    first = await me.record()
    versions = [first, await me.regenerate(first)]
    await me.review()
    await Purges(me.desk.db).record(me.user, versions.pop(which).id, "Asked for.", copies=False)
    assert (await me.review()).status == "completed"
    assert {each.record_id for each in await me.find("research", "claim")} == {versions[0].id}
    assert "Found: The bridge" in await me.summary(versions[0])
    assert (await me.review()).progress.total == 0


@pytest.mark.parametrize("what", ["document", "record"])
async def test_what_is_purged_while_the_model_reads_it_is_not_stored(tmp_path, what):
    async def purge_first(_call):
        if len(model.calls) == 1:
            await getattr(Purges(me.desk.db), what)(me.user, doomed[what], "Asked for.")
        return NO_NOTES

    async with stand_in(purge_first) as model, analyst(tmp_path, **model.settings) as me:
        record = await me.record({"bridge.md": SECRET})
        doomed = {"record": record.id, "document": (await me.bench.report(record)).sources[0].id}
        assert (await asyncio.wait_for(me.review(), 60)).status == "completed"
        left = {each.record_id or each.kind for each in await me.find(query="quokka")}
        assert left == ({"decision"} if what == "record" else set())
