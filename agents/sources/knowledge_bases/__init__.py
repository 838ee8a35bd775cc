"""The clients of knowledge bases, and the snapshots of what they return."""
