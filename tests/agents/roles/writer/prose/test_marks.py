"""What a reader is told of a paper that was not read whole, or was retracted."""

from msgspec.structs import replace

from factdesk.agents.roles.writer.attribution import attribution, short_attribution
from factdesk.contracts.phrases import Phrases
from factdesk.gateway.render.references import full_text
from factdesk.gateway.render.report import _source
from tests.agents.roles.writer.support import card, case


def test_an_abstract_and_a_retraction_are_named_in_the_sentence_and_in_the_reference():
    plain = card(title="On Tides", issuer="Tide Society", date="2020")
    paper = replace(plain, abstract_only=True, retracted=True)
    claim = case("Tides?").claim("Tides turn.", source=paper)
    assert short_attribution(claim, plain, "en") == "According to Tide Society (2020)"
    assert short_attribution(claim, paper, "en").endswith("2020, abstract only, retracted)")
    assert "已撤稿" in attribution(replace(claim, standing="confirmed"), paper, "zh")
    assert "(2020, retracted, abstract only)" in full_text(
        _source(paper, False), "", Phrases("report", "en")
    )
