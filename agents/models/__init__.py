"""Local models. Their libraries are imported only where one is loaded, so roles stay small."""

import os

# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# By default torch's threads spin while they wait for each other. When another program has one of
# the cores, that turns seconds into minutes.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
