import pytest

from factdesk.agents.roles.fact_checker.paragraphs import InPlace, in_place
from factdesk.contracts.claims import Claim
from factdesk.contracts.context import Context
from factdesk.contracts.draft import Draft, Layout, Section, Sentence

CONTEXTS = {
    "zj": Context(subject="浙江省"),
    "gd": Context(subject="广东省"),
    "chair": Context(speaker="Ann Example AM"),
    "witness": Context(speaker="Dr Bea Sample"),
}
CLAIMS = {k: Claim(k, (), "…", (), "unverified", 1, context=c) for k, c in CONTEXTS.items()}


def last_of(*said, heading="", author=""):
    """Each is a sentence, and the ids of the claims that it cites."""
    run = [
        Sentence(f"s{at}", "claim", text, tuple(cited.split()), author=author)
        for at, (text, cited) in enumerate(said)
    ]
    block = Layout("paragraph", tuple(each.id for each in run), title=heading)
    draft = Draft("T", "zh", (Section("s", "S", tuple(run), (block,), model="stand-in"),))
    return in_place(draft, CLAIMS).get(run[-1].id, InPlace())


@pytest.mark.parametrize(
    ("before", "sentence", "taken_for"),
    [
        (("浙江经济增长5.5%。", "zj"), ("出口增长8.4%。", "gd"), "浙江省"),
        (("浙江经济增长5.5%。", "zj"), ("出口增长9%。", "zj"), ""),
        (("浙江经济增长5.5%。", "zj"), ("广东出口增长8.4%。", "gd"), ""),
        (("浙江经济增长5.5%。", "zj"), ("两省出口都在增长。", "zj gd"), ""),
        (("浙江增速高于广东。", "zj gd"), ("后者出口增长8.4%。", "gd"), ""),
        (
            ("Example asked about fees.", "chair"),
            ("She opposed them.", "witness"),
            "Ann Example AM",
        ),
        (("Sample spoke of fees.", "witness"), ("She opposed them.", "witness"), ""),
        (("Example asked about fees.", "chair"), ("Sample opposed them.", "witness"), ""),
    ],
)
def test_a_sentence_that_names_nobody_is_about_the_last_one_named(before, sentence, taken_for):
    assert last_of(before, sentence).taken_for == taken_for


def test_one_who_is_spoken_to_does_not_become_the_speaker():
    said = ("Sample spoke of fees.", "She told Example of them.", "She opposed them.")
    assert last_of(*((text, "witness") for text in said)).taken_for == ""


def test_a_heading_names_the_subject_of_what_stands_under_it():
    assert last_of(("出口增长8.4%。", "gd"), heading="浙江的外贸") == InPlace(
        "", "浙江省", "广东省"
    )


def test_only_a_sentence_that_points_back_is_read_with_the_one_before():
    first = ("浙江出口增长9%。", "zj")
    assert last_of(first, ("其中，机电产品增长最快。", "zj")).after == first[0]
    assert last_of(first, ("投资保持增长。", "zj")).after == ""


def test_a_persons_sentence_is_left_to_them():
    assert last_of(("浙江经济增长。", "zj"), ("其出口增长。", "gd"), author="editor") == InPlace()
