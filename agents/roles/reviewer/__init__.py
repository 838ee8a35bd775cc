"""The Reviewer holds a fixed draft to a checklist. It neither edits nor approves."""
