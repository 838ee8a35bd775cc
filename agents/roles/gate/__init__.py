"""The last step of a run: the gate's ruling on its package."""
