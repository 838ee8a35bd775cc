"""What roles and commands call: readers, text handling, local models, checking."""
