"""Reports for people. The content is described once, as blocks, and rendered as HTML or PDF."""

from evenhand.audit.render.full import full_report
from evenhand.audit.render.opening import build_withheld_report
from evenhand.audit.render.page import to_html
from evenhand.audit.render.pdf import to_pdf
from evenhand.audit.render.public import find_missing_details, public_summary

__all__ = [
    "build_withheld_report",
    "find_missing_details",
    "full_report",
    "public_summary",
    "to_html",
    "to_pdf",
]
