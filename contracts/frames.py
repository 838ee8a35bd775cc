"""What a report says about its own evidence. None of it states a fact about the subject."""

from factdesk.contracts.draft import Draft, Note
from factdesk.contracts.phrases import phrase, phrases_on
from factdesk.contracts.values import Language


def frame_text(note: Note, language: Language) -> str:
    return phrase(f"frame.{note}", language)


def cell_text(note: Note, language: Language) -> str:
    """As short as a grid's cell needs it. Empty for a note that no cell shows."""
    return phrases_on("frame", language).get(f"cell.{note}", "")


def labels(draft: Draft) -> set[str]:
    """Ids of the frames that state nothing to check: these phrases, and the heads of a grid."""
    fixed = set(phrases_on("frame", draft.language).values())
    grids = (b.rows for section in draft.sections for b in section.blocks if b.kind == "grid")
    heads = {
        id_ for rows in grids for at, row in enumerate(rows) for id_ in (row[:1] if at else row)
    }
    frames = (s for s in draft.sentences() if s.kind == "frame" and not s.author)
    return {frame.id for frame in frames if frame.text in fixed or frame.id in heads}
