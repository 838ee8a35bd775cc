"""A record's line in a list."""

from factdesk.contracts.package import Package

SUMMARY_CHARACTERS = 240


def summary_of(package: Package) -> str:
    """The report's opening. A list has no room for a flag, so it shows only what needs none."""
    content = package.content
    supported = {v.sentence_id for v in content.verdicts if v.verdict == "supported"}
    doubtful = {c.id for c in content.ledger if c.superseded_by or c.standing == "disputed"}
    sections = content.outputs.draft.sections
    sound = [
        [
            s.text
            for s in section.sentences
            if s.kind == "claim" and s.id in supported and doubtful.isdisjoint(s.claim_ids)
        ]
        for section in sections
    ]
    frames = [[s.text for s in section.sentences if s.kind == "frame"] for section in sections]
    text = " ".join(" ".join(next(filter(None, sound + frames), [])).split())
    return text if len(text) <= SUMMARY_CHARACTERS else text[: SUMMARY_CHARACTERS - 1] + "…"
