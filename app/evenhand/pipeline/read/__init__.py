"""A file's bytes in, its visible text out, in reading order."""

from evenhand.pipeline.read.formats import read
from evenhand.pipeline.read.limits import MAX_BYTES
from evenhand.pipeline.read.reader import Reader

__all__ = ["MAX_BYTES", "Reader", "read"]
