"""Stands in for the two agents that a raylet must have and that factdesk never uses.

The raylet holds the other end of standard input, and kills its agents when it is stopped in good
order. So if that pipe closes, the raylet has died, and nobody else will clear its files away.

    python idle_agent.py TEMP_FOLDER
"""

import os
import sys

if __name__ == "__main__":
    while os.read(0, 1024):
        pass
    import shutil  # only now, since it would be half of this process's memory

    shutil.rmtree(sys.argv[1], ignore_errors=True)
