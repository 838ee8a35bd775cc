"""The Verifier with a scripted language model."""

import pytest

from factdesk.agents.models.client import Models
from factdesk.agents.roles.verifier.auditor import Auditor
from factdesk.agents.roles.verifier.verify import verify
from factdesk.contracts.acceptance import claims_rest_on_candidates
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.work import VerifyRequest
from tests.agents.roles.verifier.support import FILLER, NoEngine, SourceLoader, quote, source
from tests.agents.roles.writer.prose.endpoint import Refusal, stand_in
from tests.agents.roles.writer.prose.jobs import MemoryJob, chat_with

COST = "新码头的造价是多少？"
WITH_LAND, WITHOUT = "连同征地，新码头的造价为9亿元。", "单算土建，新码头的造价为7亿元。"
WHO = "新码头由谁设计？"
BY_ONE, BY_OTHER = "图纸出自北岸工作室之手。", "南湾设计院完成了全部方案。"


class MemorySteps(dict):
    async def get(self, key):
        return super().get(key)

    async def put(self, key, outcome):
        self[key] = outcome


def auditing(pair=None, answered="yes", *, careful=True):
    """Gives these opinions on the real items. If `careful`, it gets the planted ones right."""

    def respond(call):
        material = call.material

        def is_planted(item):
            return careful and item["need"].startswith("What do the sources say")

        def on_pair(item):
            one, other = (material["passages"][id_]["text"] for id_ in item["passages"])
            truth = ("compatible" if one == other else "disagree", [])
            verdict, words = truth if is_planted(item) else pair or ("compatible", [])
            words = sorted(words, key=lambda each: each not in one)
            return {"id": item["id"], "verdict": verdict, "words": words}

        needs = [
            {"id": each["id"], "answered": "yes" if is_planted(each) else answered}
            for each in material.get("needs", ())
        ]
        return {"needs": needs, "pairs": [*map(on_pair, material.get("pairs", ()))]}

    return respond


async def audited(respond, question, texts, mode="deep", times=1, job=None, options=(), **endpoint):
    sources = [source(f"s{at}", f"{text}\n\n{FILLER[at]}") for at, text in enumerate(texts)]
    request = VerifyRequest(
        Task(question, mode=mode),
        Plan((SubQuestion("q1", question),)),
        tuple(map(quote, sources)),
        tuple(each.card for each in sources),
    )
    loader, steps = SourceLoader({each.card.id: each for each in sources}), MemorySteps()
    async with stand_in(respond) as server:
        options = {"calls_left": 4, "has_read": True} | dict(options)
        for _ in range(times):
            auditor = Auditor(chat_with(server, job, **endpoint), steps, **options)
            result = await verify(request, loader, Models(NoEngine()), auditor)
    assert not list(claims_rest_on_candidates(request, result))
    return result, len(server.calls)


async def test_a_difference_of_scope_is_set_aside_with_both_sides_and_is_asked_about_once():
    respond = auditing(("compatible", ["连同征地", "单算土建"]))
    result, calls = await audited(respond, COST, (WITH_LAND, WITHOUT), "quick", times=2)
    assert (result.conflicts, calls) == ((), 1)
    assert [(c.standing, c.conflict_id) for c in result.claims] == [("unverified", "")] * 2
    (aside,) = result.set_aside
    assert {side.text for side in aside.sides} == {WITH_LAND, WITHOUT}
    assert all(words in aside.reason for words in ("9亿元", "7亿元", "stand-in", "连同征地"))


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["9亿元", "7亿元"],
        ["2023年", "2024年"],
        ["新码头", "造价"],
        ["s0.md", "s1.md"],
        ["", ""],
    ],
)
async def test_a_conflict_stands_unless_the_passages_own_words_set_them_apart(words):
    result, _ = await audited(auditing(("compatible", words)), COST, (WITH_LAND, WITHOUT))
    assert len(result.conflicts) == 1 and not result.set_aside
    assert {claim.standing for claim in result.claims} == {"disputed"}


@pytest.mark.parametrize(
    ("question", "texts", "opinions"),
    [
        (COST, (WITH_LAND, WITHOUT), {"pair": ("compatible", ["连同征地", "单算土建"])}),
        (WHO, (BY_ONE, BY_OTHER), {"pair": ("disagree", ["北岸工作室", "南湾设计院"])}),
        (WHO, (BY_ONE,), {"answered": "no"}),
    ],
)
async def test_a_model_that_fails_a_planted_item_changes_nothing(question, texts, opinions):
    by_rules, _ = await audited(None, question, texts, options={"calls_left": 2})
    result, calls = await audited(auditing(**opinions, careful=False), question, texts, times=2)
    assert (result.claims, result.conflicts) == (by_rules.claims, by_rules.conflicts)
    assert [(each.kind, each.detail) for each in result.shortfalls] == [
        ("verified_by_rules", "unreliable")
    ]
    assert calls == 1


@pytest.mark.parametrize(
    ("words", "conflicts"), [(["北岸工作室", "南湾设计院"], 1), (["北岸工作室", "一家骗子公司"], 0)]
)
async def test_it_raises_a_conflict_that_the_rules_missed_only_in_the_sources_words(
    words, conflicts
):
    result, _ = await audited(auditing(("disagree", words)), WHO, (BY_ONE, BY_OTHER))
    assert [x.needs_person for x in result.conflicts] == [True] * conflicts
    assert [claim.standing for claim in result.claims].count("disputed") == 2 * conflicts


@pytest.mark.parametrize(
    ("answered", "state", "claims"),
    [("yes", "answered", 1), ("partly", "thin", 1), ("no", "unanswered", 0)],
)
async def test_a_passage_that_does_not_answer_is_offered_as_related(answered, state, claims):
    result, _ = await audited(auditing(answered=answered), WHO, (BY_ONE,))
    (coverage,) = result.coverage
    assert (coverage.state, len(result.claims)) == (state, claims)
    assert coverage.judged_by == ("" if answered == "yes" else "stand-in")
    assert [each.text for each in result.related] == [BY_ONE] * (not claims)


@pytest.mark.parametrize(("has_read", "calls"), [(True, 0), (False, 1)])
async def test_a_quick_run_with_no_dispute_asks_only_if_no_model_has_read(has_read, calls):
    options = {"has_read": has_read}
    assert (await audited(auditing(), WHO, (BY_ONE,), "quick", options=options))[1] == calls


class LocalOnly(MemoryJob):
    async def reads_local_only(self):
        return True


@pytest.mark.parametrize(
    ("job", "setback", "calls"),
    [(MemoryJob(), "busy", 4), (MemoryJob(tokens=10), "budget", 0), (LocalOnly(), "withheld", 0)],
)
async def test_without_its_model_the_rules_findings_stand_and_that_is_told(
    job, setback, calls, monkeypatch
):
    monkeypatch.setattr("factdesk.agents.llm.client.FIRST_WAIT_SECONDS", 0.001)
    texts = (WITH_LAND, WITHOUT)
    result, made = await audited(lambda _: Refusal(503), COST, texts, times=2, job=job, remote=True)
    assert (len(result.conflicts), result.shortfalls[-1].detail, made) == (1, setback, calls)
