import pytest

from factdesk.agents.roles.searcher.lists import is_anothers


@pytest.mark.parametrize(
    "question", ["哪些情况下用人单位可以解除劳动合同？", "用人单位在哪些情形下可以解除劳动合同？"]
)
@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("用人单位有下列情形之一的，劳动者可以解除劳动合同：", True),
        ("劳动者有下列情形之一的，用人单位可以解除劳动合同：", False),
        ("用人单位与劳动者协商一致，可以解除劳动合同。", False),
        ("用人单位不得解除劳动合同，劳动者可以要求赔偿。", False),
    ],
)
def test_a_list_of_one_partys_rights_leaves_out_the_others(question, rule, expected):
    assert is_anothers(question, rule) == expected
