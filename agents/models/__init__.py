"""Local models. torch is imported only where one is loaded, so a role's actor stays small."""

import os

# By default torch's threads spin while they wait for each other. When another program has one of
# the cores, that turns seconds into minutes. It must be set before torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
