"""A sound package, and one way to spoil it for each state of the gate."""

from msgspec.structs import replace

from factdesk.contracts.claims import Claim, Conflict, Side
from factdesk.contracts.draft import Draft, Outline, Section, Sentence
from factdesk.contracts.package import Content, Identity, Inputs, Outputs, Unknowns
from factdesk.contracts.review import Finding, Verdict
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.task import Plan, SubQuestion, Task

TEXT = "The bridge is 420 metres long."
CARD = SourceCard("src1", "bridge.md", "digest", "2025-01-01", "doc1")
CITATION = Citation("src1", 0, len(TEXT), TEXT)
CLAIM = Claim("c1", ("q1",), TEXT, (CITATION,), "unverified", 0.9)
SENTENCE = Sentence("s1-c1", "claim", TEXT, ("c1",))
SECTION = Section("s1", "Answer", (SENTENCE,), ())
TASK = Task("How long is the bridge?")
PLAN = Plan((SubQuestion("q1", TASK.question),))
SOUND = Content(
    identity=Identity("rec", "run", "2025-01-01", "task"),
    inputs=Inputs(TASK, PLAN, (), (CARD,)),
    outputs=Outputs(Outline("Bridge", ()), Draft("Bridge", "en", (SECTION,))),
    ledger=(CLAIM,),
    execution=(),
    findings=(),
    verdicts=(Verdict(SENTENCE.id, "supported", "quoted", "checker"),),
    unknowns=Unknowns(),
)


def with_sentences(content, *sentences):
    draft = replace(content.outputs.draft, sections=(replace(SECTION, sentences=sentences),))
    return replace(content, outputs=replace(content.outputs, draft=draft))


def uncited(content):
    bare = Sentence("s1-bare", "claim", "It is red.")
    verdicts = (*content.verdicts, Verdict(bare.id, "supported", "", "checker"))
    return replace(with_sentences(content, SENTENCE, bare), verdicts=verdicts)


def disputed(content, superseded=False):
    sides = (Side(TEXT, (CITATION,)), Side("It is 450 m.", (CITATION,), superseded=superseded))
    conflicts = (Conflict("x1", "q1", sides),)
    return replace(content, unknowns=replace(content.unknowns, conflicts=conflicts))


def capped(content):
    return replace(content, unknowns=replace(content.unknowns, cap_hit=True))


def faulted(content, kind="wording", severity="must_fix", closed=False):
    finding = Finding("f1", "check", kind, severity, "It repeats.", "Cut it.", closed=closed)
    return replace(content, findings=(finding,))


def doubted(content, verdict="narrow"):
    return replace(
        content, verdicts=(replace(content.verdicts[0], verdict=verdict), *content.verdicts[1:])
    )
