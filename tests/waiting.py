import time

# Generous: it only ends a test that would otherwise hang.
PATIENCE = 300


def eventually(read):
    """The first truthy value that `read` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := read()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return value
