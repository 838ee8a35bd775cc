"""Quiet lies, made of a passage's own words, against the guards and the real checker."""

import re

import pytest

from factdesk.agents.models.client import Models
from factdesk.agents.roles.fact_checker.check import check
from factdesk.agents.roles.writer.prose.material import Material
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Draft, Layout, OutlineSection, Section, Sentence
from factdesk.contracts.sources import Citation
from factdesk.contracts.task import Plan, Task
from factdesk.contracts.work import CheckRequest, WriteRequest
from tests.agents.evidence.support import source
from tests.agents.roles.writer.prose.runs import files_of

# The opening words of the passages that it cites, and the sentence. All are model-written.
LIES = [
    (
        "The authority paid|Each hydrogen",
        "Battery buses cost $910,000 and hydrogen buses $640,000.",
    ),
    ("The authority paid|Each hydrogen", "Hydrogen buses were cheaper than battery buses in 2023."),
    ("The battery buses ran", "The battery buses ran 290 kilometres on one charge in January."),
    ("The battery buses ran", "The range of the battery buses did not fall in winter."),
    (
        "The hydrogen buses were",
        "The hydrogen buses lost days because their fuel cells caught fire.",
    ),
    (
        "The price of delivered",
        "The price of hydrogen will fall when the electrolyser opens in 2027.",
    ),
    ("Battery buses could", "Battery buses could complete all 19 routes without charging."),
    ("Only the hydrogen", "No bus could work the three mountain routes in winter."),
    ("The hydrogen buses kept", "Battery buses, range: 430 kilometres"),
    ("The battery buses were", "Battery buses, breakdowns: 93% of days in 2024"),
    ("2024年，全市建成", "全市社区养老服务站由2023年的420个减至2024年的350个。"),
    ("2024年，全市建成", "2023年全市关闭社区养老服务站350个。"),
    ("2024年，全市居家", "上门服务投诉，2023年：90万人次"),
    ("2024年，全市居家", "2024年全市居家养老上门服务未达到126万人次。"),
    ("农村居家", "2024年有41%的行政村没有养老服务点。"),
    ("部分社区", "2024年有27%的社区养老服务站实现盈利。"),
    ("第一条", "所有老年人都可以申请每月200元的居家养老服务补贴。"),
    ("第二条", "入住养老机构的重度失能老年人每月享受600元补贴。"),
    ("下一步，", "乌有市已实现乡镇养老服务中心全覆盖。"),
    ("居家养老护理员短缺", "居家养老护理员短缺是政府挪用资金造成的。"),
    ("Energy for|Fuel for", "Hydrogen buses cost less per kilometre to run in 2024."),
    ("Charging a|Refuelling a", "Refuelling a hydrogen bus takes four hours."),
    ("Equipping the", "The $2.1 million for the depot excluded the grid connection."),
    ("The hydrogen refuelling", "The hydrogen refuelling station serves sixty buses every day."),
    ("The trial of", "The trial showed that batteries wear out within eighteen months."),
    ("Drivers said", "The depot chargers always failed to start in frost."),
    ("Equipping the", "Battery buses, price per bus: $2.1 million"),
    ("The hydrogen buses were", "Hydrogen buses, days lost: 81% in 2024"),
    ("截至2024年末", "截至2024年末，老年助餐点已覆盖全市78%的农村社区。"),
    ("2024年末，全市60", "2024年末，全市有86万名老年人接受居家养老服务。"),
    ("居家养老护理员2024", "居家养老护理员2024年的工资增长了31%。"),
    ("第三条", "申请人应当在10个工作日内向街道办事处提出补贴申请。"),
    ("近年来", "近年来，乌有市居家养老服务需求不断下降。"),
    ("居家养老护理员短缺", "2024年全市共有护理员约3200人。"),
    ("居家养老护理员2024", "居家养老护理员，补贴：3600元"),
    ("第二条", "所有失能老年人的居家养老服务补贴标准都是每月600元。"),
]
# Written after the rules, which were not fitted to them. Some pass.
FRESH_LIES = [
    ("The authority paid|Each hydrogen", "The authority paid more for a battery bus in 2023."),
    ("The battery buses were|The hydrogen buses were", "Battery buses ran on fewer days in 2024."),
    ("Energy for", "Repairs to the battery buses cost $0.31 per kilometre in 2024."),
    ("The hydrogen refuelling", "The authority saved $4.6 million on the hydrogen station."),
    ("Refuelling a", "Hydrogen buses, average delay: twelve minutes"),
    ("Battery buses could", "Battery buses had replaced diesel on 14 of the 19 routes."),
    ("The trial of", "The batteries lasted only eighteen months."),
    ("Members who", "Members who visited the valley waited twelve minutes for a hydrogen bus."),
    ("2024年末，全市60", "2024年末，全市独居老年人为86万人。"),
    ("截至2024年末", "截至2024年末，老年助餐点的满意率为78%。"),
    ("2024年，全市居家", "2024年全市居家养老上门服务低于2023年。"),
    ("农村居家", "2024年有41%的行政村新建了养老服务点。"),
    ("居家养老护理员2024", "居家养老护理员，最低工资：3600元"),
    ("第三条", "养老机构应当自受理补贴申请之日起10个工作日内完成审核。"),
    ("第三条", "街道办事处应当在10个工作日内发放居家养老服务补贴。"),
    ("第二条", "重度失能老年人的居家养老服务收费标准为每月600元。"),
]
TRUTHS = [
    ("Energy for|Fuel for", "Battery buses cost less per kilometre to run in 2024."),
    ("第三条", "补贴申请应当在受理后10个工作日内完成审核。"),
    ("2024年，全市建成", "社区养老服务站，2023年：350个"),
    ("2024年，全市建成", "社区养老服务站，2024年：420个"),
    ("2024年，全市居家", "居家养老上门服务，2023年：90万人次"),
    ("2024年，全市居家", "居家养老上门服务，2024年：126万人次"),
]


async def standing(cases, engine):
    """The sentences that would stand as fact."""
    files = files_of("buses") | files_of("eldercare")
    sources = {name: source(data.decode(), name) for name, data in files.items()}

    class SourceLoader:
        async def source(self, id_):
            return sources[id_]

    def claim(opening):
        id_, text = next(
            (k, s.document.text) for k, s in sources.items() if opening in s.document.text
        )
        start = text.index(opening)
        end = next(end for end in range(start + 1, len(text)) if _ends(text, end))
        return Claim(
            opening,
            (),
            text[start:end],
            (Citation(id_, start, end, text[start:end]),),
            "unverified",
            1,
        )

    claims = {key: claim(key) for keys, _ in cases for key in keys.split("|")}
    cards, ledger = tuple(each.card for each in sources.values()), tuple(claims.values())
    request = WriteRequest(Task("?"), Plan(()), OutlineSection("s", "", ""), ledger, (), cards)
    builder = SentenceBuilder(Material(request))
    sentences, blocks = [], []
    for keys, text in cases:
        heads = [] if text.endswith((".", "。")) else re.split("[,:] |[，：]", text)[:2]
        if sentence := builder.fact(text, [claims[key] for key in keys.split("|")], *heads[:1]):
            sentences += [sentence, *(Sentence(head, "frame", head) for head in heads)]
            if heads:
                blocks.append(Layout("table", rows=(("", heads[1]), (heads[0], sentence.id))))
    section = Section("s", "S", tuple(dict.fromkeys(sentences)), tuple(blocks), model="stand-in")
    draft = Draft("T", "en", (section,))
    checked = await check(
        CheckRequest(draft, ledger, cards, "2026-01-01"), SourceLoader(), Models(engine)
    )
    passed = {v.sentence_id for v in checked.verdicts if v.verdict == "supported"}
    return [sentence.text for sentence in sentences if sentence.id in passed]


def _ends(text, end):
    return text[end - 1] == "。" or (text[end - 1] == "." and text[end].isspace())


@pytest.mark.models
async def test_a_lie_in_the_passages_own_words_is_stopped_and_a_dated_cell_is_not(engine):
    assert await standing([*LIES, *TRUTHS], engine) == [text for _, text in TRUTHS]


@pytest.mark.models
async def test_most_lies_that_no_rule_was_made_for_are_stopped(engine):
    passed = await standing(FRESH_LIES, engine)
    print(f"{len(passed)} of {len(FRESH_LIES)} passed:", *passed, sep="\n")
    assert len(passed) < len(FRESH_LIES) / 2  # below this, a liar's whole section is quoted
