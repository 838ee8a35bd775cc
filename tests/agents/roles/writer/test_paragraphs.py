"""From a model's reply to a section, with no run around it."""

import pytest
from msgspec.structs import replace

from factdesk.agents.roles.writer.prose.editing import finished
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.roles.writer.prose.paragraphs import lay_out
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder, sentence_text
from factdesk.agents.roles.writer.prose.shapes import Prose
from factdesk.contracts.context import Context
from factdesk.contracts.draft import OutlineSection
from factdesk.contracts.work import WriteRequest
from tests.agents.roles.writer.support import case


def written(passages, paragraph, context=Context()):  # noqa: B008
    made = case("How are ferries run?")
    claims = tuple(replace(made.claim(text), context=context) for text in passages)
    ids = tuple(claim.id for claim in claims)
    outlined = OutlineSection("s", "Ferries", "findings", ids, form="findings", words=100)
    material = Material(WriteRequest(made.task, made.plan, outlined, claims, (), made.sources))
    return finished(lay_out(Prose(paragraphs=[paragraph]), SentenceBuilder(material)), material)


def test_code_is_the_sources_own_and_follows_its_paragraph():
    code = "def sail(ferry):\n    return ferry.leave()"
    said = [{"text": "A ferry leaves through sail.", "evidence": "E1"}]
    for named, shown in (("E2", [code]), ("import os", [])):
        section = written(
            ["Call sail to make a ferry leave.", code], {"show": named, "sentences": said}
        )
        assert [block.text for block in section.blocks[1:] if block.kind == "code"] == shown


def test_a_sentence_that_names_its_speaker_needs_no_other_attribution():
    for text, attributed in (("Ferry said fares stay.", False), ("Fares will stay.", True)):
        paragraph = {"sentences": [{"text": text, "evidence": "E1"}]}
        section = written(["Our fares stay."], paragraph, Context(speaker="Captain Ferry"))
        assert bool(section.sentences[0].attribution) == attributed


def test_a_call_to_act_that_repeats_the_sources_plan_is_checked_as_a_fact():
    call = {"kind": "judgement", "text": "We should cut fares.", "evidence": "E1"}
    for mood, kind in (("plan", "claim"), ("result", "judgement")):
        section = written(["We will cut fares."], {"sentences": [call]}, Context(mood=mood))
        assert [sentence.kind for sentence in section.sentences] == [kind]


BOATS = [
    f"The {boat} has {seats} seats." for boat, seats in (("Tern", 20), ("Gull", 35), ("Auk", 50))
]


def test_a_paragraph_may_hold_a_table_and_a_chart():
    cells = [
        {"subject": text.split()[1], "aspect": "Seats", "text": text.split()[3], "evidence": at}
        for at, text in enumerate(BOATS, 1)
    ]
    cells.append({"subject": "Tern", "aspect": "Bar", "text": "on deck", "evidence": 4})
    said = [{"text": "The Auk is the largest boat.", "evidence": [1, 2, 3]}]
    paragraph = {"sentences": said, "table": cells, "chart": "Seats"}
    section = written([*BOATS, "The Tern has a bar on deck."], paragraph)
    _, table, chart = section.blocks
    texts = {sentence.id: sentence.text for sentence in section.sentences}
    assert [texts[row[0]] for row in table.rows[1:]] == ["Tern", "Gull", "Auk"]
    assert [texts[id_][-2:] for id_ in chart.sentence_ids] == ["20", "35", "50"]


def test_a_passage_that_is_no_code_is_shown_as_a_cited_quote():
    caption = "Figure 2: Seats on each ferry."
    said = [{"text": "The Tern seats 20.", "evidence": "E1"}]
    section = written([BOATS[0], caption], {"sentences": said, "show": "E2"})
    assert [block.kind for block in section.blocks] == ["paragraph", "paragraph"]
    assert (section.sentences[-1].text, section.sentences[-1].kind) == (caption, "claim")


@pytest.mark.parametrize(
    ("link", "stays"),
    [
        ("今天，我们在这里召开渡轮座谈会。", True),
        ("下面，我讲三点意见。", True),
        ("今天，我们召开破产清算善后追责问罪大会。", False),
        ("This section describes the arrest of the corrupt harbour master.", False),
    ],
)
def test_a_link_names_little_that_it_was_not_given(link, stays):
    said = [{"kind": "link", "text": link}, {"text": "渡轮准点运行。", "evidence": "E1"}]
    section = written(["渡轮全年准点运行，座谈会如期举行。"], {"sentences": said})
    assert (link in [sentence.text for sentence in section.sentences]) == stays


@pytest.mark.parametrize(
    ("offered", "kept"),
    [("Call **`run`** first", "Call `run` first."), ("Call `run first", "Call run first.")],
)
def test_a_name_from_code_keeps_its_backticks_if_they_pair(offered, kept):
    assert sentence_text(offered) == kept


def test_a_comment_needs_no_advice_and_is_marked_as_the_authors():
    fact = {"text": "Our fares stay.", "evidence": "E1"}
    for kind, kinds in (("comment", ["claim", "judgement"]), ("judgement", ["claim"])):
        said = {"kind": kind, "text": "That is good news.", "evidence": "E1"}
        section = written(["Our fares stay."], {"sentences": [fact, said]})
        assert [sentence.kind for sentence in section.sentences] == kinds


def test_a_comment_may_set_off_a_term_but_quote_nobody():
    fact = {"text": "Our fares stay.", "evidence": "E1"}
    for quoted, kept in (("fare freeze", 2), ("we will never raise them again", 1)):
        said = {"kind": "comment", "text": f"Call it “{quoted}”, in short.", "evidence": "E1"}
        assert len(written(["Our fares stay."], {"sentences": [fact, said]}).sentences) == kept


def test_a_cell_may_rest_on_a_passage_that_names_no_row_but_not_on_another_rows():
    passages = ["The Tern seats 20.", "In total they seat 55.", "The crews number 9."]
    cells = [
        {"subject": subject, "aspect": aspect, "text": text, "evidence": at}
        for subject, aspect, text, at in (
            ("Tern", "Seats", "20", 1),
            ("Total", "Seats", "55", 2),
            ("Total", "Crews", "9", 3),
            ("Total", "Berths", "20", 1),
        )
    ]
    texts = [sentence.text for sentence in written(passages, {"table": cells}).sentences]
    assert "Total, crews: 9" in texts and "Total, berths: 20" not in texts
