"""The sentence for a figure: what was done, to which rows, and what came of it.

`verify` words a stored calculation again and compares, so a released wording must stay as it is.
That is why it is not in the catalogue of phrases.
"""

from collections import Counter
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce

from factdesk.agents.evidence.tables.cells import Amount, Cells
from factdesk.agents.evidence.tables.formulas import OF_TWO, RANKINGS, Condition, Formula
from factdesk.agents.evidence.tables.working import POINTS, Worked
from factdesk.contracts.documents import Table
from factdesk.contracts.values import Language, one_line, shortened

LONGEST_NAME = 80
MOST_NAMED = 3  # of rows that are level, or left out

_WORDS: dict[str, tuple[str, str]] = {
    "sentence": ("按{table}计算，{}。", "Calculated from {table}, {}."),
    "table": ("表中数据", "the table"),
    "named_table": ("“{}”", "“{}”"),
    "is": ("{}为{}", "{} is {}"),
    "is_about": ("{}约为{}", "{} is about {}"),
    "aside": ("{}（{}）", "{} ({})"),
    "nested": ("［{}］", "[{}]"),
    "in_unit": ("表中单位：{}", "the table's unit: {}"),
    "cell": ("{1}的{0}", "{} where {}"),
    "sum": ("{1}的{0}合计", "the total of {} over {}"),
    "mean": ("{1}的{0}平均值", "the average of {} over {}"),
    "median": ("{1}的{0}中位数", "the median of {} over {}"),
    "count": ("{}的行数", "the number of rows where {}"),
    "count_all": ("行数", "the number of rows"),
    "rows": ("{1}的{0}行", "the {} rows where {}"),
    "all_rows": ("全部{}行", "all {} rows"),
    "some_rows": ("{}行", "{} rows"),
    "own_rows": ("各行", "its rows"),
    "own_rows_where": ("{}各行", "its rows where {}"),
    "values": ("{1}的{0}个取值", "the {} values of {}"),
    "values_where": ("{1}时{0}", "{}, in rows where {}"),
    "lacking": ("另有{}项无数据", "{} more have no figure"),
    "without": ("不含{}", "leaving out {}"),
    "highest": ("在{0}中，{1}的{2}最高，为{3}", "among {0}, {2} is highest for {1}, at {3}"),
    "lowest": ("在{0}中，{1}的{2}最低，为{3}", "among {0}, {2} is lowest for {1}, at {3}"),
    "highest_n": (
        "在{0}中，{1}的{2}从高到低列第{4}位，为{3}",
        "among {0}, {1} ranks {4} from the top by {2}, at {3}",
    ),
    "lowest_n": (
        "在{0}中，{1}的{2}从低到高列第{4}位，为{3}",
        "among {0}, {1} ranks {4} from the bottom by {2}, at {3}",
    ),
    "+": ("{}加{}", "{} plus {}"),
    "times": ("{1}的{0}倍", "{} times {}"),
    "-": ("{}减{}", "{} minus {}"),
    "*": ("{}乘以{}", "{} times {}"),
    "/": ("{}除以{}", "{} divided by {}"),
    "share": ("{}占{}的比例", "{} as a share of {}"),
    "growth": ("{}较{}的变动幅度", "the change from {1} to {0}"),
    "in": ("{}为{}", "{} is {}"),
    "not in": ("{}不为{}", "{} is not {}"),
    "contains": ("{}含“{}”", "{} contains “{}”"),
    "<": ("{}小于{}", "{} is below {}"),
    "<=": ("{}不大于{}", "{} is at most {}"),
    ">": ("{}大于{}", "{} is above {}"),
    ">=": ("{}不小于{}", "{} is at least {}"),
    "empty": ("空", "empty"),
    "more": ("{}等{}项", "{} and others, {} in all"),
    "or": ("或", " or "),
    "and": ("且", " and "),
    "list": ("、", ", "),
    "besides": ("；", "; "),
    "points": ("个百分点", " percentage points"),
}
_ROUNDING = Context(prec=200, rounding=ROUND_HALF_UP)


class Wording:
    def __init__(self, table: Table, cells: Cells, language: Language) -> None:
        self._table, self._cells, self._chinese = table, cells, language == "zh"

    def sentence(self, worked: Worked) -> str:
        result, formula = self.amount(worked.amount), worked.formula
        if self._table.unit and not worked.amount.unit and formula.operation != "count":
            result = self._say("aside", result, self._say("in_unit", self._table.unit))
        if formula.operation in RANKINGS:
            said = self._ranking(worked, result)
        else:
            verb = "is" if _rounded(worked.amount) == worked.amount.value else "is_about"
            said = self._say(verb, self._phrase(formula, worked), result)
        caption = _name(self._table.caption)
        table = self._say("named_table", caption) if caption else self._say("table")
        return self._say("sentence", said, table=table)

    def amount(self, amount: Amount) -> str:
        value = _rounded(amount)
        number = format(abs(value), "f" if self._chinese else ",f")
        unit = self._say("points") if amount.unit == POINTS else amount.unit
        return f"{'−' * (value < 0)}{amount.currency}{number}{unit}"

    def _phrase(self, formula: Formula, worked: Worked | None) -> str:
        """With no `worked`, it is said of each row or group, and so has no counts or amounts."""
        operation = formula.operation
        if operation == "column":
            return _name(formula.column)
        if operation == "+":
            return self._added(formula, worked)
        if operation in OF_TWO:
            parts = worked.operands if worked else (None, None)
            return self._say(operation, *map(self._operand, formula.operands, parts))
        where = self._conditions(formula)
        if operation == "count":
            return self._noted(self._say("count" if where else "count_all", where), worked)
        of = self._operand(formula.operands[0], None)
        is_one_row = bool(where and worked and worked.counted == 1)
        if operation == "cell" or (is_one_row and not self._noted("", worked)):
            return self._say("cell", of, where) if where else of
        rows = self._say("own_rows_where" if where else "own_rows", where)
        return self._noted(self._say(operation, of, self._rows(worked) if worked else rows), worked)

    def _added(self, formula: Formula, worked: Worked | None) -> str:
        """In one run, and what is added several times is named once."""
        counts = Counter(self._operand(*each) for each in _addends(formula, worked))
        named = (self._say("times", n, each) if n > 1 else each for each, n in counts.items())
        return reduce(lambda one, other: self._say("+", one, other), named)

    def _operand(self, formula: Formula, worked: Worked | None) -> str:
        phrase = self._phrase(formula, worked)
        if formula.operation in OF_TWO:
            return self._say("nested", phrase)
        return self._say("aside", phrase, self.amount(worked.amount)) if worked else phrase

    def _ranking(self, worked: Worked, result: str) -> str:
        formula, where = worked.formula, self._conditions(worked.formula)
        among = self._rows(worked)
        if formula.column:
            among = self._say("values", worked.counted, _name(formula.column))
            among = self._say("values_where", among, where) if where else among
        return self._say(
            formula.operation + "_n" * (worked.place > 1),
            self._noted(among, worked),
            self._listed(worked.ranked),
            self._phrase(formula.operands[0], None),
            result,
            worked.place,
        )

    def _rows(self, worked: Worked) -> str:
        where = self._conditions(worked.formula)
        key = "rows" if where else "some_rows" if worked.lacking or worked.totals else "all_rows"
        return self._say(key, worked.counted, where)

    def _noted(self, phrase: str, worked: Worked | None) -> str:
        """With what was left out."""
        notes = []
        if worked and worked.totals:
            labels = tuple(dict.fromkeys(map(self._cells.label, worked.totals)))
            notes.append(self._say("without", self._listed(labels)))
        if worked and worked.lacking:
            notes.append(self._say("lacking", worked.lacking))
        return self._say("aside", phrase, self._say("besides").join(notes)) if notes else phrase

    def _conditions(self, formula: Formula) -> str:
        return self._say("and").join(map(self._condition, formula.where))

    def _condition(self, condition: Condition) -> str:
        values = self._say("or").join(_name(v) or self._say("empty") for v in condition.values)
        return self._say(condition.test, _name(condition.column), values)

    def _listed(self, names: tuple[str, ...]) -> str:
        listed = self._say("list").join(_name(n) or self._say("empty") for n in names[:MOST_NAMED])
        return self._say("more", listed, len(names)) if len(names) > MOST_NAMED else listed

    def _say(self, key: str, *values: object, **named: object) -> str:
        return _WORDS[key][not self._chinese].format(*values, **named)


def _addends(formula: Formula, worked: Worked | None) -> Iterator[tuple[Formula, Worked | None]]:
    if formula.operation != "+":
        yield formula, worked
        return
    for each in zip(formula.operands, worked.operands if worked else (None, None), strict=True):
        yield from _addends(*each)


def _name(text: str) -> str:
    return shortened(one_line(text), LONGEST_NAME)


def _rounded(amount: Amount) -> Decimal:
    """What came of a division has two decimals, or three digits if it is smaller than that."""
    if amount.exact:
        return amount.value
    decimals = 1 if amount.unit in ("%", POINTS) else 2
    place = Decimal(1).scaleb(min(-decimals, amount.value.adjusted() - decimals))
    return amount.value.quantize(place, context=_ROUNDING).normalize(_ROUNDING)
