"""The review pages. They are a client of the API, so they can do nothing that it cannot."""
