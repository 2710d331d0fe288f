"""Search of the whole talent pool."""
