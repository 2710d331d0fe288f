"""The candidate's name, its mentions, and the names of other people."""
