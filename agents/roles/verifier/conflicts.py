"""Shows a dispute as a conflict: one short passage for each answer, and why it is shown."""

from factdesk.agents.reading.editions import Edition
from factdesk.agents.roles.verifier.answers import Answer
from factdesk.agents.roles.verifier.disputes import Dispute
from factdesk.contracts.claims import Conflict, Side
from factdesk.contracts.language import count_words
from factdesk.contracts.task import Task
from factdesk.contracts.values import Language, short_id

MOST_SIDES = 4
MOST_SOURCES = 3  # cited for one side
FURTHER_SIDES_SHARE = 0.6  # of the report's words; the first two sides are shown at any length
LONG_SIDE_WORDS = 50
LONGEST_ANSWER = 60  # characters quoted in a reason

_WORDING: dict[Language, dict[str, str]] = {
    "en": {
        "differ": "The sources give different answers: {}.",
        "replaced": "The text was revised, and the current one applies: {}.",
        "side": "“{answer}” ({source})",
        "superseded": "“{answer}” ({source}, superseded)",
        "dated": "{}, {}",
        "between": "; ",
    },
    "zh": {
        "differ": "各来源的说法不一致：{}。",
        "replaced": "规定已有变化，应以现行文本为准：{}。",
        "side": "“{answer}”（{source}）",
        "superseded": "“{answer}”（{source}，已被取代）",
        "dated": "{}，{}",
        "between": "；",
    },
}


def conflict_of(dispute: Dispute, sub_question_id: str, task: Task) -> Conflict:
    shown: list[tuple[Answer, Side]] = []
    room = FURTHER_SIDES_SHARE * task.word_budget
    for answers in dispute.sides:
        answer = min(answers, key=_unfitness)
        side = _side(answer, answers)
        cost = count_words(side.text)
        is_new = all(side.text != other.text for _, other in shown)
        if len(shown) < 2 or (is_new and len(shown) < MOST_SIDES and cost <= room):
            shown.append((answer, side))
            room -= cost
    shown.sort(key=lambda each: each[1].superseded)
    sides = tuple(side for _, side in shown)
    words = _WORDING[task.report_language]
    told = words["between"].join(_tell(answer, words) for answer, _ in shown)
    in_force = sum(not side.superseded for side in sides)
    reason = words["differ" if in_force > 1 else "replaced"].format(told)
    return Conflict(short_id("x", sorted(s.text for s in sides)), sub_question_id, sides, reason)


def _unfitness(answer: Answer) -> tuple[bool, bool]:
    """Among the fit, the clearest speaks for its side."""
    return bool(answer.passage.successor), count_words(answer.passage.text) > LONG_SIDE_WORDS


def _side(answer: Answer, agreeing: list[Answer]) -> Side:
    superseded = bool(answer.passage.successor)
    by_source = {answer.passage.source_id: answer.passage}
    for other in agreeing:
        if bool(other.passage.successor) == superseded:
            by_source.setdefault(other.passage.source_id, other.passage)
    passages = list(by_source.values())[:MOST_SOURCES]
    citations = tuple(c for passage in passages for c in passage.candidate.citations)
    return Side(answer.passage.candidate.text, citations, superseded=superseded)


def _tell(answer: Answer, words: dict[str, str]) -> str:
    said = " ".join(answer.text.split()).strip(" ,.;，。；")
    said = said if len(said) <= LONGEST_ANSWER else f"{said[:LONGEST_ANSWER]}…"
    wording = words["superseded" if answer.passage.successor else "side"]
    return wording.format(answer=said, source=_named(answer.passage.edition, words))


def _named(edition: Edition, words: dict[str, str]) -> str:
    title = edition.card.title
    return words["dated"].format(title, edition.date) if edition.date else title
