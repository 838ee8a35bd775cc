"""In a grid that asks every document, each row stands alone."""

from factdesk.agents.models.client import Models
from factdesk.agents.roles.verifier.verify import verify
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.work import VerifyRequest
from tests.agents.roles.verifier.support import NoEngine, SourceLoader, quote, source

ASKED = "How many stalls does the market have?"


async def test_other_rows_neither_dispute_nor_share_a_documents_answer():
    counts = {"a": 40, "b": 75, "c": 75}
    towns = [source(id_, f"The market has {count} stalls.") for id_, count in counts.items()]
    request = VerifyRequest(
        Task("Towns", columns=(ASKED,)),
        Plan(tuple(SubQuestion(id_, ASKED, row=id_, column=ASKED) for id_ in (*counts, "d"))),
        tuple(quote(town, part=town.card.id) for town in towns),
        tuple(town.card for town in towns),
    )
    loader = SourceLoader({town.card.id: town for town in towns})
    verified = await verify(request, loader, Models(NoEngine()))
    assert verified.conflicts == ()
    cited = [(c.sub_question_ids, [x.source_id for x in c.citations]) for c in verified.claims]
    assert cited == [(("a",), ["a"]), (("b",), ["b"]), (("c",), ["c"])]
    assert [each.state == "unanswered" for each in verified.coverage] == [False] * 3 + [True]
