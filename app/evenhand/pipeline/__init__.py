"""Bytes in, results out: no HTTP and no SQL."""
