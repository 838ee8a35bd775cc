"""Corrections, feedback, follow-ups and notes."""

import pytest

from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.contracts.story.reviews import Scope
from tests.agents.runtime.scripted import FILES

STEEL = "The bridge is made of steel."


async def test_no_review_overwrites_a_users_words_and_each_change_can_be_undone(me):
    record = await me.record()
    await me.review()
    claim, link = await me.one("claim", query="bridge"), await me.one("depends_on", query="tunnel")
    assert (await me.corrections.confirm(me.user, claim.id)).basis == "confirmed"
    await me.corrections.edit(me.user, claim.id, "Granite", "It is granite, in fact.")
    await me.corrections.remove(me.user, link.id)

    await me.bench.upload(record.task.library_ids[0], {"bridge.md": STEEL})
    await me.regenerate(record)
    await me.review()
    await me.review(reread=True)
    mine = await me.one(query="granite")
    assert (mine.id, mine.text, mine.automatic_text) == (claim.id, "It is granite, in fact.", STEEL)
    assert await me.find("depends_on", query="tunnel") == []
    assert (await me.graph.read_source(me.user, link.references[0].source_id)).text

    (removal, edit, confirmation), _ = await me.corrections.page(me.user)
    with pytest.raises(WrongState, match="later corrections"):
        await me.corrections.undo(me.user, confirmation.id)
    assert (await me.corrections.undo(me.user, edit.id)).text == claim.text
    undone = await me.corrections.undo(me.user, confirmation.id)
    assert (undone.text, undone.basis) == (STEEL, "source_fact")
    assert not (await me.corrections.undo(me.user, removal.id)).removed


async def test_a_users_own_events_and_links(me):
    await me.record()
    await me.review()
    line, claim = await me.one("research"), await me.one("claim", query="bridge")
    own = await me.corrections.add(
        me.user, type="event", kind="decision", story_line_id=line.id, title="电话里定了：先修桥"
    )
    link = await me.corrections.add(
        me.user, type="relation", kind="depends_on", from_id=own.id, to_id=claim.id
    )
    assert (own.basis, own.written_by) == ("confirmed", "user")
    assert await me.one(query="修桥") == own
    context = await me.graph.context(me.user, claim.id)
    assert (link in context.items, own in context.linked) == (True, True)
    for correction in (await me.corrections.page(me.user, own.id))[0]:
        await me.corrections.undo(me.user, correction.id)
    assert await me.find(query="修桥") == []
    assert link not in (await me.graph.context(me.user, claim.id)).items


async def test_feedback_joins_a_conversation_only_when_it_is_sent(me):
    record = await me.record({**FILES, "bridge-2.md": STEEL})
    await me.review()
    (advice,) = (await me.suggestions.feedback(me.user, record.id)).suggestions
    assert await me.desk.conversation.history(me.user, record.id) == []
    for _ in range(2):
        sent = await me.suggestions.send(me.user, record.id, advice.id)
    (exchange,) = await me.desk.conversation.history(me.user, record.id)
    assert exchange.message == sent
    assert (sent.kind, sent.run_id, sent.carried[0].id) == ("feedback", None, advice.item_id)
    assert (await me.review()).result is None
    assert (await me.desk.records.regenerate(me.user, record.id)).task.guidance == ""

    assert (await me.suggestions.answer(me.user, advice.id, "dismissed")).state == "dismissed"
    with pytest.raises(WrongState):
        await me.suggestions.answer(me.user, advice.id, "accepted")
    await me.review(reread=True)
    assert await me.advice() == []


async def test_a_follow_up_carries_events_and_their_passages(me):
    record = await me.record()
    await me.bench.library({"minutes.md": "The board decided to paint the bridge red."})
    await me.review()
    decision = await me.one("decision")
    (at,), (passage,) = decision.references, decision.passages
    message = await me.reuse.follow_up(
        me.user, record_id=record.id, text="Why", item_ids=[decision.id], source_ids=[at.source_id]
    )
    assert [each.id for each in message.carried] == [decision.id, at.source_id]
    assert "paint the bridge red" in message.selection
    task = (await me.bench.record(message.answer_record_id)).task
    chosen = {(each.source_id, each.start) for each in task.materials}
    assert chosen == {(passage.source_id, passage.start), (passage.source_id, None)}
    with pytest.raises(NotFound):
        await me.reuse.follow_up(me.user, record_id=record.id, text="Why?", item_ids=["evt_0"])


async def test_a_note_is_saved_as_previewed_new_or_added_to(me):
    record = await me.record()
    await me.decide(record, "accept", "# Not a <b>heading</b> *at* all_")
    await me.review()
    library_id = await me.bench.library({"plain.txt": "Plain."})
    decision, claim = await me.one("decision"), await me.one("claim", query="tunnel")
    new = {"item_ids": [decision.id], "library_id": library_id, "title": "桥梁/备忘"}
    preview = await me.reuse.preview_note(me.user, **new)
    (plain,) = await me.desk.libraries.documents(me.user, library_id)
    with pytest.raises(WrongState, match="since the preview"):
        await me.reuse.save_note(me.user, **new | {"title": "Other"}, digest=preview.digest)
    saved = await me.reuse.save_note(me.user, **new, digest=preview.digest)
    first = (await me.desk.libraries.source(me.user, saved.id)).document
    assert (saved.name, decision.text in first.text) == ("桥梁 备忘.md", True)
    with pytest.raises(WrongState, match="add to it"):
        await me.reuse.preview_note(me.user, **new)

    more = {"item_ids": [claim.id], "library_id": library_id, "document_id": saved.document_id}
    second = await me.reuse.preview_note(me.user, **more)
    assert second.text == f"{preview.text}\n{second.added}\n"
    assert (await me.reuse.save_note(me.user, **more, digest=second.digest)).version == 2
    with pytest.raises(BadInput, match="Markdown note"):
        await me.reuse.preview_note(me.user, **more | {"document_id": plain.document_id})
    await me.review(scope=Scope(library_ids=(library_id,)))
    assert await me.find("decision") == [decision]  # a note about a decision is no second one


@pytest.mark.parametrize("is_new", [True, False])
async def test_of_two_saves_of_one_note_neither_writes_over_the_other(me, monkeypatch, is_new):
    async def save(item, **where):
        asked = {"item_ids": [item.id], "library_id": library_id, "title": "Notes", **where}
        preview = await me.reuse.preview_note(me.user, **asked)
        return await me.reuse.save_note(me.user, **asked, digest=preview.digest)

    async def overtaken(*arguments):
        monkeypatch.undo()
        saved.append(await save(theirs, **where))
        return await me.desk.ingest.upload(*arguments)

    await me.record()
    await me.review()
    mine, theirs, *_ = await me.find("claim")
    library_id, saved = (await me.desk.libraries.create(me.user, "Notes")).id, []
    where = {} if is_new else {"document_id": (await save(mine)).document_id}
    monkeypatch.setattr(me.desk.ingest, "upload", overtaken)
    with pytest.raises(WrongState, match="changed meanwhile"):
        await save(mine, **where)
    (note,) = await me.desk.libraries.current_sources(me.user, library_id)
    assert note.card.id == saved[0].id and theirs.text in note.document.text
