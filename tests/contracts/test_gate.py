from itertools import product

import pytest
from msgspec.structs import replace

from factdesk.contracts.decisions import Decision
from factdesk.contracts.draft import Sentence
from factdesk.contracts.gate import rule
from factdesk.contracts.package import seal
from tests.contracts.packages import (
    CLAIM,
    SENTENCE,
    SOUND,
    capped,
    disputed,
    doubted,
    faulted,
    uncited,
    with_sentences,
)

IN_ORDER = [
    ("needs_evidence", uncited),
    ("stale_input", lambda content: content),
    ("needs_human_decision", disputed),
    ("needs_revision", faulted),
    ("needs_fact_resolution", doubted),
]
COMBINATIONS = list(product((False, True), repeat=len(IN_ORDER)))


def spoiled(chosen):
    content = SOUND
    for on, (_, spoil) in zip(chosen, IN_ORDER, strict=True):
        content = spoil(content) if on else content
    return seal(content, 1, None), {"src1"} if chosen[1] else set()


def accept(package, person="editor"):
    return Decision("d", "accept", person, "2025-01-02T00:00:00Z", package.digest, "")


def overrides(package, ruling):
    return [replace(accept(package), action="override", item=i.key) for i in ruling.open_items]


def state(content):
    return rule(seal(content, 1, None)).state


@pytest.mark.parametrize("chosen", COMBINATIONS)
def test_the_first_state_that_applies_wins_even_over_an_acceptance(chosen):
    package, changed = spoiled(chosen)
    first = next((name for on, (name, _) in zip(chosen, IN_ORDER, strict=True) if on), None)
    assert rule(package, (), changed).state == (first or "ready_for_human_review")
    assert rule(package, [accept(package)], changed).state == (first or "ready_for_integration")


@pytest.mark.parametrize("chosen", COMBINATIONS)
def test_a_person_can_always_reach_acceptance(chosen):
    package, changed = spoiled(chosen)
    settled = overrides(package, rule(package, (), changed))
    assert rule(package, settled, changed).state == "ready_for_human_review"
    assert rule(package, [*settled, accept(package)], changed).state == "ready_for_integration"


def test_no_override_passes_a_report_without_evidence():
    frame = Sentence("f", "frame", "Nothing was found.")
    package = seal(with_sentences(SOUND, frame), 1, None)
    decisions = [*overrides(package, rule(package)), accept(package)]
    assert rule(package, decisions).state == "needs_evidence"


def test_acceptance_needs_a_name_and_this_very_digest():
    first = seal(SOUND, 1, None)
    second = seal(SOUND, 2, first.digest)
    assert rule(second, [accept(first)]).state == "ready_for_human_review"
    assert rule(first, [accept(first, person="")]).state == "ready_for_human_review"


def test_an_override_lasts_only_while_the_sentence_and_its_quotes_do():
    first = seal(doubted(SOUND), 1, None)
    settled = overrides(first, rule(first))
    assert rule(seal(first.content, 2, first.digest), settled).state == "ready_for_human_review"
    reworded = with_sentences(first.content, replace(SENTENCE, text="The bridge is long."))
    moved = replace(CLAIM, citations=(replace(CLAIM.citations[0], start=4),))
    for content in (reworded, replace(first.content, ledger=(moved,))):
        assert rule(seal(content, 2, first.digest), settled).state == "needs_fact_resolution"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (doubted(SOUND, "reject"), "needs_fact_resolution"),
        (doubted(SOUND, "unknown"), "needs_fact_resolution"),
        (replace(SOUND, verdicts=()), "needs_fact_resolution"),
        (capped(SOUND), "needs_human_decision"),
        (faulted(SOUND, "copyright", "suggestion"), "needs_human_decision"),
        (faulted(SOUND, severity="should_fix"), "ready_for_human_review"),
        (faulted(SOUND, closed=True), "ready_for_human_review"),
        (disputed(SOUND, superseded=True), "ready_for_human_review"),
        (replace(SOUND, verdicts=(replace(SOUND.verdicts[0], beyond_use=True),)), "needs_evidence"),
    ],
)
def test_single_faults(content, expected):
    assert state(content) == expected
