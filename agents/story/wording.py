"""What the story graph says in its own words, in the language of the report or the document."""

from factdesk.contracts.values import Language, one_line, shortened

TITLE_CHARACTERS = 120
LINE_CHARACTERS = 240

_WORDS: dict[str, tuple[str, str]] = {
    "and": ("; ", "；"),
    "revision": ("version {}, revision {}", "第{}版修订{}"),
    "version": ("version {}", "第{}版"),
    "report": ("{} ({})", "{}（{}）"),
    "about": ("{}: {}", "{}：{}"),
    "side": ("– {}", "– {}"),
    "disagreement": ("The sources disagree", "来源说法不一"),
    "editions": ("The newer text differs from the one it replaced", "新旧文本不同"),
    # Reports
    "first_report": ("First report on “{}”", "形成初稿：{}"),
    "new_version": ("The report changed: {}", "报告更新为{}"),
    "states": ("Statements: {}. Sources: {}.", "共{}项陈述，引用{}份来源。"),
    "states_nothing": ("No evidence was found.", "未找到证据。"),
    "same_statements": ("Its statements are the same as before.", "各项陈述与上一版相同。"),
    "asked_for": ("Asked for: {}", "修改要求：{}"),
    "added": ("Added: {}", "新增：{}"),
    "removed": ("Removed: {}", "删去：{}"),
    "was": ("Was: {}", "原为：{}"),
    "now": ("Now: {}", "现为：{}"),
    "more": ("… and {} more", "……另有{}处"),
    "claim_proposed": ("First stated in {}", "{}首次提出"),
    "claim_added": ("Added in {}", "{}新增"),
    "claim_revised": ("Reworded in {}", "{}修改"),
    "claim_verified": ("Checked, and signed by {}", "已核验，并由{}签收"),
    "rests_on": ("Rests on “{}”", "依据《{}》"),
    "bears_out": ("Supports the judgement “{}”", "支持判断：{}"),
    # Decisions
    "accept": ("{} accepted {}", "{}签收了{}"),
    "return": ("{} returned {}", "{}退回了{}"),
    "trim": ("{} trimmed {}", "{}删减了{}"),
    "defer": ("{} put off deciding on {}", "{}暂缓决定{}"),
    "override": ("{} overrode an objection to {}", "{}对{}的一项异议作出保留决定"),
    "choose_side": ("{} chose between the sources of {}", "{}就{}的来源分歧采信一方"),
    "keep_both": ("{} kept both sides in {}", "{}在{}中保留两种说法"),
    "keep_unverified": ("{} kept an unverified sentence in {}", "{}在{}中保留一句未核实的表述"),
    "rewrite": ("{} reworded a sentence of {}", "{}改写了{}的一处表述"),
    "remove": ("{} took a sentence out of {}", "{}删去了{}的一处表述"),
    "send_back": ("{} sent part of {} back", "{}将{}的部分内容退回重做"),
    "reason": ("Reason: {}", "理由：{}"),
    "no_reason": ("No reason was given.", "未说明理由。"),
    "text": ("Settled on: {}", "采用：{}"),
    "item_text": ("About: {}", "所涉内容：{}"),
    "scope": ("Covers: {}", "适用范围：{}"),
    "reservations": ("Reservations: {}", "保留意见：{}"),
    "refresh_on": ("Look again on {}", "复查日期：{}"),
    "replaces": ("Replaces an earlier decision: {}", "改变了此前的决定：{}"),
    "set_aside": ("Set aside by {}", "{}未采信此说"),
    "chosen": ("Chosen by {}", "{}采信此说"),
    # Conversation
    "question": ("{} asked: {}", "{}追问：{}"),
    "wish": ("{} wished: {}", "{}提出：{}"),
    "answer": ("Answer: {}", "回答：{}"),
    "no_answer": ("No answer was found.", "未找到答案。"),
    # Sources
    "source_replaced": ("A cited source was replaced: {}", "所引来源已更新：{}"),
    "source_withdrawn": ("A cited source was withdrawn: {}", "所引来源已撤下：{}"),
    "passages_lost": (
        "Cited passages that the new version no longer has: {} of {}.",
        "所引{1}处原文中，有{0}处已不见于新版本。",
    ),
    "passages_kept": (
        "The new version still has every cited passage.",
        "所引原文在新版本中均未改动。",
    ),
    "cited": ("Cited: {}", "所引原文：{}"),
    "document_added": ("Added to the library", "收入资料库"),
    "document_revised": ("Revised: {}", "资料更新：{}"),
    "document_withdrawn": ("A document was withdrawn from the library", "一份资料已从资料库撤下"),
    "layout_only": ("No sentence has changed.", "文句没有改动。"),
    # What is open
    "no_claims": ("The report has no evidence", "报告没有证据"),
    "no_source": ("A sentence has no source that may be used", "有一句话没有可用的来源"),
    "cap_hit": ("Rework stopped at its limit", "返工已达上限"),
    "for_person": ("A matter of ethics or copyright is open", "有伦理或版权问题待人工决定"),
    "must_fix": ("The review asks for a change", "审阅意见要求修改"),
    "verdict": ("A sentence failed its fact check", "有一句话未通过事实核查"),
    "check_missing": ("A check did not run", "有一项核查未能完成"),
    "conflict": ("The sources disagree", "来源说法不一"),
    "source_changed": ("A cited source has changed", "所引来源已变化"),
    "times": ("{} (×{})", "{}（{}处）"),
    # Summaries
    "stage": ("Where {} stands", "{}现状"),
    "found": ("Found: {}", "主要发现：{}"),
    "decided": ("Decided on {}: {}", "{} 决定：{}"),
    "because": ("{}, because: {}", "{}，理由：{}"),
    "earlier": ("Before that, on {}: {}", "此前（{}）：{}"),
    "undecided": ("Nothing has been decided yet.", "尚未作出决定。"),
    "since": ("Since then: {}", "此后变化：{}"),
    "unchanged": ("Nothing has changed since.", "此后没有变化。"),
    "open": ("Open: {}", "待处理：{}"),
    "wished": ("Awaits a new version: {}", "尚待落实：{}"),
    # Suggestions
    "do_settle": (
        "“{}” cannot be accepted until this is settled.",
        "此项处理之前，“{}”无法签收。",
    ),
    "do_find": (
        "Add sources that bear on “{}”, or ask it in other words.",
        "请补充与“{}”有关的资料，或换一种问法。",
    ),
    "do_choose": ("Choose a side, or keep both.", "请采信其中一方，或两说并存。"),
    "was_returned": ("Returned, and not yet reworked: {}", "已退回，尚未修改：{}"),
    "was_deferred": ("A decision was put off: {}", "暂缓决定，待复查：{}"),
    "was_wished": ("A wish awaits a new version: {}", "修改要求尚未落实：{}"),
    "do_regenerate": ("Regenerate “{}” to take it in.", "重新生成“{}”即可纳入这一要求。"),
    "was_revised": ("A decision was changed: {}", "决定已改变：{}"),
    "do_tell": (
        "Check whatever relied on the earlier decision.",
        "请检查依据此前决定开展的工作。",
    ),
    "accepted_changed": ("An accepted report's source has changed: {}", "已签收报告的来源有变：{}"),
    "do_refresh": ("Refresh “{}” and read it again.", "请更新“{}”并重新审阅。"),
    "figures_differ": ("Two reports give different figures", "两份报告的数字不一致"),
    "do_compare": (
        "Check whether they speak of the same thing, and which is right.",
        "请核对两处所指是否相同，以及何者为准。",
    ),
    "recurs": ("“{}” keeps coming up", "“{}”反复出现"),
    "do_confirm": (
        "It is named in at least {} places and confirmed in none. Confirm it, and the links "
        "where it is the same thing.",
        "至少{}处提到这一名称，均未经确认。请确认该条目；所指相同的，再确认其间的关联。",
    ),
    # Notes
    "story_line": ("Story line", "脉络"),
    "event": ("Event", "事件"),
    "entity": ("Finding", "发现"),
    "entity_change": ("Change", "变化"),
    "relation": ("Link", "关联"),
    "summary": ("Summary", "阶段小结"),
    "source_fact": ("As the source says.", "来源原有内容。"),
    "inference": ("Inferred automatically.", "系统自动推断。"),
    "to_check": ("Still to be checked.", "尚待核实。"),
    "confirmed": ("Confirmed by a person.", "已经人工确认。"),
    "from": ("From: {}", "出处：{}"),
    # Links
    "same_name": ("Same name, perhaps the same thing: {}", "名称相同，是否为同一对象待核：{}"),
    "same_title": ("Same title, perhaps two editions: {}", "标题相同，可能是不同版本：{}"),
    "same_statement": ("Another report says the same", "另一份报告有相同陈述"),
    "named": ("First named in “{}”", "首次见于“{}”"),
}


class Wording:
    def __init__(self, language: Language) -> None:
        self._at = int(language == "zh")

    def __call__(self, key: str, *values: object) -> str:
        return _WORDS[key][self._at].format(*values)

    def each(self, key: str, texts: list[str], most: int = 3) -> list[str]:
        """A line for each of the first few."""
        lines = [self(key, short(text, LINE_CHARACTERS)) for text in texts[:most]]
        return lines + ([self("more", len(texts) - most)] if len(texts) > most else [])


def short(text: str, most: int = TITLE_CHARACTERS) -> str:
    return shortened(one_line(text[: 4 * most]), most)


def lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
