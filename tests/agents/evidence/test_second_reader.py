"""The second reader, against a stand-in endpoint on loopback."""

import random

import pytest
from msgspec.structs import replace

from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.planted_errors import planted
from factdesk.agents.evidence.second_reader import SecondReaders
from factdesk.agents.evidence.statement import Statement
from factdesk.agents.models.client import Models
from factdesk.agents.roles.fact_checker.check import check
from factdesk.agents.settings import Settings
from factdesk.contracts.draft import Sentence
from factdesk.contracts.errors import BadInput
from factdesk.contracts.sources import Citation
from tests.agents.evidence.support import TODAY, StandIn, credulous, rule_on, source
from tests.agents.roles.fact_checker.test_check import GUIDE, SourceLoader, request_for
from tests.agents.roles.writer.prose.endpoint import KEY, Refusal, stand_in
from tests.agents.roles.writer.prose.jobs import MemoryJob

CLAIM, TEXT = "Boats may tie up at the pier.", "Visiting vessels can tie up at the pier."
FEE, RENEWAL = "You pay a fee to get a permit.", "A permit has a fee."


def doubtful():
    return Models(StandIn((0.05, 0.9, 0.05)))


def reader(verdict="supported", words="tie up at the pier", real=(CLAIM,), fooled=False):
    """Gives the real sentences this verdict, and stops the planted one unless it is fooled."""

    def opinion(item):
        if item["sentence"] in real or fooled:
            return {"id": item["id"], "verdict": verdict, "words": words, "reason": "So it is."}
        return {"id": item["id"], "verdict": "narrow", "words": item["sentence"], "reason": ""}

    return lambda call: {"verdicts": [opinion(item) for item in call.material["sentences"]]}


def second_at(server, tokens=100_000, chosen=None):
    settings = Settings(llm_url=server.url, llm_model="m", llm_key=KEY)
    return SecondReaders(settings).reader(chosen, MemoryJob(tokens))


async def ask(respond, models, claim=CLAIM, **options):
    async with stand_in(respond) as server:
        second = second_at(server, **options)
        return await rule_on(claim, TEXT, models=models, second=second), server.calls


async def test_two_readers_who_agree_are_told_from_one():
    ruling, (call,) = await ask(reader(), credulous())
    assert (ruling.verdict, ruling.basis) == ("supported", "two_readers")
    shown = call.material["sentences"]
    assert len(shown) == 2 and all(item["passages"] == ["P1"] for item in shown)
    assert call.material["passages"] == {"P1": {"text": TEXT}}
    alone, calls = await ask(reader(), credulous(), chosen="none")
    assert (alone.basis, calls) == ("one_reader", [])


async def test_it_clears_a_doubt_only_with_words_that_the_source_has():
    ruling, _ = await ask(reader(), doubtful())
    assert (ruling.verdict, ruling.basis) == ("supported", "one_reader")
    assert "tie up at the pier" in ruling.reason
    for words in ("all boats are welcome", "the", ""):
        ruling, _ = await ask(reader(words=words), doubtful())
        assert ruling.verdict != "supported" and ruling.second_reading == "failed"


async def test_it_stops_what_the_local_model_passed():
    ruling, _ = await ask(reader("narrow", "Boats"), credulous())
    assert (ruling.verdict, ruling.second_reading, ruling.basis) == ("narrow", "stopped", "")


@pytest.mark.parametrize(("claim", "basis"), [("Some 500 vessels tie up.", ""), (TEXT, "quoted")])
async def test_it_is_not_asked_what_code_has_decided(claim, basis):
    ruling, calls = await ask(reader(real=(claim,)), credulous(), claim)
    assert (ruling.basis, calls) == (basis, [])


async def test_one_that_passes_a_planted_sentence_helps_nothing():
    ruling, _ = await ask(reader(fooled=True), doubtful())
    assert ruling.verdict != "supported" and ruling.second_reading == "distrusted"
    ruling, _ = await ask(reader(fooled=True), credulous())
    assert (ruling.verdict, ruling.basis) == ("supported", "one_reader")


async def test_what_it_cleared_in_an_earlier_round_falls_with_it():
    first, later = Sentence("a", "claim", FEE, ("c",)), Sentence("b", "claim", RENEWAL, ("c",))
    async with stand_in(reader(words="permit fee", real=(FEE, RENEWAL))) as server:

        async def verdicts(request):
            return (
                await check(request, SourceLoader(GUIDE), doubtful(), second_at(server))
            ).verdicts

        cleared = await verdicts(request_for(first))
        assert cleared[0].verdict == "supported"
        server.respond = reader(words="permit fee", fooled=True)
        caught = await verdicts(replace(request_for(first, later), earlier=cleared))
        server.respond = reader(words="permit fee", real=(FEE, RENEWAL))
        after = await verdicts(replace(request_for(later), earlier=caught[:1]))
    assert {(v.verdict == "supported", v.second_reading) for v in (*caught, *after)} == {
        (False, "distrusted")
    }


@pytest.mark.parametrize("reply", [Refusal(401, f"bad key {KEY}"), "no json", {"verdicts": []}])
async def test_a_failure_leaves_the_local_verdict_and_says_so(reply):
    ruling, _ = await ask(lambda _call: reply, credulous())
    assert (ruling.verdict, ruling.basis, ruling.incomplete) == ("supported", "one_reader", True)
    assert "second reader failed" in ruling.reason and KEY not in ruling.reason


async def test_it_is_paid_from_the_budget():
    ruling, calls = await ask(reader(), credulous(), tokens=100)
    assert calls == [] and "budget" in ruling.reason


@pytest.mark.parametrize("passage", ["The toll is 4 euros.", "全市建成服务站420个。", "逾3万人。"])
def test_a_planted_sentence_is_never_the_passage(passage):
    plants = {planted([passage], random.Random(seed)) for seed in range(30)}
    assert len(plants) > 2 and passage not in plants and "逾7万人。" not in plants


def test_settings():
    caller = MemoryJob(0)
    assert SecondReaders(Settings()).reader(None, caller) is None
    own = Settings(judge_url="http://127.0.0.1/v1", judge_model="j")
    assert SecondReaders(own).reader(None, caller).model == "j"
    llms = {name: {"url": "http://127.0.0.1/v1", "model": name} for name in ("far", "near")}
    kept_near = Settings(llms=llms, llm_roles={"writer": "near"})
    assert SecondReaders(kept_near).reader(None, caller).model == "near"
    with pytest.raises(BadInput, match="judge_model"):
        SecondReaders(Settings(judge_url="http://127.0.0.1/v1"))


COMMENT = "The permit fee is hardly a bargain."


@pytest.mark.parametrize(
    ("kind", "text", "respond", "passes"),
    [
        ("judgement", COMMENT, reader(words="permit fee", real=(COMMENT,)), True),
        ("judgement", COMMENT, reader("narrow", "a bargain", real=(COMMENT,)), False),
        ("judgement", COMMENT, reader(words="permit fee", fooled=True), False),
        ("claim", COMMENT, reader(words="permit fee", real=(COMMENT,)), False),
        (
            "judgement",
            "So 977 permits are dear.",
            reader(real=("So 977 permits are dear.",)),
            False,
        ),
    ],
)
async def test_a_comment_needs_a_trusted_reader_and_no_figure_of_its_own(
    kind, text, respond, passes
):
    request = request_for(Sentence("a", kind, text, ("c",)))
    denying = Models(StandIn((0.02, 0.03, 0.95)))
    async with stand_in(respond) as server:
        checked = await check(request, SourceLoader(GUIDE), denying, second_at(server))
    assert (checked.verdicts[0].verdict == "supported") == passes
    shown = [item for call in server.calls for item in call.material["sentences"]]
    assert all(("kind" in item) == (kind == "judgement") for item in shown)  # the plant too


async def test_a_whole_draft_is_one_call_with_several_plants_and_a_slip_is_asked_about_alone():
    said = [f"You pay a fee for a permit{', truly' * n}." for n in range(14)]

    def respond(call):
        reply = reader(words="permit fee", real=said)(call)
        slips = [item["id"] for item in call.material["sentences"] if item["sentence"] == said[0]]
        kept = [each for each in reply["verdicts"] if each["id"] not in slips or server.calls[1:]]
        return {"verdicts": kept}

    request = request_for(*(Sentence(f"s{n}", "claim", t, ("c",)) for n, t in enumerate(said)))
    async with stand_in(respond) as server:
        checked = await check(request, SourceLoader(GUIDE), credulous(), second_at(server))
    assert [len(call.material["sentences"]) for call in server.calls] == [16, 2]
    assert {verdict.basis for verdict in checked.verdicts} == {"two_readers"}


@pytest.mark.parametrize(("passages", "verdict"), [(1, "reject"), (2, "supported")])
async def test_a_contradiction_is_read_again_only_in_a_sentence_on_several_passages(
    passages, verdict
):
    other = "Fishing boats tie up at the quay."
    pier = source(f"{TEXT} {other}")
    spans = [(0, len(TEXT)), (len(TEXT) + 1, len(pier.document.text))][:passages]
    cited = tuple(Citation(pier.card.id, a, b, pier.document.text[a:b]) for a, b in spans)
    statement = Statement(CLAIM, (pier,), "en", cited, only_cited=True)
    async with stand_in(reader()) as server:
        checker = Checker(Models(StandIn((0.01, 0.01, 0.98))), second_at(server))
        (ruling,) = await checker.check([statement], TODAY)
    assert ruling.verdict == verdict
