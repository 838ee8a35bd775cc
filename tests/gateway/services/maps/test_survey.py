import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.maps.citations import implied_by_chains
from factdesk.agents.maps.dates import time_of
from factdesk.agents.maps.works import source_of
from factdesk.agents.readers.formats import read_document
from factdesk.agents.sources.papers.paper import Paper
from factdesk.contracts.maps.tree import path_to
from factdesk.contracts.sources import Source, SourceCard
from tests.gateway.services.maps.support import LAWS, relations, surveyed
from tests.shared_data import DATA, needs_data

SIEVE = Paper(
    "SieveNet: Sorting Pebbles by Sight",
    year=2020,
    arxiv_id="1912.00001",
    abstract="Pebbles vary. We propose SieveNet, a network for pebble classification. "
    "It is tested on the BeachSet dataset.",
)


def paths(atlas):
    return {"/".join(path_to(atlas.tree, branch)[1:]) for branch in atlas.tree.nodes}


def after_sieve(sentence):
    later = Paper("Counting Shingle", abstract=f"We present a model called RakeNet. {sentence}")
    found = relations(surveyed([source_of(SIEVE), source_of(later)]))
    return {kind for one, kind, other in found if (one, other) == ("RakeNet", "SieveNet")}


def test_laws_give_their_versions_references_terms_and_history():
    atlas = surveyed(LAWS, "zh")
    assert relations(atlas) == {
        ("渡运法（2021）", "修订", "渡运法（2003）"),
        ("渡运法（2003）", "废止", "渡口管理条例"),
        ("渡运法（2003）", "依据", "宪法"),
        ("渡运法（2021）", "依据", "宪法"),
        ("渡运法（2021）", "援引", "码头法（2010）"),
        ("码头法（2010）", "援引", "渡运法（2003）"),  # the version that there was then
        ("渡运法（2021）", "界定", "渡运船舶"),
        ("码头法（2010）", "涉及", "渡运船舶"),
    }
    assert all(edge.sources[0].quote for edge in atlas.graph.edges)
    assert [(event.time, event.label) for event in atlas.timeline.events] == [
        ("2003-05-06", "《渡运法》通过"),
        ("2004-01-01", "《渡运法》施行"),
        ("2010-08-02", "《码头法》通过"),
        ("2021-04-29", "《渡运法》修订"),
        ("2021-09-01", "《渡运法》施行"),
    ]
    assert "法律法规/渡运法（2021）/术语定义/渡运船舶" in paths(atlas)


def test_the_order_of_the_sources_changes_nothing():
    assert surveyed(dict(reversed(LAWS.items()))) == surveyed(LAWS)


def test_one_title_and_a_later_date_do_not_make_a_revision():
    unrelated = LAWS["new.md"].replace("2003年5月6日", "2015年5月6日")
    found = relations(surveyed({"old.md": LAWS["old.md"], "new.md": unrelated}))
    assert "revises" not in {kind for _, kind, _ in found}


@pytest.mark.parametrize(
    "clause", ["《渡口管理条例》第三条同时废止。", "《渡口管理条例》不予废止。"]
)
def test_a_partial_or_denied_repeal_is_only_a_reference(clause):
    text = LAWS["old.md"].replace("《渡口管理条例》同时废止。", clause)
    assert ("渡运法（2003）", "refers to", "渡口管理条例") in relations(surveyed({"a.md": text}))


def test_an_english_act_is_read_too():
    act = (
        "# Ferries Act 2021\n\nArticle 1 “Landing stage” means a floating quay.\n\n"
        "Article 2 The Wherries Act 1901 is repealed. Section 4 of the Tolls Act is repealed.\n\n"
        "Article 3 This Act comes into force on 1 June 2022.\n"
    )
    atlas = surveyed({"act.md": act})
    assert relations(atlas) == {
        ("Ferries Act 2021", "repeals", "Wherries Act 1901"),
        ("Ferries Act 2021", "refers to", "Tolls Act"),
        ("Ferries Act 2021", "defines", "Landing stage"),
    }
    assert [event.time for event in atlas.timeline.events] == ["2022-06-01"]


def test_reports_are_set_side_by_side_under_the_themes_that_they_share():
    def report(place, *tasks):
        leads = (f"（{n}）{task}。要做很多事。" for n, task in zip("一二", tasks, strict=True))
        return "\n\n".join([f"# {place}政府工作报告", "## 一、主要任务", *leads])

    atlas = surveyed(
        {
            "a.md": report("甲岛县", "大力发展海洋牧场经济", "切实保障渔民安全"),
            "b.md": report("乙湾市", "加快培育海洋牧场经济，壮大渔业", "持续扩大旅游消费"),
        },
        "zh",
    )
    assert {path for path in paths(atlas) if path.startswith("共同议题/")} == {
        "共同议题/海洋牧场经济",
        "共同议题/海洋牧场经济/甲岛县：大力发展海洋牧场经济",
        "共同议题/海洋牧场经济/乙湾市：加快培育海洋牧场经济，壮大渔业",
    }


def test_a_paper_gives_its_method_its_data_and_the_month_of_its_preprint():
    atlas = surveyed([source_of(SIEVE)])
    assert relations(atlas) == {
        (SIEVE.title, "introduces", "SieveNet"),
        ("SieveNet", "uses", "BeachSet"),
    }
    assert [node.kind for node in atlas.graph.nodes] == ["paper", "method", "dataset"]
    assert [event.time for event in atlas.timeline.events] == ["2019-12"]


@pytest.mark.parametrize(
    ("sentence", "kinds"),
    [
        ("RakeNet outperforms the popular SieveNet.", {"improves"}),
        ("Our model builds on SieveNet.", {"extends"}),
        ("Unlike SieveNet, we need labels.", {"contrasts"}),
        ("RakeNet does not outperform SieveNet.", set()),
        ("RakeNet is outperformed by SieveNet.", set()),
        ("Earlier work builds on SieveNet.", set()),
        ("We outperform earlier work that builds on SieveNet.", set()),
        ("SieveNet outperforms RakeNet.", set()),
    ],
)
def test_a_relation_is_read_only_where_the_abstract_claims_it(sentence, kinds):
    assert after_sieve(sentence) == kinds


def test_papers_are_joined_by_a_list_of_references_and_never_by_a_mention():
    def paper(title, body):
        return f"# {title}\n\n## Abstract\n\nWe study stones.\n\n## Results\n\n{body}\n"

    first = "Sorting Pebbles by Sight and by Sound"
    files = {
        "a.md": paper(first, "It works."),
        "b.md": paper("Raking Shingle", f"It helps.\n\n## References\n\n[1] {first}. 2020."),
        "c.md": paper("Weighing Sand", f"We improve on {first}."),
    }
    assert relations(surveyed(files)) == {(first, "is cited by", "Raking Shingle")}


@pytest.mark.parametrize(
    ("sentence", "time"),
    [
        ("It entered service on 6 May 2024.", "2024-05-06"),
        ("It carried 2.4 million in 2024, up from 2.1 million in 2023.", "2024"),
        ("2024年客运量比2023年增长5%。", "2024"),
        ("It opened in 1990 and closed in 2001.", None),
        ("It has a crew of 2000 people.", None),
        ("It sank on 3rd April 1963.", "1963-04-03"),
        ("大桥于2024年5月6日开通。", "2024-05-06"),
        ("客运量高于2023年。", None),
        ("Fares rose 5% from March 2023.", None),
        ("It came from Gull Island in March 1950 and left in May 1961.", None),
        ("印发《行动计划（2024—2027年）》。", None),
    ],
)
def test_a_sentence_is_dated_only_if_it_speaks_of_one_time(sentence, time):
    assert time_of(sentence) == time


@pytest.mark.parametrize(
    "sentence",
    [
        "Retrieved on December 3, 2014.",
        "This entry was posted on January 17, 2009 and is filed under Boats.",
        "August 21, 2019.",
        "The Kittiwake leaves North Quay, October 2014.",
        "The first quay opens in late 2020, and the second in December 2025.",
        f"The quay was {'very ' * 50}old, and so it was pulled down in June 1962.",
    ],
)
def test_a_pages_small_print_and_a_date_that_would_mislead_are_no_events(sentence):
    deed = f"The ferry, which had been {'very ' * 20}late, first sailed on 6 May 1901."
    atlas = surveyed({"a.md": f"# Ferries\n\n{deed}\n\nBoats float. {sentence}\n"})
    assert [(event.time, event.label) for event in atlas.timeline.events] == [("1901-05-06", deed)]


def test_an_english_heading_is_a_theme_only_if_its_section_speaks_of_it():
    def page(title):
        return (
            f"# {title}\n\n## Flood defences\n\nA new defence holds back the spring flood.\n\n"
            "## Latest news\n\nYour address will not be published.\n"
        )

    assert relations(surveyed({name: page(name[0]) for name in ("A.md", "B.md")})) == {
        ("A", "takes up", "Flood defences"),
        ("B", "takes up", "Flood defences"),
    }


def test_what_follows_an_aside_in_brackets_is_no_term_but_an_item_of_a_list_is():
    text = "第一条 搁浅（或称坐滩）现象是指船底触地。\n\n第二条 用语如下：（一）渡口，是指码头。"
    found = relations(surveyed({"a.md": LAWS["quay.md"].partition("第一条")[0] + text}))
    assert {term for _, kind, term in found if kind == "defines"} == {"渡口"}


@settings(derandomize=True, max_examples=60)
@given(st.sets(st.tuples(*[st.sampled_from("abcde")] * 2).filter(lambda p: p[0] != p[1])))
def test_thinning_citations_keeps_every_chain(pairs):
    def closure(links):
        for _ in range(3):
            links = links | {(a, d) for a, b in links for c, d in links if b == c}
        return links

    assert closure(pairs - implied_by_chains(pairs)) == closure(pairs)


PIECES = [
    *"《》。，\n ：",
    "\n\n",
    "## ",
    "是指",
    "本法所称",
    "第一条 ",
    "渡运法",
    "同时废止",
    "Abstract",
]
PIECES += [
    "2021年4月31日",
    "2021年4月3日",
    "通过",
    "We propose ",
    "ViT",
    " on ",
    "（一）",
    "😀",
    "a",
]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=3))
def test_any_text_gives_a_sound_map_whose_quotes_are_exact(texts):
    surveyed({f"{at}.md": f"# 渡运法\n\n第九条 {at}\n\n{text}" for at, text in enumerate(texts)})


@needs_data
def test_the_policy_folder():
    sources = []
    for path in sorted((DATA / "documents" / "policy").iterdir()):
        document = read_document(path.name, path.read_bytes())
        card = SourceCard(path.stem, path.name, "", "2026-01-01", about=document.about)
        sources.append(Source(card, document))
    atlas = surveyed(sources, "zh")
    assert relations(atlas) > {
        ("行政复议法（2023）", "修订", "行政复议法（2017）"),
        ("数据安全法（2021）", "援引", "网络安全法（2016）"),
        ("个人信息保护法（2021）", "界定", "个人信息"),
        ("2025年广东省政府工作报告", "论及", "新质生产力"),
    }
    assert "著作权法" not in {node.label for node in atlas.graph.nodes}  # a web page's footer
    assert len(atlas.graph.nodes) < 50
    assert ("2024-01-01", "《行政复议法》施行") in {
        (e.time, e.label) for e in atlas.timeline.events
    }
