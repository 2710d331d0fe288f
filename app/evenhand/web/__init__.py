"""Templates and static files of the review pages and reports."""
