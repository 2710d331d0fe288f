"""A FAISS index of unit vectors at one byte a dimension: a third of the time of an exact scan.

It needs no training and holds no graph, so adding and erasing take effect at once.
"""

from collections.abc import Collection, Sequence

import faiss
import numpy as np

from evenhand.pipeline.embed import Vectors

# Its order is slightly off. The truly nearest n are among its first n + MARGIN.
MARGIN = 50
# A unit vector's components seldom exceed this many times their typical size.
SPREAD = 5


class CoarseIndex:
    def __init__(self, dimensions: int) -> None:
        kind = faiss.ScalarQuantizer.QT_8bit_direct_signed
        scan = faiss.IndexScalarQuantizer(dimensions, kind, faiss.METRIC_INNER_PRODUCT)
        self._index = faiss.IndexIDMap(scan)
        self._scale = np.float32(127 * dimensions**0.5 / SPREAD)

    def add(self, ids: Sequence[int], vectors: Vectors) -> None:
        self._index.add_with_ids(self._coded(vectors), np.array(ids, dtype=np.int64))

    def remove(self, ids: Sequence[int]) -> None:
        # Removing rewrites the index, even when it holds none of these.
        if np.isin(faiss.vector_to_array(self._index.id_map), ids).any():
            self._index.remove_ids(np.array(ids, dtype=np.int64))

    def search(self, query: Vectors, count: int, among: Collection[int] | None = None) -> list[int]:
        parameters = None
        if among is not None:
            selector = faiss.IDSelectorBatch(np.fromiter(among, dtype=np.int64))
            parameters = faiss.SearchParameters(sel=selector)
        _, found = self._index.search(self._coded(query.reshape(1, -1)), count, params=parameters)
        return [each for each in found[0].tolist() if each >= 0]

    def _coded(self, vectors: Vectors) -> Vectors:
        coded: Vectors = np.clip(np.rint(vectors * self._scale), -127, 127)
        return coded
