"""The rules by which a review turns reports, decisions, messages and documents into a story."""
