"""From a model's reply to a section, with no run around it."""

from msgspec.structs import replace

from factdesk.agents.roles.writer.prose.editing import finished
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.roles.writer.prose.paragraphs import lay_out
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder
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
