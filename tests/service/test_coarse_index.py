import numpy as np

from evenhand.pipeline.embed import unit
from evenhand.service.search.coarse import MARGIN, CoarseIndex


def test_the_truly_nearest_are_within_the_margin_and_the_removed_are_gone():
    vectors = unit(np.random.default_rng(0).standard_normal((5000, 384), dtype=np.float32) + 0.5)
    index = CoarseIndex(384)
    index.add(range(5000), vectors)
    for query in vectors[:20]:
        assert set(np.argsort(-vectors @ query)[:10]) <= set(index.search(query, 10 + MARGIN))

    index.remove([0, 9999])
    assert index.search(vectors[0], 5, among=[0, 7]) == [7]
