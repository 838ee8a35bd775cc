"""What was added, dropped and changed between two editions of a document."""

from factdesk.agents.reading.changes.listing import Change, changes_between

__all__ = ["Change", "changes_between"]
