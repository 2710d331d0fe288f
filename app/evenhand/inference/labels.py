"""The tagger network's input length, and its heads' classes in the order of their logits."""

from typing import Literal, get_args

# The longest input that the network is trained on, with its two special tokens.
MAX_TOKENS = 80

SpanLabel = Literal[
    "name",
    "contact",
    "personal",
    "disclosure",
    "title",
    "employer",
    "place",
    "school",
    "date",
    "skill",
    "secondary",
    "associate",
    "bachelor",
    "master",
    "doctorate",
]
SPAN_LABELS: tuple[SpanLabel, ...] = get_args(SpanLabel)
DEGREE_LABELS = SPAN_LABELS[SPAN_LABELS.index("secondary") :]

SECTIONS = (
    "personal",
    "summary",
    "work",
    "education",
    "skills",
    "certificates",
    "languages",
    "projects",
    "volunteering",
    "references",
    "other",
)
# `top` is a line above the first heading; `job` is the first line of a job.
LINE_KINDS = ("top", "job", *SECTIONS, *(f"heading:{section}" for section in SECTIONS))
