import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.tools.memory.likeness import difference
from factdesk.agents.tools.memory.naming import names_of
from factdesk.agents.tools.memory.statements import kind_of
from factdesk.contracts.memory.findings import Holders, Part, Snapshot
from factdesk.gateway.services.memory.assignment import Assignment


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("The committee has unanimously agreed to close the pier.", "decision"),
        ("Decision: no night service.", "decision"),
        ("经研究，决定暂停夜航。", "decision"),
        ("会议原则同意该方案。", "decision"),
        ("The 2019 rules are hereby repealed.", "change"),
        ("免费时长由30分钟调整为60分钟。", "change"),
        ("本办法自2024年8月1日起施行。", "milestone"),
        ("The rules came into force on 1 May 2024.", "milestone"),
        ("The board discussed the fares.", "discussion"),
        ("He decided to retire.", None),
        ("If the board agreed, we would sail.", None),
        ("Has the board decided?", None),
        ("行政复议机关应当作出行政复议决定。", None),
        ("重大事项应当提交董事会决定。", None),
        ("如果会议决定停航，另行通知。", None),
    ],
)
def test_what_a_sentence_tells_of(sentence, kind):
    assert kind_of(sentence) == kind


def test_names_are_what_a_report_is_about():
    said = [
        "Passengers like the Kittiwake, an Indian boat.",
        "Passengers pay the Harbour Trust.",
        "Indian yards sold it to the Harbour Trust.",
    ]
    assert names_of("Who owns the Kittiwake?", said) == ["Kittiwake", "Harbour Trust"]
    said = [
        "由乌有市交通研究中心编制。",
        "乌有市交通研究中心依据《停车条例》执行。",
        "县级以上人民政府负责。",
    ]
    assert names_of("县级以上人民政府做什么？", said) == ["乌有市交通研究中心", "停车条例"]


def test_a_sentence_is_revised_only_into_one_like_it():
    changed = difference(
        ["Fares are 3 euros on the night ferry.", "The pier is closed.", "Kept."],
        ["Kept.", "Dogs ride free.", "Fares are 4 euros on the night ferry."],
    )
    assert list(changed.revised.values()) == ["Fares are 3 euros on the night ferry."]
    assert (changed.added, changed.removed) == (["Dogs ride free."], ["The pier is closed."])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("ab 。.\n", max_size=200), st.integers(1, 50), st.integers(0, 200))
def test_stretches_cover_the_rest_of_a_source_once(text, size, start):
    start = min(start, len(text))
    source = Snapshot("s", "document", "line", Holders(), "", "", text, 0)
    job = Assignment(None, "rev", False, None, None, size)
    pieces = job.pieces(Part(0, "document", "d"), source, start, None, [])
    assert "".join(text[piece.start : piece.end] for piece in pieces) == text[start:]
    assert all(piece.end - piece.start <= size for piece in pieces)
