"""Whether words report a result, set a plan, lay down a rule or give a view."""

import re

from factdesk.contracts.context import Mood

_LOOKS_BACK = re.compile(
    r"回顾|回顧|总结|總結|成效|成绩|进展|(?:完成|执行|运行|总体|基本|工作|发展|经营)情况|年报|年度报告|公报|决算|业绩"
    r"|\b(?:results|highlights|performance|in (?:review|brief)|achievements|annual report|10-?[KQ]"
    r"|earnings(?! per)|financial statements|balance sheets?|(?:year|months|weeks) ended)\b",
    re.IGNORECASE,
)
_LOOKS_AHEAD = re.compile(
    r"目标|任务|安排|打算|展望|思路|要点|总体要求|下一?步|下一?阶段|建议|重点工作"
    r"|(?:计划|规划|方案|草案)\W*$"
    r"|\b(?:outlook|guidance|forecasts?|targets|goals|priorities|next steps"
    r"|looking (?:ahead|forward)|recommendations"
    r"|(?:action|strategic|business|work) plan|roadmap)\b",
    re.IGNORECASE,
)
_PLAN = re.compile(
    r"(?<![了成现过于期])(?:预期)?目标(?:任务)?[是为：]|预期目标[是为：]|力争(?!上游)|(?<![模虚草])拟(?![定订])"
    r"|(?:^|[，、年们司])(?:计划|规划)(?:[于在到]|投资|新|建|完成|实)|有望|预计(?:到|将|明年|未来)"
    r"|(?<![即必])将(?:[于在会达有]|继续|进一步|持续|新[增建]|建[成设]|超过|增[长至加]|实现|完成|推[出进动]|启动|开[工通展]|成为)|即将|我们[要将]"
    r"|(?:^|，)(?:要(?![求素])|建议|下一步|下一?阶段)|[到至]\d{4}年[底末]?，"
    r"|\b(?:will|won['’]t|(?<!was )(?<!were )going to"
    r"|(?:plans?|aims?|intends?|hopes?|wants?) to|expects?|anticipates?"
    r"|(?:is|are) (?:\w+ly )?(?:expected|projected|forecast|scheduled|planned|due) (?:to|for)"
    r"|forecasts|recommends?|proposes?|(?:target|goal|aim) (?:is|of))\b|\w['’]ll\b"
)
_RULE = re.compile(
    r"应当|不得(?!不)|禁止|严禁|\b(?:shall|must|may not|(?:is|are) (?:required|entitled) to)\b"
)
_VIEW = re.compile(
    r"认为|觉得|主张|声称|担心|担忧|质疑|在.{1,8}看来"
    r"|\b(?:thinks?|believe[sd]?|argue[sd]?|feels?|contends?|alleges?|claim(?:s|ed) that"
    r"|in (?:my|our|his|her|their) (?:view|opinion))\b",
    re.IGNORECASE,
)
_RESULT = re.compile(
    r"已经?(?!有)|同比|环比|比上年|较上年|截至|累计|(?<![为除])了(?!解)"
    r"|\b(?:was|were|had|did|rose|fell|grew|spent|paid|made|took|won|lost|sold|built|began|became"
    r"|ran|met|left|gave|went|came|saw|cost(?= [\d$£€])|(?:has|have) been)\b"
)
_PRESENT_TENSE = re.compile(r"\b(?:is|are|be|includes?)\b")
_PAST_TENSE = re.compile(
    r"(?<!\bthe )(?<!\ba )(?<!\ban )(?<!\bof )(?<!\band )"
    r"\b[a-z]{2,}[a-df-z]ed\b(?= (?:[\d$£€]|(?:to|by|from|an?|the|in|on|at|its|about|\w+ \d)\b))"
)


def mood_of_heading(heading: str) -> Mood:
    """Nothing for one that looks both ways."""
    back, ahead = _LOOKS_BACK.search(heading), _LOOKS_AHEAD.search(heading)
    if back and ahead:
        # 目标完成情况 is an account of targets; 工作总结和明年计划 is both.
        return "result" if ahead.end() <= back.start() <= ahead.end() + 2 else ""
    return "result" if back else "plan" if ahead else ""


def mood_of_words(text: str) -> Mood:
    """By its own verbs. Chinese seldom marks tense, so there it is mostly not known."""
    if _VIEW.search(text):
        return "view"
    if _RULE.search(text):
        return "rule"
    if _PLAN.search(text):
        return "plan"
    past = _PAST_TENSE.search(text)
    is_past = past and not _PRESENT_TENSE.search(text, 0, past.start())
    return "result" if is_past or _RESULT.search(text) else ""
