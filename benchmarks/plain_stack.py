"""The baseline that an engineer would assemble in a day: pypdf, Presidio and MiniLM on torch.

Its packages are not Evenhand's; docs/anonymising.md says what to install. Run as a module, it
redacts texts for another process: JSON strings in, one a line, and the same out.
"""

import io
import json
import sys
from functools import cached_property
from typing import Any

ENTITIES = ["PERSON", "EMAIL_ADDRESS", "PHONE_NUMBER", "LOCATION", "NRP", "URL"]
WORDS_PER_CHUNK = 180


class PlainStack:
    """Each part is imported on first use, so that a benchmark needs only the parts it measures."""

    @cached_property
    def _analyser(self) -> Any:
        import tldextract
        from presidio_analyzer import AnalyzerEngine

        # By default its e-mail check downloads a list of domains; the bundled one will do.
        tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
        return AnalyzerEngine()  # spaCy's en_core_web_lg is its default

    @cached_property
    def _encoder(self) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")

    def read(self, pdf: bytes) -> str:
        from pypdf import PdfReader

        return "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages)

    def redact(self, text: str) -> str:
        """Keeps the line breaks inside what it masks, so that lines can be compared."""
        kept, done = [], 0
        found = self._analyser.analyze(text, language="en", entities=ENTITIES)
        for entity in sorted(found, key=lambda entity: (entity.start, -entity.end)):
            if entity.end > done:
                start = max(entity.start, done)
                breaks = "\n" * text.count("\n", start, entity.end)
                kept += [text[done:start], f"<{entity.entity_type}>{breaks}"]
                done = entity.end
        return "".join(kept) + text[done:]

    def embed(self, text: str) -> Any:
        """The mean of the unit vectors of all the text's chunks."""
        words = text.split() or [""]
        chunks = [
            " ".join(words[i : i + WORDS_PER_CHUNK]) for i in range(0, len(words), WORDS_PER_CHUNK)
        ]
        return self._encoder.encode(chunks, normalize_embeddings=True).mean(axis=0)


if __name__ == "__main__":
    stack = PlainStack()
    for line in sys.stdin:
        print(json.dumps(stack.redact(json.loads(line))), flush=True)
