import pytest

from factdesk.contracts.policy import SourcePolicy
from tests.agents.evidence.support import rule_on, source

pytestmark = pytest.mark.models

ENGLISH = """# Westbay ferry

The ferry company was founded by two sisters in 1962. Its boats carried 35,000 passengers last year.
Dogs travel free of charge. The cafe on board closed after a fire. Tickets are sold at the pier."""
CHINESE = """# 西湾渡轮

渡轮公司由两姐妹于1962年创办。去年共运送旅客3.5万人次。
宠物狗可以免费乘船。船上的咖啡馆在火灾后关闭。船票在码头出售。"""


@pytest.mark.parametrize(
    ("claim", "text", "supported"),
    [
        ("You need not pay to bring a dog.", ENGLISH, True),
        ("Two brothers set the company up.", ENGLISH, False),
        ("The sisters who founded the ferry company were born in Oslo.", ENGLISH, False),
        ("The cafe on board closed after a flood.", ENGLISH, False),
        ("带狗坐船不用花钱。", CHINESE, True),
        ("船上的咖啡馆仍在营业。", CHINESE, False),
        ("去年该公司运送了3.5万名乘客。", ENGLISH, True),
        ("去年该公司运送了5.3万名乘客。", ENGLISH, False),
        ("The cafe on the boat shut after a fire.", CHINESE, True),
        ("Dogs are not allowed on the boat.", CHINESE, False),
    ],
)
async def test_paraphrases_and_translations(models, claim, text, supported):
    ruling = await rule_on(claim, text, models=models)
    assert (ruling.verdict == "supported") is supported, ruling


async def test_a_source_in_the_other_language_is_read_too(models):
    other = "# 码头\n\n船上的咖啡馆出售三明治。"
    ruling = await rule_on("船上的咖啡馆在一场火灾之后关门了。", other, ENGLISH, models=models)
    assert (ruling.verdict, ruling.spans[0].source_id) == ("supported", "1.md")


@pytest.mark.parametrize(("subject", "verdict"), [("animals", "supported"), ("politics", "narrow")])
async def test_an_allowed_use_is_understood_without_its_words(models, subject, verdict):
    limited = source(ENGLISH, policy=SourcePolicy(allowed_use=(subject,)))
    assert (await rule_on("Dogs travel free of charge.", limited, models=models)).verdict == verdict
