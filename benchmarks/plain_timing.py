"""Prints the seconds that the plain stack takes to read, redact, embed and index each PDF given."""

import json
import sys
import time
from pathlib import Path

import faiss

from benchmarks.plain_stack import PlainStack

stack, index, times = PlainStack(), faiss.IndexFlatIP(384), []
stack.embed(stack.redact("Loads the models."))
for name in sys.argv[1:]:
    pdf = Path(name).read_bytes()
    start = time.perf_counter()
    index.add(stack.embed(stack.redact(stack.read(pdf)))[None])
    times.append(time.perf_counter() - start)
print(json.dumps(times))
