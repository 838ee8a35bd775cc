import random

from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading.changes import changes_between

OLD_CONTRACT = """# Supply Agreement

## 1. Delivery

1.1 The Vendor shall deliver the goods to the Buyer's warehouse within thirty (30) days.

1.2 The Vendor may deliver in instalments.

1.3 The Vendor packs the goods for carriage by road, and the Buyer unloads them at its own risk.

## 2. Payment

2.1 The Buyer shall pay each invoice within 45 days, subject to Section 3.1.

2.2 Late payment bears interest at 4% a year.

2.3 The Vendor keeps title to the goods until they are paid for.

## 3. Ending the agreement

3.1 Either party may end this agreement if the other:

(a) becomes insolvent;

(b) fails to mend a material breach after written notice.

3.2 The Vendor gives the Buyer a free replacement for samples lost in the post.

3.3 Notices to the Vendor go to its registered office.
"""
NEW_CONTRACT = """# Supply Agreement

## 1. Delivery

1.1 The Supplier shall deliver the goods to the Buyer’s warehouse within thirty (30) days.

1.2 The Supplier may not deliver in instalments.

1.3 The Supplier packs the goods for carriage by road. The Buyer unloads them at its own risk.

1.4 The Supplier keeps title to the goods until they are paid for.

## 2. Payment

2.1 The Buyer shall pay each invoice within forty-five days, subject to Section 4.1.

2.2 Late payment bears interest at 8% a year.

## 3. Personal data

3.1 Security. Each party shall encrypt personal data and report a leak within 72 hours.

3.2 Personal data is erased when it is no longer needed.

## 4. Ending the agreement

4.1 Either party may end this agreement if the other:

(a) becomes insolvent;

(b) comes under the control of a competitor;

(c) fails to mend a material breach after written notice.

4.2 Notices to the Supplier go to its registered office.
"""


def changes(old, new, name="text.md"):
    return changes_between(read_document(name, old.encode()), read_document(name, new.encode()))


def said(spans):
    return " ".join(span.quote for span in spans)


def law(*articles):
    numerals = "一二三四五六七八九"
    return "# 青岚市供水条例\n\n" + "\n\n".join(
        f"第{numeral}条 {article}" for numeral, article in zip(numerals, articles, strict=False)
    )


def test_a_contract_gives_each_real_change_once_and_nothing_else():
    found = changes(OLD_CONTRACT, NEW_CONTRACT)
    assert {(c.kind, said(c.new or c.old)) for c in found if c.places == 1} == {
        ("changed", "1.2 The Supplier may not deliver in instalments."),
        ("changed", "2.2 Late payment bears interest at 8% a year."),
        (
            "added",
            "3.1 Security. Each party shall encrypt personal data and report a leak within 72 hours.",  # noqa: E501
        ),
        ("added", "3.2 Personal data is erased when it is no longer needed."),
        (
            "added",
            "4.1 Either party may end this agreement if the other: "
            "(b) comes under the control of a competitor;",
        ),
        (
            "dropped",
            "3.2 The Vendor gives the Buyer a free replacement for samples lost in the post.",
        ),
    }


def test_a_term_replaced_throughout_is_one_change():
    (term,) = [change for change in changes(OLD_CONTRACT, NEW_CONTRACT) if change.places > 1]
    assert "Vendor" in said(term.old)
    assert "Supplier" in said(term.new)


def test_a_figure_a_negation_and_a_new_part_come_first():
    found = changes(OLD_CONTRACT, NEW_CONTRACT)
    assert {said(change.new)[:3] for change in found[:3]} == {"1.2", "2.2", "3.1"}
    assert [change.weight for change in found] == sorted((c.weight for c in found), reverse=True)
    assert next(c.heading for c in found if "encrypt" in said(c.new)) == "3. Personal data"


def test_spans_are_those_of_their_own_edition():
    old, new = (read_document("a.md", text.encode()) for text in (OLD_CONTRACT, NEW_CONTRACT))
    found = changes_between(old, new)
    assert found
    for change in found:
        assert all(old.text[span.start : span.end] == span.quote for span in change.old)
        assert all(new.text[span.start : span.end] == span.quote for span in change.new)


def test_renumbering_and_its_cross_references_are_no_change():
    rules = ["供水企业应当保证水压。", "违反本条例第{}条规定的，处五万元以下罚款。"]
    found = changes(
        law(rules[0], rules[1].format("一")),
        law("市政府建立水质公告制度。", rules[0], rules[1].format("二")),
    )
    assert [(c.kind, said(c.new)) for c in found] == [("added", "第一条 市政府建立水质公告制度。")]


def test_a_reference_that_points_to_another_article_is_a_change():
    rules = ["供水企业应当保证水压。", "用户应当按时缴费。", "违反本条例第{}条规定的，处以罚款。"]
    (change,) = changes(*(law(*rules[:2], rules[2].format(cited)) for cited in "一二"))
    assert "第二条规定" in said(change.new)


def test_figures_that_changed_places_are_two_changes():
    text = "# Leave\n\n## Staff\n\nNotice is {} days.\n\n## Managers\n\nNotice is {} days.\n"
    found = changes(text.format(30, 60), text.format(60, 30))
    assert {(c.heading, said(c.old), said(c.new)) for c in found} == {
        ("Staff", "Notice is 30 days.", "Notice is 60 days."),
        ("Managers", "Notice is 60 days.", "Notice is 30 days."),
    }


def test_a_figure_replaced_in_three_places_is_three_changes():
    rules = ["停水应当提前{0}通知用户。", "水表故障应当在{0}内修复。", "投诉应当在{0}内答复。"]
    found = changes(*(law(*(rule.format(days) for rule in rules)) for days in ("十日", "五日")))
    assert [change.places for change in found] == [1, 1, 1]


def test_table_rows_are_matched_by_their_labels():
    old = "Route,Fare,Minutes\nGull Island,4.50,25\nNorth Quay,2.00,10\nSeal Rock,6.00,40\n"
    new = "Route,Fare,Minutes\nNorth Quay,2.00,10\nGull Island,5.00,25\nOtter Bay,6.00,40\n"
    found = changes(old, new, "fares.csv")
    assert sorted((c.kind, said(c.new or c.old).split(";")[0][-8:]) for c in found) == [
        ("added", "tter Bay"),
        ("changed", "l Island"),
        ("dropped", "eal Rock"),
    ]


def test_shuffled_and_edited_rules_give_exactly_the_edits():
    nouns = "pump valve meter tank pipe drain filter boiler sensor gate hose well".split()  # noqa: SIM905
    verbs = ["inspect", "clean", "replace", "test"]
    for seed in range(15):
        chance = random.Random(seed)
        rules = {
            (verb, noun): chance.randrange(2, 90)
            for verb in verbs
            for noun in chance.sample(nouns, 6)
        }
        edited = chance.sample(sorted(rules), 3)
        revised = [(key, days + 100 * (key in edited)) for key, days in rules.items()]
        chance.shuffle(revised)
        old, new = (
            "\n\n".join(
                f"Article {at}. The owner shall {verb} the {noun} every {days} days."
                for at, ((verb, noun), days) in enumerate(edition, 1)
            )
            for edition in (rules.items(), revised)
        )
        found = changes(old, new)
        assert len(found) == 3, seed
        for verb, noun in edited:
            words = f"{verb} the {noun} "
            assert any(words in said(c.old) and words in said(c.new) for c in found), seed


def test_the_same_text_has_no_changes():
    assert changes(OLD_CONTRACT, OLD_CONTRACT) == []
