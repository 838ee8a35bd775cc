"""The Planner turns a task into sub-questions, and verified claims into an outline."""
