"""Keeps Python's cycle collector from slowing a process's start."""

import gc

# Imports make objects that all stay. At the usual 700, the collector looks through them
# again and again, which is a fifth or more of the time to start.
YOUNG_OBJECTS = 50_000


def collect_seldom() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
