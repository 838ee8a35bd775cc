"""Shows a dispute as a conflict: one short passage for each answer, and why it is shown."""

from factdesk.agents.reading.editions import Edition
from factdesk.agents.roles.verifier.answers import Answer
from factdesk.agents.roles.verifier.disputes import Dispute
from factdesk.contracts.claims import Conflict, Side
from factdesk.contracts.language import count_words
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.task import Task
from factdesk.contracts.values import short_id

MOST_SIDES = 4
MOST_SOURCES = 3  # cited for one side
FURTHER_SIDES_SHARE = 0.6  # of the report's words; the first two sides are shown at any length
LONG_SIDE_WORDS = 50
LONGEST_ANSWER = 60  # characters quoted in a reason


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
    say = Phrases("verifier", task.report_language)
    told = say.join("semicolon", (_tell(answer, say) for answer, _ in shown))
    in_force = sum(not side.superseded for side in sides)
    reason = say("differ" if in_force > 1 else "replaced", told)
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


def _tell(answer: Answer, say: Phrases) -> str:
    said = " ".join(answer.text.split()).strip(" ,.;，。；")
    said = said if len(said) <= LONGEST_ANSWER else f"{said[:LONGEST_ANSWER]}…"
    key = "superseded" if answer.passage.successor else "side"
    return say(key, answer=said, source=_named(answer.passage.edition, say))


def _named(edition: Edition, say: Phrases) -> str:
    return say.join("comma", [edition.card.title, edition.date])
