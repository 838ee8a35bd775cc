import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import (
    Change,
    Draft,
    Group,
    Layout,
    Outline,
    OutlineSection,
    Section,
    Sentence,
)
from factdesk.contracts.package import Content, Execution, Identity, Inputs, Outputs, Unknowns
from factdesk.contracts.review import Finding, Verdict
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.store.purge.content import Redaction
from factdesk.store.purge.words import Mask, Words

TEXT = """Harbour Plan
What does the new ferry terminal cost?
The new ferry terminal costs 4.5 million dollars.
北京市住房公积金提取管理办法
职工连续足额缴存三个月以上方可申请提取。"""
WORDS = Words([TEXT], ["plan.md", "report"])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("It says: the NEW ferry\nterminal, costs 4.5 more.", "It says: # more."),
        ("A new ferry terminal.", "A new ferry terminal."),
        ("原文称“连续足额缴存三个月以上”。", "原文称“#”。"),
        ("缴存三个月", "缴存三个月"),
        ("See plan.md and myplan.md.", "See # and myplan.md."),
        ("report", "report"),
    ],
)
def test_runs_of_a_documents_words_and_its_names_are_masked(text, masked):
    assert Mask(WORDS, "#").text(text) == masked


@pytest.mark.parametrize(
    ("own", "masked"),
    [
        ("What does the new ferry terminal cost?", None),
        ("《北京市住房公积金提取管理办法》有何规定？", None),
        ("Stress this: The new ferry terminal costs 4.5 million dollars.", "Stress this: #."),
        ("请强调职工连续足额缴存三个月以上方可申请提取", "请强调#"),
    ],
)
def test_the_owners_wording_stays_unless_it_quotes(own, masked):
    assert Mask(WORDS, "#", own=[own]).text(own) == (masked or own)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(0, len(TEXT)), st.integers(0, 80), st.text(max_size=20))
def test_what_another_source_says_is_never_altered(start, length, more):
    quote = TEXT[start : start + length] + more
    assert Mask(WORDS, "#", removed=[quote], kept=[quote]).text(quote) == quote


def test_what_a_model_made_of_a_source_goes_with_it():
    secret = Citation("gone", 0, 26, "Quokka Works bid 77 units.")
    agreed = Citation("gone", 27, 45, "Fares are numbat.")
    kept = Citation("kept", 0, 15, "Fares are flat.")
    sentences = (
        Sentence("s1", "claim", "A marsupial firm tendered.", ("c1",), "According to Xylocarp"),
        Sentence("s2", "judgement", "Prefer the marsupial one.", ("c1",)),
        Sentence("s3", "claim", "Fares are flat.", ("c2",)),
        Sentence("head", "frame", "Bidder"),
        Sentence("row", "frame", "Quokka"),
    )
    blocks = (Layout("table", title="Zygote", rows=(("head", "head"), ("row", "s1"))),)
    stopped = (Change("", "Marsupials won.", "removed", "check", "The source says 77."),)
    outlined = OutlineSection(
        "a", "Bids", "", ("c1", "c2"), groups=(Group("Zygote", "q", ("c1",)),)
    )
    content = Content(
        Identity("r", "run", "2025-01-01", ""),
        Inputs(
            Task("Who bid?"),
            Plan((SubQuestion("q", "Who bid?"),)),
            (),
            tuple(SourceCard(*card, "", "") for card in [("gone", "Xylocarp"), ("kept", "k.md")]),
        ),
        Outputs(
            Outline("Bids", (outlined,)),
            Draft("Bids", "en", (Section("a", "Bids", sentences, blocks, changes=stopped),)),
        ),
        (
            Claim("c1", ("q",), secret.quote, (secret,), "unverified", 1),
            Claim("c2", ("q",), kept.quote, (kept, agreed), "confirmed", 1),
        ),
        (Execution("w", "searcher", "search", "q", "", "done", 1, 0, (), ("Who bid?", "Quokka")),),
        (Finding("f", "figures", "wording", "must_fix", "It is 77.", "Say 77.", "a", "s1"),),
        (
            Verdict("s1", "narrow", "It says 77.", "v", span=secret),
            Verdict("s3", "supported", "", "v", span=agreed),
        ),
        Unknowns(),
    )
    redaction = Redaction(content, {"gone"})
    words = Words([f"{secret.quote} {agreed.quote}"], ["Xylocarp"])
    after = redaction.result(
        Mask(words, "#", redaction.removed(), redaction.kept(), redaction.own())
    )
    stored = msgspec.json.encode(after).decode().lower()
    told = ("quokka", "marsupial", "xylocarp", "zygote", "numbat", "77")
    assert [word for word in told if word in stored] == []
    assert after.outputs.draft.sections[0].sentences[2] == sentences[2]
    assert (after.ledger[1].citations[0], after.ledger[1].standing) == (kept, "unverified")
    assert [verdict.verdict for verdict in after.verdicts] == ["unknown", "unknown"]
    assert after.execution[0].queries == ("Who bid?",)
