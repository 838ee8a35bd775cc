"""The slow answer model is spared where rules can tell."""

import pytest
from msgspec.structs import replace

from factdesk.contracts.context import Context
from tests.agents.roles.verifier.support import quote, source, verified


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [
        ("The Larkmouth Bridge cost 18.4 million dollars to build.", 1),
        ("The Larkmouth Bridge cost 15.2 million dollars to build.", 0),
        ("The Larkmouth Bridge cost 18.4 million dollars, and its ramps 2 million dollars.", None),
    ],
)
async def test_the_answer_model_is_asked_only_where_figures_leave_a_choice(other, conflicts):
    question = "How much did the Larkmouth Bridge cost to build?"
    sources = [
        source("a", "The Larkmouth Bridge cost 15.2 million dollars to build."),
        source("b", other),
    ]
    if conflicts is None:
        with pytest.raises(AssertionError, match="answer_en was called"):
            await verified(question, sources)
    else:
        assert len((await verified(question, sources)).conflicts) == conflicts


async def test_two_examples_of_code_do_not_disagree():
    sources = [source(id_, f"The rate limit is {n} calls.") for id_, n in (("a", 5), ("b", 100))]
    question = "How many calls is the rate limit?"
    as_code = [replace(quote(each), context=Context(is_code=True)) for each in sources]
    assert len((await verified(question, sources)).conflicts) == 1
    assert (await verified(question, sources, as_code)).conflicts == ()
