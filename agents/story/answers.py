"""The statements of a report that answer its question, which a summary leads with."""

from itertools import zip_longest

from factdesk.agents.story.reports import Version
from factdesk.contracts.task import SubQuestion


def answers_of(version: Version) -> dict[str, str]:
    """Best first, each with its wording for a reader who does not see the report around it."""
    draft = version.content.outputs.draft
    sound = [text for text in version.sentences if text in version.supported]
    if any(section.model and not section.setback for section in draft.sections):
        return {text: text for text in sound}  # prose opens with its answer
    # What an editor has decided stands where the sources could not answer.
    answers = {s.text: s.text for s in draft.sentences() if s.settles and s.text in sound}
    needs = version.content.inputs.plan.sub_questions
    for turn in zip_longest(*(_of_need(need, version, sound) for need in needs)):
        for need, text in zip(needs, turn, strict=True):
            if text:
                heads = version.say.join("comma", [need.row, need.column])
                answers.setdefault(text, version.say.join("colon", [heads, text]))
    # What a person has added belongs to no need.
    own = (s.text for s in draft.sentences() if s.author and s.text in sound)
    return answers | {text: text for text in own if text not in answers}


def _of_need(need: SubQuestion, version: Version, sound: list[str]) -> list[str]:
    """A fact has one answer. The other findings on it may be beside the point."""
    content = version.content
    said = {
        id_: sentence.text
        for sentence in content.outputs.draft.sentences()
        for id_ in sentence.claim_ids
        if sentence.kind == "claim" and sentence.text in sound
    }
    claims = [c for c in content.ledger if need.id in c.sub_question_ids and not c.is_outdated]
    claims.sort(key=lambda claim: (not claim.corrects, -claim.relevance))
    if not need.is_read_whole and claims and claims[0].standing == "disputed":
        return []
    texts = [said[claim.id] for claim in claims if claim.id in said]
    return texts if need.is_read_whole else texts[:1]
