"""Text utilities that do not depend on the pipeline."""
