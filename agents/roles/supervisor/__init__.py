"""The Supervisor decides what work comes next. It neither writes nor judges content."""
