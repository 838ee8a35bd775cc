"""What a reader must be told of the scope, or of a place left unwritten."""

from msgspec.structs import replace

from factdesk.contracts.draft import Layout
from factdesk.contracts.gate import rule
from factdesk.contracts.package import seal
from factdesk.gateway.exports.markdown import markdown_of
from factdesk.gateway.render.report import report_of
from tests.contracts.packages import SECTION, SOUND, TASK


def report(content):
    package = seal(content, 1, None)
    return report_of(package, rule(package), ())


def test_a_knowledge_base_is_in_the_scope():
    inputs = replace(SOUND.inputs, task=TASK.changed(knowledge_bases=("wiki",)))
    text = markdown_of(report(replace(SOUND, inputs=inputs)))
    assert "the knowledge base “wiki”" in text and "Only the given documents" not in text


def test_a_draft_does_not_look_finished_while_a_place_waits_for_its_author():
    section = replace(SECTION, blocks=(Layout("placeholder", text="Add advice."),))
    outputs = replace(SOUND.outputs, draft=replace(SOUND.outputs.draft, sections=(section,)))
    lines = markdown_of(report(replace(SOUND, outputs=outputs))).splitlines()
    assert "One marked place" in next(line for line in lines if "Draft" in line)
