"""The roles, the tools they call, and the Ray runtime that hosts them."""
