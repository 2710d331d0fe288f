"""Evenhand screens CVs blind and proves how fairly it did."""

import gc
import os

# Set before any library is imported: both report home by default.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# The hub's HTTP client raises OverflowError on a connection timeout of over 24 days.
if (_timeout := os.environ.get("HF_HUB_ETAG_TIMEOUT", "")).isdigit():
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(_timeout), 86_400))
# Work is spread over processes, so thread pools inside each one would only compete.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
# A thread that spins while it waits starves the one that it waits for, on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# A loaded CV is thousands of small objects: at the default, collecting takes a third of the time.
gc.set_threshold(50_000)
