"""Self-declared demographics. Only audits and training may import this package."""
