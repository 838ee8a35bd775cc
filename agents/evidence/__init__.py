"""Whether a source bears a sentence out. `checker.Checker` is the way in."""
