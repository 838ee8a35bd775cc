"""Each fault that the checklist can find: who mends it, and how badly it matters."""

from dataclasses import dataclass
from typing import Literal

from factdesk.contracts.phrases import phrase
from factdesk.contracts.review import Finding, FindingKind, Severity
from factdesk.contracts.states import Role
from factdesk.contracts.values import Language, short_id

Scope = Literal["sentence", "section", "draft"]

OWNERS: dict[FindingKind, Role | Literal["person"]] = {
    "evidence": "searcher",
    "structure": "planner",
    "wording": "writer",
    "ethics": "person",
    "copyright": "person",
}


@dataclass(frozen=True)
class Fault:
    name: str  # of its `reason` and `fix` in the catalogue's `review`
    check: str
    kind: FindingKind
    severity: Severity

    def found(
        self,
        language: Language,
        *,
        section_id: str = "",
        sentence_id: str = "",
        sub_question_id: str = "",
        **details: str,
    ) -> Finding:
        """The id depends on the place alone, so a fault keeps it while it is half mended."""
        place = (section_id, sentence_id, sub_question_id)
        owner = OWNERS[self.kind]
        scope: Scope = "sentence" if sentence_id else "section" if section_id else "draft"
        return Finding(
            short_id("f", self.check, self.kind, self.severity, place),
            self.check,
            self.kind,
            self.severity,
            phrase(f"review.{self.name}.reason", language, **details),
            phrase(f"review.{self.name}.fix", language, **details),
            *place,
            owner=owner,
            scope=scope,
            closes_on=phrase(f"review.closes_on.{owner}", language),
        )


NOT_OUTLINED = Fault("not_outlined", "unanswered", "structure", "must_fix")
NOT_WRITTEN = Fault("not_written", "unanswered", "wording", "must_fix")
GAP_NOT_TOLD = Fault("gap_not_told", "unanswered", "evidence", "must_fix")
ANSWER_WITHDRAWN = Fault("answer_withdrawn", "unanswered", "evidence", "should_fix")
SECTION_NOT_OUTLINED = Fault("section_not_outlined", "missing_section", "structure", "must_fix")
SECTION_NOT_WRITTEN = Fault("section_not_written", "missing_section", "wording", "must_fix")
TOO_LONG = Fault("too_long", "excess_length", "structure", "must_fix")
NOT_ALLOWED = Fault("not_allowed", "out_of_scope", "wording", "must_fix")
UNRELATED = Fault("unrelated", "out_of_scope", "wording", "should_fix")
REPEATED = Fault("repeated", "repetition", "wording", "must_fix")
NEARLY_REPEATED = Fault("nearly_repeated", "repetition", "wording", "should_fix")
UNATTRIBUTED = Fault("unattributed", "unattributed", "wording", "must_fix")
CLASHING_TERMS = Fault("clashing_terms", "clashing_terms", "wording", "should_fix")
CLASHING_FIGURES = Fault("clashing_figures", "clashing_figures", "evidence", "should_fix")
UNDATED_FIGURE = Fault("undated_figure", "undated_figure", "wording", "should_fix")
UNFOUNDED_JUDGEMENT = Fault("unfounded_judgement", "unfounded_judgement", "wording", "must_fix")
MISSES_QUESTION = Fault("misses_question", "misses_question", "wording", "must_fix")
MISSES_EVIDENCE = Fault("misses_evidence", "misses_question", "wording", "must_fix")
BURIED = Fault("buried", "buried_conclusion", "wording", "must_fix")
SAID_AGAIN = Fault("said_again", "repetition", "wording", "must_fix")
UNRELIABLE_MODEL = Fault("unreliable_model", "unreliable_model", "wording", "must_fix")
