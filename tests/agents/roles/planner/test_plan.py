import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.roles.planner.plan import plan
from factdesk.contracts.task import Task
from factdesk.contracts.work import PlanRequest


async def parts(question):
    return [part.text for part in (await plan(PlanRequest(Task(question)))).plan.sub_questions]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (
            "行政复议的申请期限是多久？哪些情况必须先复议再起诉？",
            ["行政复议的申请期限是多久？", "行政复议：哪些情况必须先复议再起诉？"],
        ),
        (
            "办理居住证需要什么材料？收费吗？",
            ["办理居住证需要什么材料？", "办理居住证：收费吗？"],
        ),
        (
            "居住证的有效期是多久？它能异地使用吗？",
            ["居住证的有效期是多久？", "居住证能异地使用吗？"],
        ),
        (
            "湖北和湖南2021年的出口额和进口额各是多少？",
            [
                "湖北2021年出口额是多少？",
                "湖北2021年进口额是多少？",
                "湖南2021年出口额是多少？",
                "湖南2021年进口额是多少？",
            ],
        ),
        (
            "湖南省公共自行车每次可以免费骑多久？哪些情形会被暂停账户？",
            ["湖南省公共自行车每次可以免费骑多久？", "湖南省公共自行车：哪些情形会被暂停账户？"],
        ),
        ("2020、2021年的税收分别是多少？", ["2020年税收是多少？", "2021年税收是多少？"]),
        ("湖北的人口是多少？湖南呢？", ["湖北的人口是多少？", "湖南的人口是多少？"]),
        ("比较苏皖两省的人口", ["江苏人口是多少？", "安徽人口是多少？"]),
        (
            "对教师和对学生的补贴分别是多少？",
            ["对教师的补贴是多少？", "对学生的补贴是多少？"],
        ),
        (
            "福建2022年的粮食产量是多少？劳动合同的试用期最长是多久？",
            ["福建2022年的粮食产量是多少？", "劳动合同的试用期最长是多久？"],
        ),
        (
            "When did the Kittiwake start, how much did it cost, and how many people can it carry?",
            [
                "When did the Kittiwake start?",
                "How much did the Kittiwake cost?",
                "How many people can the Kittiwake carry?",
            ],
        ),
        (
            "What did the audit find about Neverport, and what does it advise?",
            ["What did the audit find about Neverport?", "Neverport: What does it advise?"],
        ),
        (
            "When was the Forth Bridge built, and how long is it?",
            ["When was the Forth Bridge built?", "How long is the Forth Bridge?"],
        ),
        (
            "What was revenue in 2021 and 2022?",
            ["What was the revenue in 2021?", "What was the revenue in 2022?"],
        ),
        (
            "Compare the population of Leeds and York",
            ["The population of Leeds", "The population of York"],
        ),
    ],
)
async def test_a_question_is_split_into_parts_that_stand_alone(question, expected):
    assert await parts(question) == expected


@pytest.mark.parametrize(
    "question",
    [
        "中华人民共和国的首都是哪里？",
        "江苏和浙江之间有几条高铁？",
        "川渝地区有多少人口？",
        "新旧动能转换有哪些进展？",
        "某公司拖欠了工资。员工可以怎么办？",
        "《谁杀死了知更鸟？》是哪年出版的？",
        "审批最长多少天，还能再延多久？",
        "Who founded Marks and Spencer?",
        "Emma is a novel. Who wrote it?",
        "What happened between 1914 and 1918?",
        "Who is the singer who wrote Jolene and who owns a theme park?",
        "公司法修订前后，出资期限有什么变化？",
    ],
)
async def test_one_question_stays_whole(question):
    assert await parts(question) == [question]


async def test_every_part_of_a_long_question_has_its_own_heading():
    asked = [f"第{n}号文件由哪个部门发布？" for n in range(1, 16)]
    assert await parts("".join(asked)) == asked


_PIECES = [
    *"和、，？。的《》?, ：",
    *("分别", "多少", "广东", "2023年", "修订前后", "沪浙两地", "比较", "它", "甲乙", "这两种情形"),
    *(" and ", "what ", "it ", "Compare ", "Paris", "2020", " respectively", "\n", "1. "),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=14))
async def test_any_question_gets_distinct_parts_with_words_in_them(pieces):
    found = await parts("".join(pieces) + "x")
    assert 1 <= len(found) == len(set(found))
    assert all(any(map(str.isalnum, part)) for part in found)


async def test_the_year_of_a_speechs_occasion_is_not_the_year_that_it_reviews():
    asked = "写一篇在2026年度工作会议上的讲话稿，总结2025年经营情况，部署2026年工作"
    needs = (await plan(PlanRequest(Task(asked, template="speech_draft")))).plan.sub_questions
    assert {need.mood: need.years for need in needs if need.mood} == {
        "result": (2025,),
        "plan": (2026,),
    }


async def test_each_of_three_things_compared_is_a_need():
    assert await parts("Compare Alder, Birch and Cedar on price") == [
        f"{name} on price" for name in ("Alder", "Birch", "Cedar")
    ]


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("写一份科技创新工作情况的汇报提纲：2024年成效、存在问题和2025年打算。", "科技创新"),
        ("总结2024年缩小城乡差距的成效和2025年打算", "缩小城乡差距"),
    ],
)
async def test_problems_as_a_part_of_a_review_are_not_its_topic(question, topic):
    assert (await parts(question))[0] == f"2024年{topic}的进展"
