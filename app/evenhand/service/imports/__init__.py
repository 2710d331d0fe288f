"""What comes in by the hundred: CVs in bulk, and decisions by file."""
