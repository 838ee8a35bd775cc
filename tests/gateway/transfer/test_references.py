import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.gateway.exports.bibliography import bibtex_of, gbt7714_of
from tests.agents.runtime.scripted import finished, planned
from tests.gateway.transfer.reports import card, report, says
from tests.gateway.transfer.support import factdesk, problem

LAW = card(
    "办法.md",
    {
        "title": "《乌有市公共自行车管理办法》",
        "issuer": "乌有市人民政府",
        "number": "乌政发〔2024〕7号",
        "date": "2024-05-01",
        "official": True,
    },
)
PAGE = card(
    "page",
    {"title": "A quieter crossing", "issuer": "The Neverport Gazette", "date": "2024-06-02"},
    kind="page",
    url="https://gazette.example/a b?x={1}",
)
AUTHORS = ("Alpha Beta Example", "Sample, Gamma-Delta", "Epsilon van Test", "Zeta Fourth")
PAPER = card(
    "paper",
    {"title": "Tides & timetables", "authors": AUTHORS},
    kind="paper",
    year=2021,
    venue="Journal of Ferries",
    doi="10.5555/tide_1",
    url="https://doi.org/10.5555/tide_1",
)
TALK = card(
    "talk",
    {"title": "渡轮调度", "authors": ("某甲", "某乙", "某丙", "某丁")},
    kind="paper",
    year=2020,
    venue="乌有交通会议论文集",
    doi="10.5555/2",
)
PREPRINT = card(
    "preprint",
    {"title": "Wakes", "authors": ("Example AB", "The Wake Consortium")},
    kind="paper",
    year=2023,
    venue="arXiv",
    arxiv_id="2301.00000",
    url="https://papers.example/2301.00000",
    retracted=True,
)


def written(style, *cards):
    return style(report(*(says(f"Claim {c.id}.", c) for c in cards)), reversed(cards))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (LAW, "乌有市人民政府. 乌有市公共自行车管理办法: 乌政发〔2024〕7号[A]. 2024-05-01."),
        (card("notes.md"), "notes.md[Z]."),
        (
            PAGE,
            "The Neverport Gazette. A quieter crossing[EB/OL]. (2024-06-02)[2025-03-01]. "
            "https://gazette.example/a%20b?x=%7B1%7D.",
        ),
        (
            PAPER,
            "EXAMPLE A B, SAMPLE G D, VAN TEST E, et al. Tides & timetables[J/OL]. "
            "Journal of Ferries, 2021[2025-03-01]. https://doi.org/10.5555/tide_1.",
        ),
        (TALK, "某甲, 某乙, 某丙, 等. 渡轮调度[C]//乌有交通会议论文集. 2020. DOI:10.5555/2."),
        (
            PREPRINT,
            "EXAMPLE A B, The Wake Consortium. Wakes[EB/OL]. (2023)[2025-03-01]. "
            "https://papers.example/2301.00000. Retracted.",
        ),
    ],
)
def test_gbt7714(source, expected):
    assert written(gbt7714_of, source) == f"[1] {expected}\n"


def test_bibtex_of_a_paper():
    assert written(bibtex_of, PAPER).splitlines() == [
        "@article{example2021tides,",
        "  author = {Example, Alpha Beta and Sample, Gamma-Delta and van Test, Epsilon"
        " and Fourth, Zeta},",
        r"  title = {{Tides \& timetables}},",
        "  journal = {Journal of Ferries},",
        "  year = {2021},",
        "  doi = {10.5555/tide_1},",
        "  url = {https://doi.org/10.5555/tide_1},",
        "  urldate = {2025-03-01},",
        "}",
    ]


def test_entries_follow_the_report_and_never_share_a_key():
    twins = [card(f"{n}.md", {"title": "Annual report", "issuer": "Port and Dock"}) for n in "ab"]
    text = written(bibtex_of, TALK, *twins, LAW)
    assert re.findall(r"@(\w+)\{([\w-]+),", text) == [
        ("inproceedings", f"ref2020{TALK.digest[:6]}"),
        ("misc", "portanddockannual"),
        ("misc", "portanddockannual-2"),
        ("misc", f"ref2024{LAW.digest[:6]}"),
    ]
    assert "author = {{Port and Dock}}" in text


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text('\\{}$&#%_~^@",\n a.中', min_size=1, max_size=12))
def test_tex_specials_stay_text(text):
    about = {"title": text, "authors": (text, f"{text} {text}"), "date": text}
    source = card("x", about, kind="paper", venue=text, doi=text, url=f"https://x.example/{text}")
    first, *fields, last = written(bibtex_of, source).splitlines()
    assert re.fullmatch(r"@\w+\{\w+,", first) and last == "}"
    for field in fields:
        name, value = re.fullmatch(r"  (\w+) = \{(.*)\},", field).groups()
        if name in ("url", "doi"):
            assert not set(value) & set("\\{} ")
            continue
        plain = re.sub(r"\\text[a-z]+\{\}|\\[#$%&_]", "", value)
        assert not set(re.sub(r"\{([^{}]*)\}", r"\1", plain)) & set("\\{}$&#%_~^")
    assert written(gbt7714_of, source).count("\n") == 1


async def test_the_route_and_the_command(desk, office):
    local = await finished(desk)
    listed = await factdesk(desk, "references", local.id, "--style", "gbt7714")
    assert listed == "[1] bridge.md[Z].\n[2] tunnel.md[Z].\n"
    client = await office.owner()
    record, unrun = await finished(desk), await planned(desk)
    reply = await client.get(f"/records/{record.id}/references")
    assert reply.text.count("@misc{") == 2 and ".bib" in reply.headers["content-disposition"]
    assert (await client.get(f"/records/{record.id}/references?style=gbt7714")).text == listed
    assert problem(await client.get(f"/records/{record.id}/references?style=x"))[0] == 400
    assert problem(await client.get(f"/records/{unrun.id}/references")) == (409, "no_report")
    assert problem(await client.get(f"/records/{local.id}/references")) == (404, "not_found")
