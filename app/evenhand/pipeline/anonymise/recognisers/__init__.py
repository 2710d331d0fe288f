"""Each recogniser reads a `CvText` and returns the spans to mask or delete."""
