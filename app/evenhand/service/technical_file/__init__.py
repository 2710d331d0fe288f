"""The technical file for the EU AI Act, generated from the running system."""
