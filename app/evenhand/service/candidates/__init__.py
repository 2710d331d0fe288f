"""The people whom CVs belong to."""
