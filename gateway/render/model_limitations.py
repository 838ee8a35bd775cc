"""What a reader must know of a language model's part in a report."""

from collections.abc import Iterator

from factdesk.contracts.package import Content
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.reliance import stopped


def model_limitations(content: Content, say: Phrases) -> Iterator[str]:
    sections = content.outputs.draft.sections
    written = [section for section in sections if section.offered and not section.setback]
    if written:
        names = say.join("and", dict.fromkeys(section.model for section in written))
        count = stopped(written)
        yield say.join(
            "space",
            [say("limit_model", names=names), say("limit_stopped", count=count) if count else ""],
        )
    if any(sentence.kind == "judgement" for each in sections for sentence in each.sentences):
        yield say("limit_judgements")
    for setback in dict.fromkeys(section.setback for section in sections if section.setback):
        titles = (f"“{s.title or s.id}”" for s in sections if s.setback == setback)
        yield say("limit_fell_back", names=say.join("and", titles), cause=say(f"setback_{setback}"))
    yield from _audit(content, say)


def _audit(content: Content, say: Phrases) -> Iterator[str]:
    for conflict in content.unknowns.set_aside:
        yield say("limit_set_aside", reason=conflict.reason)
    judged = {c.sub_question_id: c.judged_by for c in content.unknowns.coverage if c.judged_by}
    if judged:
        asked = (f"“{n.text}”" for n in content.inputs.plan.sub_questions if n.id in judged)
        names = say.join("and", dict.fromkeys(judged.values()))
        yield say("limit_judged_open", names=names, questions=say.join("and", asked))
