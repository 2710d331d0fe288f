from random import Random

import numpy as np

from evenhand.training.compare.skip_gram import train_word_vectors


def test_nearest_neighbours_share_a_topic_and_training_is_deterministic():
    random = Random(0)
    topics = [[f"{topic}{index}" for index in range(40)] for topic in "abcd"]
    texts = [random.choices(topics[index % 4], k=12) for index in range(120)] + [["rare"], []]

    vocabulary, vectors = train_word_vectors(texts)

    assert "rare" not in vocabulary
    unit_vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    neighbours = np.argsort(unit_vectors @ unit_vectors.T)[:, -2]
    assert [vocabulary[index][0] for index in neighbours] == [word[0] for word in vocabulary]
    assert np.array_equal(train_word_vectors(texts)[1], vectors)
