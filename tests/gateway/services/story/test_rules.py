import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.story.assignment import Assignment
from factdesk.agents.story.differences import difference
from factdesk.agents.story.naming import names_of
from factdesk.agents.story.reports import Version
from factdesk.agents.story.statements import events_in, kind_of, moment
from factdesk.contracts.claims import Conflict, Side
from factdesk.contracts.documents import About
from factdesk.contracts.story.findings import Holders, Part, Snapshot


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
    names = names_of("Who owns the Kittiwake?", dict.fromkeys(said, ()))
    assert list(names) == ["Kittiwake", "Harbour Trust"]
    said = [
        "由乌有市交通研究中心编制。",
        "乌有市交通研究中心依据《停车条例》执行。",
        "县级以上人民政府负责。",
    ]
    names = names_of("县级以上人民政府做什么？", dict.fromkeys(said, ()))
    assert list(names) == ["乌有市交通研究中心", "停车条例"]


def test_a_question_names_the_place_title_or_issuer_of_a_source_without_marks():
    said = {
        "全省新开航线三条。": [About("2024年浙江省渡运报告", "省港航局")],
        "全市新增渡船两艘。": [About("乌有市渡运年报", "乌有市交通局")],
        "渡船应当年检。": [About("中华人民共和国渡口法", "渡务委")],
        "全省停航九天。": [About("四川省渡运报告")],
    }
    zhejiang, town, law, _ = said
    assert names_of("按渡务委的渡口法，沪浙两地和乌有市做了什么？", said) == {
        "浙江": zhejiang,
        "乌有市": town,
        "渡口法": law,
        "渡务委": law,
    }


def test_the_history_of_a_law_is_told_with_its_own_dates():
    text = (
        "（1998年3月2日乌有市议事会第二次会议通过　根据2011年5月6日《关于修改的决定》修正）\n"
        "1998年3月9日 市政府令第4号公布\n"
        "2020年1月5日有三艘船通过。名单于2020年2月1日公布\n"
        "本办法自1998年7月1日起施行。1985年1月1日发布的《渡口规则》同时废止。"
    )
    assert [(told.kind, told.time) for told in events_in(text)] == [
        ("decision", moment(1998, 3, 2)),
        ("change", moment(2011, 5, 6)),
        ("milestone", moment(1998, 3, 9)),
        ("milestone", None),
        ("change", moment(1998, 7, 1)),
    ]


async def test_two_editions_are_no_disagreement(me):
    record = await me.record()
    content = (await me.bench.package(record)).content
    version = Version(me.user.id, "line", record.id, 1, 1, "", 0, content)
    titles = []
    for superseded in (False, True):
        sides = (Side("It is free.", ()), Side("It costs 2.", (), superseded=superseded))
        titles += (link.title for link in version.contrasts(Conflict("x", "q", sides), {}))
    assert titles == ["The sources disagree", "The newer text differs from the one it replaced"]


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
