"""The ways to break a chapter contract. The Writer removes what `out_of_scope` names."""

from factdesk.agents.roles.reviewer.faults import Fault

GOAL_NOT_MET = Fault("goal_not_met", "chapter_goal", "evidence", "should_fix")
SCOPE_NOT_COVERED = Fault("scope_not_covered", "chapter_scope", "evidence", "should_fix")
BEYOND_SCOPE = Fault("beyond_scope", "chapter_scope", "wording", "should_fix")
EXCLUDED_SUBJECT = Fault("excluded_subject", "out_of_scope", "wording", "must_fix")
TOUCHES_EXCLUDED = Fault("touches_excluded", "chapter_boundary", "wording", "should_fix")
NEIGHBOURS_SUBJECT = Fault("neighbours_subject", "out_of_scope", "wording", "must_fix")
TOUCHES_NEIGHBOUR = Fault("touches_neighbour", "chapter_boundary", "wording", "should_fix")
WRONG_TERM = Fault("wrong_term", "chapter_term", "wording", "must_fix")
TERM_IN_QUOTE = Fault("term_in_quote", "chapter_term", "wording", "should_fix")
LOW_GRADE = Fault("low_grade", "out_of_scope", "wording", "must_fix")
SECONDARY_SOURCE = Fault("secondary_source", "out_of_scope", "wording", "must_fix")
NOT_KNOWN_PRIMARY = Fault("not_known_primary", "chapter_source", "evidence", "should_fix")
