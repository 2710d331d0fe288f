"""The page's image and the text, each embedded by a frozen model, fused into 512 dimensions."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from sklearn.preprocessing import StandardScaler
from torch import nn
from transformers import AutoImageProcessor, AutoModel

from evenhand.pipeline.embed import Vectors
from evenhand.training.compare.cases import Case, Cases
from evenhand.training.compare.clock import shared
from evenhand.training.compare.neural import Neural
from evenhand.training.compare.own import Embedder
from evenhand.training.compare.pages import page_of

FUSED = 512


@cache
def _vision(name: str) -> tuple[Any, Any]:
    model = AutoModel.from_pretrained(name).float().eval()
    # CLIP has a text half too.
    return getattr(model, "vision_model", model), AutoImageProcessor.from_pretrained(name)


@shared(None)
def _seen(name: str, pixels: int, case: Case) -> Vectors:
    model, processor = _vision(name)
    page = page_of(case).resize((pixels, pixels))
    given = processor(page, do_resize=False, do_center_crop=False, return_tensors="pt")
    with torch.inference_mode():
        return np.array(model(pixel_values=given["pixel_values"]).pooler_output.flatten().numpy())


class _Fusion(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.fuse = nn.Sequential(nn.Dropout(0.3), nn.Linear(width, FUSED), nn.GELU())
        self.head = nn.Linear(FUSED, classes)

    def forward(self, both: Any) -> Any:
        return self.head(self.fuse(both))


@dataclass(eq=False)
class Multimodal(Neural):
    embed: Embedder
    vision: str
    pixels: int
    epochs: int = 10
    rate: float = 0.001
    batch: int = 32

    def _parts(self, cases: Cases) -> dict[str, Vectors]:
        pages = [_seen(self.vision, self.pixels, case.original or case) for case in cases]
        return {
            "text": self.embed.views_of(cases).reshape(len(cases), -1),
            "image": np.array(pages),
        }

    def network(self, cases: Cases, classes: int) -> Any:
        both = np.hstack(list(self._parts(cases).values()))
        self.scaler_, self.taught_ = StandardScaler().fit(both), (cases, both)
        return _Fusion(both.shape[1], classes)

    def inputs(self, cases: Cases) -> Vectors:
        taught, both = self.taught_
        both = both if cases is taught else np.hstack(list(self._parts(cases).values()))
        return np.asarray(self.scaler_.transform(both), dtype=np.float32)

    def embeddings(self, cases: Cases) -> dict[str, Vectors]:
        """What could give a group away."""
        with torch.inference_mode():
            fused = self.net_.module_.eval().fuse(torch.from_numpy(self.inputs(cases)))
        return self._parts(cases) | {"fused": fused.numpy()}
