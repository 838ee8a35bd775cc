from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading.quoting import Wanted, cite, widen
from factdesk.agents.reading.statements import statements_in
from factdesk.agents.roles.searcher.quotes import Quotes
from factdesk.agents.text.terms import terms
from factdesk.contracts.sources import Source, SourceCard

LAW = """# 图书借阅条例

第一条 借期为三十日。但是，期刊的借期为七日。

第二条 有下列情形之一的，应当赔偿：

（一）遗失图书；

（二）污损图书。

前款规定的赔偿，按原价计算。

第三条 读者每次可以借书五册。

借书应当出示借书证。

教师借书不受前款限制。
"""


def source_of(text):
    document = read_document("a.md", text.encode())
    return Source(SourceCard("s", "a.md", "", "2026-01-01", about=document.about), document)


def ranges(source, words, wanted=None):
    document = source.document
    found = next(s for _, s in statements_in(document.text, document.blocks) if words in s.text)
    return widen(document, found, wanted or Wanted(300))


def quote(text, words, wanted=None):
    source = source_of(text)
    quoted, citations = cite(source, ranges(source, words, wanted))
    assert all(source.document.text[c.start : c.end] == c.quote for c in citations)
    return quoted


def test_a_rule_keeps_its_exception():
    assert quote(LAW, "三十日") == "第一条 借期为三十日。但是，期刊的借期为七日。"
    assert quote(LAW, "借书证") == "借书应当出示借书证。教师借书不受前款限制。"


def test_an_exception_keeps_its_rule():
    assert quote(LAW, "期刊") == "第一条 借期为三十日。但是，期刊的借期为七日。"


def test_a_lead_in_and_its_items_go_together():
    whole = "第二条 有下列情形之一的，应当赔偿：（一）遗失图书；（二）污损图书。"
    assert quote(LAW, "下列情形") == quote(LAW, "污损") == whole


def test_an_item_of_a_list_too_long_to_quote_keeps_its_lead_in():
    assert quote(LAW, "污损", Wanted(10)) == "第二条 有下列情形之一的，应当赔偿：……（二）污损图书。"


def test_a_list_that_is_cut_short_says_so():
    assert quote(LAW, "下列情形", Wanted(12)).endswith("（一）遗失图书；……")


def test_the_earlier_clause_is_shown():
    assert quote(LAW, "原价").startswith("第二条 有下列情形之一的，应当赔偿：（一）遗失图书；")


def test_a_pronoun_is_explained_by_the_title_or_by_the_sentence_before():
    text = (
        "# Ada Quill\n\nAda Quill was a printer in Leeds. She died in 1901. "
        "Her rival was Tom Ink. The firm passed to Jo Type. He sold it in 1910."
    )
    assert quote(text, "1901") == "Ada Quill … She died in 1901."
    assert quote(text, "1910") == "The firm passed to Jo Type. He sold it in 1910."


def test_the_title_is_not_put_for_a_pronoun_that_means_something_else():
    text = (
        "# Leeds\n\nLeeds has two clubs. Its older club, Leeds Rovers, is small. They won in 1946."
    )
    assert quote(text, "1946") == "Its older club, Leeds Rovers, is small. They won in 1946."


def test_a_sentence_with_no_subject_gets_the_title_that_was_asked_about():
    text = "# 青石桥\n\n青石桥是一座石拱桥。全长四十米。"
    assert quote(text, "全长", Wanted(300, terms=frozenset(terms("青石桥多长")))) == (
        "青石桥……全长四十米。"
    )


def test_one_target_of_a_long_sentence_is_quoted_with_its_lead_in():
    targets = "；".join(f"第{n}项指标比上年增长{n}%左右" for n in range(1, 9))
    assert (
        quote(f"今年的目标是：{targets}。", "增长5%")
        == "今年的目标是：……第5项指标比上年增长5%左右；"
    )


def test_words_are_not_quoted_twice():
    source, quotes = source_of(LAW), Quotes("q1", 300)
    for words in ("遗失", "原价", "污损"):
        quotes.add(source, ranges(source, words), 0.5)
    (only,) = quotes.candidates()
    assert only.text.count("遗失图书") == only.text.count("原价") == 1
