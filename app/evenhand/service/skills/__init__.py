"""The skills repository: the starter, and the employer's changes to it, version by version."""
