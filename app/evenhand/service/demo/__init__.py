"""Loads the fictional demo through the same services as real data."""
