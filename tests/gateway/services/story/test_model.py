"""How much of a language model's reply reaches the story graph. The model is a stand-in."""

import pytest

from factdesk.contracts.story.reviews import Limits
from factdesk.gateway.services.local_only import set_local_only
from tests.agents.roles.writer.prose.endpoint import Reply, stand_in
from tests.gateway.services.story.analyst import NO_NOTES, analyst

FARES = "With the grant renewed, fares stay at 3 euros."
NIGHT = "The Night Ferry runs only while the Harbour Trust pays."
BOARD = "The board decided to sell the old boat."
TEXT = f"{FARES}\n\n{NIGHT}\n\n{BOARD}\n\n夜航渡轮继续开行，因为补贴已经续期。"


def event(text, quote, kind="decision", source=1):
    return {"source": source, "kind": kind, "text": text, "quote": quote}


async def test_only_what_the_source_bears_out_is_kept(tmp_path):
    link = {"source": 1, "first": "Night Ferry", "second": "Harbour Trust", "quote": NIGHT}
    notes = {
        "events": [
            event(
                "Fares stay at 3 euros, because the grant was renewed.", FARES.replace(" ", "  ")
            ),
            event("因补贴续期，夜航渡轮继续开行。", "夜航渡轮继续开行，因为补贴已经续期。"),
            event("The old boat is to be sold by the board.", BOARD),  # the rules have it
            event("Fares are abolished.", "Fares are abolished from today."),
            event("Fares stay at 5 euros.", FARES),
            event("The director resigned in disgrace.", FARES),
            event("Fares stay, see https://fares.example/x for the grant.", FARES),
            event("Fares stay.", FARES, source=7),
            event("Fares stay.", FARES, kind="gossip"),
        ],
        "entities": [{"source": 1, "name": "Port Authority", "quote": NIGHT}],
        "relations": [link | {"kind": "depends_on"}],
        "summaries": [{"source": 1, "text": "The Night Ferry runs on.", "quote": NIGHT}],
    }
    async with stand_in(lambda _: notes) as model, analyst(tmp_path, **model.settings) as me:
        await me.bench.library({"notes.txt": TEXT})
        assert (await me.review()).result.model_statements_refused == 7
        found = {(e.references[0].quote, e.basis, e.written_by) for e in await me.find("event")}
        assert found == {
            (FARES, "inference", "model:stand-in"),
            ("夜航渡轮继续开行，因为补贴已经续期。", "inference", "model:stand-in"),
            (BOARD, "source_fact", "rules"),
        }
        relation = await me.one("relation")
        ends = [await me.graph.item(me.user, id_) for id_ in (relation.from_id, relation.to_id)]
        assert [end.title for end in ends] == ["Night Ferry", "Harbour Trust"]
        assert (await me.one("summary")).text == "The Night Ferry runs on."


async def test_a_model_that_cannot_answer_leaves_the_rules_findings_and_is_counted(tmp_path):
    cut_off = Reply('{"events": [', finish="length")
    async with stand_in(lambda _: cut_off) as model, analyst(tmp_path, **model.settings) as me:
        await me.bench.library({"notes.txt": TEXT})
        await me.set(limits=Limits(reply_tokens=100))
        result = (await me.review()).result
        assert (result.model_replies_unusable, result.decisions, result.model_calls) == (1, 1, 3)
        assert {call.body["max_tokens"] for call in model.calls} == {100}


async def test_batches_shrink_to_the_models_window_and_the_model_can_be_left_out(tmp_path):
    async with (
        stand_in(lambda _: NO_NOTES) as model,
        analyst(tmp_path, llm_context_tokens=2048, **model.settings) as me,
    ):
        await me.bench.library({"长.txt": "".join(f"第{n}号渡轮照常开行。" for n in range(200))})
        assert (await me.review()).status == "completed"
        calls = len(model.calls)
        assert calls > 1
        await me.set(use_model=False)
        assert ((await me.review(reread=True)).sources_read, len(model.calls)) == (1, calls)


@pytest.mark.parametrize(("consent", "marked"), [(False, False), (True, True), (True, False)])
async def test_a_remote_model_reads_a_document_only_if_it_may(tmp_path, consent, marked):
    async with stand_in(lambda _: NO_NOTES) as model:
        remote = model.settings | {"llm_remote": True, "llm_whole_documents": consent}
        async with analyst(tmp_path, **remote) as me:
            library = await me.bench.library({"notes.txt": TEXT})
            await set_local_only(me.bench.db, me.bench.user, library, marked=marked)
            review = await me.review()
            assert review.status == "completed" and await me.find("event")
    sent = consent and not marked
    assert (len(model.calls), review.result.model_pieces_withheld) == (sent, not sent)
