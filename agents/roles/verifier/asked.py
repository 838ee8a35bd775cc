"""What a question asks for, so far as that decides whether two answers can both be right."""

import re
from functools import cached_property
from typing import Literal

from factdesk.agents.reading.overlap import term_set
from factdesk.agents.text import jieba
from factdesk.agents.text.answer_types import ASKING_ZH, is_open, kind_asked
from factdesk.agents.text.currencies import is_money
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import Quantity, date_parts, quantities
from factdesk.agents.text.quantity_agreement import agree, comparable
from factdesk.agents.text.terms import terms
from factdesk.agents.text.units import base_unit
from factdesk.contracts.language import language_of
from factdesk.contracts.task import Way

# An open question has many right answers, so two sources may give different ones.
Kind = Literal["date", "figure", "person", "place", "thing", "yes_no", "open"]

FOCUS_DECAY = 0.6  # what a term counts for, against the next one nearer the question word

_YES_NO = re.compile(
    r"是否|能否|可否|有没有|有无|能不能|要不要|可不可以|是不是|吗\W*$"
    r"|^(?:is|are|was|were|does|do|did|can|could|may|must|should|shall|will|has|have)\b"
)
_PERSON = re.compile(r"\bwhom?\b(?!.*\b(?:what|which|where)\b)|谁")
_COMPARISON = re.compile(
    r"\b(?:compared?|versus|vs|differences?|in common|both)\b|\b(?:which|who)\b.*, .* or "
    r"|比较|对比|相比|区别|变化|分别|各自?[是有为]"
)
_SEVERAL = re.compile(
    r"哪些|哪几|\b(?:what|which) are\b|\b(?:which|what) (?:\w+ )?\w+s (?:are|were)\b"
)
_DEFINITION = re.compile(
    r"(?i:what|who) (?:is|was) (?:the |an? )?(?:[\"“][^\"”]+[\"”]|[A-Z]\S*(?: [A-Z\d]\S*)*)\??"
    r"|什么是.+"
)
_ONLY_ONE = re.compile(
    r"\b(?:first|last|only|most|best|original(?:ly)?|(?!(?:w|inter|for|prot|cont)est\b)\w+est)\b"
    r"|最|首[个位次任]|第一|唯一"
)
_THE_PAST = re.compile(
    r"修[订改正]前|旧[法版规]|原[法规]|新旧|变化|\b(?:changed?|previous|earlier|older|former)\b"
)
_TIME = ("second", "month", "working day")
_ASKS_MONEY = re.compile(
    r"多少钱|多少[万亿]?元|金额|票价|费用|how much .*(?:cost|pay|paid|spen[dt])"
)
_UNITS_ASKED = {
    re.compile(r"百分之|比[例重率]|占比|增速|增长率|what percent"): ("%",),
    re.compile(r"多久|多长时间|期限|时限|(?:多少|几)个?(?:天|工作日|小时)|time limit"): _TIME,
    re.compile(r"多[高深宽远]\W*$|多少(?:米|公里)|how (?:tall|deep|wide|far)\b"): ("m",),
}
_PLACE = re.compile(r"哪[里裡儿]|何[处地]|(?:什么|哪一?[个座])(?:地方|城市|国家|省|地区)")
# A question word, with the measure word and the noun that an answer takes the place of too.
_SLOT = re.compile(
    rf"什么时[候间]|几月几[日号]|多长时间|哪一?[年天]|哪一?[个位家座支所部款种本条名届场]|{ASKING_ZH}"
)


class Asked:
    def __init__(self, question: str, way: Way = "fact") -> None:
        self.text = question
        self.way = way
        self.language = language_of(question)
        self.terms = term_set(question)
        self.figures = quantities(question)
        self._folded = fold(question)
        self.years = {
            date_parts(f)[0] for f in self.figures if f.unit == "date" and f.step == 1
        } - {0}
        self.is_question = bool(_SLOT.search(self._folded)) or self.language == "en"
        self.kind = self._kind() if way == "fact" else "open"
        self.has_one_answer = self.kind not in ("open", "yes_no")
        # "The first" and "the most" have one answer, whatever year each source speaks of.
        self.only_one = bool(_ONLY_ONE.search(self._folded))

    def _kind(self) -> Kind:
        if wanted := kind_asked(self.text):
            return "date" if wanted == "date" else "figure"
        if _COMPARISON.search(self._folded) or _SEVERAL.search(self._folded):
            return "open"
        if _DEFINITION.fullmatch(self.text.strip()):
            return "open"
        if _YES_NO.search(self._folded):
            return "yes_no"
        if _PERSON.search(self._folded):
            return "person"
        if not self.is_question and self._folded.rstrip("?").endswith(("时间", "日期")):
            return "date"
        if _PLACE.search(self._folded):
            return "place"
        # 2022年金穗文学奖得主 asks as much as it would with a question word.
        return "open" if is_open(self.text + "是什么" * (not self.is_question)) else "thing"

    def is_about(self, date: str) -> bool:
        """Whether it asks for the older text of that date, or for what has changed."""
        return bool(date and date[:4] in self._folded) or bool(_THE_PAST.search(self._folded))

    def could_be(self, figure: Quantity) -> bool:
        """Whether a figure is of the kind asked for, and is not just the question's own."""
        if any(comparable(figure, own) and agree(figure, own) for own in self.figures):
            return False
        measure = base_unit(figure.unit)[0]
        if self.kind == "date":  # 什么时候 is also answered by "within ten days"
            return figure.unit == "date" or (self.language == "zh" and measure in _TIME)
        if figure.unit == "ordinal":
            return "第几" in self._folded
        if figure.unit == "date":
            return self.kind != "figure"
        hints = [units for asks, units in _UNITS_ASKED.items() if asks.search(self._folded)]
        money = bool(_ASKS_MONEY.search(self._folded))
        if hints or money:
            return any(measure in units for units in hints) or (money and is_money(figure.unit))
        return True

    @cached_property
    def around_slot(self) -> tuple[str, str]:
        """A Chinese question before and after the words that its answer would replace."""
        text = self._folded.rstrip("?。 呢呀")
        slot = _SLOT.search(text)
        if not slot:
            return f"{text.removesuffix('是')}是", ""
        after = text[slot.end() :]
        for word, tag in jieba.tag(after)[:1] if slot[0] not in "谁誰" else ():
            counted = self.kind == "figure" and (len(after) <= 4 or tag in ("m", "q"))
            if counted or (tag.startswith("n") and self.kind != "figure" and slot[0][0] in "哪什"):
                after = "" if counted and len(after) <= 4 else after[len(word) :]
        return text[: slot.start()], after

    @cached_property
    def focus(self) -> dict[str, float]:
        """In 青川大桥总投资多少, what is asked about is 总投资, more than 青川大桥."""
        word = re.search(ASKING_ZH, self._folded)
        if not word:
            return dict.fromkeys(self.terms, 1.0)
        before, after = terms(self._folded[: word.start()]), terms(self._folded[word.end() :])
        near = [*enumerate(reversed(before)), *enumerate(after)]
        return {term: FOCUS_DECAY**far for far, term in sorted(near, reverse=True)}

    def focus_in(self, clause: str) -> float:
        return sum(self.focus.get(term, 0) for term in sorted(term_set(clause)))
