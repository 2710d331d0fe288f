"""Measurements on public data; each runs as `python -m benchmarks.NAME DATA`."""
