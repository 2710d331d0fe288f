"""Bias audits: applicants in, tables and reports out. No HTTP and no SQL.

Import from the modules themselves: `categories`, `applicant` and `report` load quickly, while the
rest bring in numpy and reportlab.
"""
