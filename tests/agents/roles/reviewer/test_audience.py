"""Whole runs in which a scripted model reviews the draft."""

import pytest

from tests.agents.roles.writer.prose.endpoint import Refusal
from tests.agents.roles.writer.prose.runs import researched
from tests.agents.roles.writer.prose.test_runs import Sceptic

PASSAGES = (
    "The ferry company was founded by three fishermen.",
    "Its first boat was bought from a bankrupt hotel.",
    "The harbour office was repainted during the winter.",
    "The ticket hall has a small museum.",
    "The council has decided to close the ferry.",
    "The night crossing is safe, but only in calm weather.",
    "A bridge is going to replace the ferry.",
)
FOUNDED, BOAT, OFFICE, MUSEUM, CLOSING, NIGHT, BRIDGE = PASSAGES
QUESTION = "What is happening to the ferry, and what do its staff think?"
AGAIN, SAFE = "Three fishermen founded the ferry company.", "The night crossing is safe."
CAVEAT = "Only in calm weather is the night crossing safe, though."
FIRST_DRAFT = (FOUNDED, BOAT, OFFICE, MUSEUM, AGAIN, CLOSING, SAFE, CAVEAT)
CITES = {AGAIN: FOUNDED, SAFE: NIGHT, CAVEAT: NIGHT}


def model(remarks, second_draft=FIRST_DRAFT, first_draft=FIRST_DRAFT):
    """`remarks` gets the draft's sentence numbers and the unused evidence's ids, by their texts."""

    def respond(call):
        material = call.material
        if call.step == "plan":
            return {"research_type": "concept", "sub_questions": [{"text": QUESTION}]}
        if call.step == "review":
            listed = (*(s["sentences"] for s in material["draft"]), material.get("unused", {}))
            found = remarks({text: id_ for each in listed for id_, text in each.items()})
            return found if isinstance(found, Refusal) else {"findings": found}
        ids = {entry["text"]: entry["id"] for entry in material["evidence"]}
        if call.step == "outline":
            section = {"slot": "findings", "topic": "Ferry", "kind": "prose", "words": 150}
            return {"sections": [section | {"evidence": [*ids.values()]}]}
        (section,) = material["sections"]
        texts = second_draft if section.get("review") else first_draft
        sentences = [{"text": text, "evidence": [ids[CITES.get(text, text)]]} for text in texts]
        return {"sections": [{"id": section["id"], "paragraphs": [{"sentences": sentences}]}]}

    respond.whole = True
    return respond


@pytest.fixture
def run(tmp_path):
    async def go(respond, **task):
        files = {"ferry.md": "# Ferry\n\n" + "\n\n".join(PASSAGES)}
        settings = {"llm_roles": {"checker": "none", "reviewer": "default"}}
        found, task = {"q1": list(PASSAGES)}, {"mode": "deep"} | task
        done = await researched(
            tmp_path, QUESTION, files, found, respond, Sceptic(), settings, **task
        )
        assert done.report.review_state == "ready_for_human_review"
        done.stated = [s.text for s in done.report.sentences() if s.kind == "claim"]
        done.raised = [(f.check, f.severity, f.closed) for f in done.content.findings if f.model]
        done.steps = [call.step for call in done.server.calls if call.step != "plan"]
        return done

    return go


def buried(at):
    return [{"fault": "buried_conclusion", "sentence": at[CLOSING]}]


async def test_a_buried_conclusion_is_brought_to_the_front(run):
    done = await run(model(buried, second_draft=(CLOSING, FOUNDED, BOAT)))
    assert done.stated == [CLOSING, FOUNDED, BOAT]
    assert done.raised == [("buried_conclusion", "must_fix", True)]
    assert done.steps == ["outline", "document", "review", "document"]


async def test_what_one_rewriting_does_not_mend_is_left_to_a_person(run):
    done = await run(model(buried))
    assert done.raised == [("buried_conclusion", "should_fix", False)]
    assert done.steps == ["outline", "document", "review", "document"]


async def test_a_missed_part_is_written_if_there_is_evidence_and_else_told(run):
    def missed(at):
        return [
            {"fault": "misses_question", "asked": "What is happening", "evidence": [at[BRIDGE]]},
            {"fault": "misses_question", "asked": "what do its staff think"},
        ]

    done = await run(model(missed, second_draft=(CLOSING, BRIDGE)))
    assert BRIDGE in done.stated
    assert sorted(done.raised) == [
        ("misses_question", "must_fix", True),
        ("misses_question", "should_fix", False),
    ]


async def test_a_repeat_is_taken_out_for_no_call_but_a_caveat_is_not(run):
    def repeats(at):
        pairs = ((AGAIN, FOUNDED), (CAVEAT, SAFE), (CLOSING, BOAT))
        return [{"fault": "repetition", "sentence": at[a], "repeats": at[b]} for a, b in pairs]

    done = await run(model(repeats))
    assert done.stated == [text for text in FIRST_DRAFT if text != AGAIN]
    assert sorted(done.raised) == [
        ("repetition", "must_fix", True),
        *[("repetition", "should_fix", False)] * 2,
    ]
    assert done.steps == ["outline", "document", "review"]


async def test_what_points_at_nothing_raises_nothing(run):
    made_up = [
        {"fault": "misses_question", "asked": "the captain's arrest", "evidence": ["E99"]},
        {"fault": "buried_conclusion", "sentence": 99},
        {"fault": "repetition", "sentence": 1, "repeats": 5},
    ]
    assert (await run(model(lambda _: made_up))).raised == []


async def test_a_quick_run_keeps_its_last_calls_for_sentences_that_fail(run):
    done = await run(model(buried), mode="quick")
    assert "review" not in done.steps and done.usage.calls == 3


async def test_a_short_draft_is_not_worth_a_call(run):
    assert "review" not in (await run(model(buried, first_draft=(FOUNDED, CLOSING)))).steps


async def test_a_reviewer_that_fails_is_told(run):
    done = await run(model(lambda _: Refusal(400, "no")))
    assert any("by the checklist alone" in line for line in done.report.limitations)
