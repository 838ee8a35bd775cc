import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.reading.question import understand
from factdesk.contracts.passages import Origin


def report(place, year):
    title = f"{year}年{place}省政府工作报告"
    return Origin(title, title, "zh", year, place=place)


def law(year):
    return Origin("图书借阅条例", f"图书借阅条例 {year}", "zh", year, law="图书借阅条例")


LIBRARY = [report("湖南", 2022), report("湖北", 2022), law(2010), law(2020)]


@pytest.mark.parametrize(
    ("text", "way"),
    [
        ("湖南2021年的生产总值是多少？", "fact"),
        ("2021年湖南省经济运行情况如何？", "survey"),
        ("湖南2022年有哪些重点工作？", "survey"),
        ("Summarize the whole meeting.", "survey"),
        ("图书借阅条例里跟罚款有关的规定都有哪些？", "all"),
        ("图书借阅条例2020年版和2010年版相比有哪些变化？", "changes"),
        ("What changed in the lease?", "changes"),
        ("What was the change in sales from 2018 to 2019?", "compute"),
        ("湖南2021年的生产总值比湖北多多少？", "compute"),
        ("What production changes is the yard planning for 2023?", "fact"),
        ("丢了书要承担全部责任吗？", "fact"),
        ("What does it mean to stress a syllable?", "fact"),
    ],
)
def test_a_question_tells_how_it_is_to_be_read(text, way):
    assert understand(text, LIBRARY).way == way


def test_a_place_is_not_found_across_two_words():
    assert understand("太湖南岸有多少人口？", LIBRARY).names == ()


def test_a_year_before_a_title_names_the_document_and_is_no_period():
    question = understand("总结一下2022年湖南省政府工作报告", LIBRARY)
    assert (question.years, question.editions, question.topic) == ((), (2022,), ())
    assert [name.documents for name in question.names] == [{0}, {0}]


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        ("总结一下2019年湖南省政府工作报告", "2019年湖南省政府工作报告"),
        ("《渔业法》主要讲了什么？", "渔业法"),
        ("公司法对出资期限怎么规定？", "公司法"),
        ("图书借阅条例主要讲了什么？", ""),
    ],
)
def test_a_named_document_that_is_not_there_is_known(text, lacking):
    assert understand(text, LIBRARY).lacking == lacking


def test_the_occasion_of_a_wish_is_not_its_topic():
    question = understand("下周要开座谈会，请梳理湖南民营经济的成绩", LIBRARY)
    assert (question.topic_text, question.mood) == ("民营经济", "result")


_PIECES = [
    "湖南",
    "2021年",
    "《",
    "》",
    "条例",
    "的",
    "，",
    "？",
    "版",
    "What ",
    "ﬁ",
    "“",
    "”",
    "Inc ",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=12))
def test_every_offset_lies_in_the_question(pieces):
    question = understand(text := "".join(pieces), LIBRARY)
    assert len(question.aspect) == len(question.folded) == len(text)
    assert all(
        0 <= each.start < each.end <= len(text) for each in (*question.names, *question.topic)
    )


def test_the_kind_of_document_to_be_written_is_not_its_topic():
    asked = understand("Please draft a speech for the committee about ferry fares")
    assert asked.topic_text == "ferry fares"


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("Give me a 250-word summary of this hearing for a minister", []),
        ("Write a 300-word summary of the report", []),
        ("Summarize this report for the board", []),
        ("为局长概括这份报告", []),
        ("给领导写一份300字的摘要", []),
        ("Summarize the plans for a bridge", ["bridge"]),
        ("Summarize the targets for our exports", ["our", "exports"]),
        ("Summarize the fees for a child", ["fees", "child"]),
    ],
)
def test_a_summarys_length_and_reader_are_not_its_topic(question, topic):
    assert [word.text for word in understand(question).topic] == topic
