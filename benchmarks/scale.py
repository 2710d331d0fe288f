"""The service with a large pool: latency, rescoring, more workers, and FAISS at a million vectors.

python -m benchmarks.scale DATA
"""

import random
from typing import Any

import numpy as np

from benchmarks.copies import multiply
from benchmarks.service import adverts, arguments, drain, megabytes, seconds, serving, spread, texts
from evenhand.pipeline.embed import unit
from evenhand.service.search.coarse import MARGIN, CoarseIndex
from evenhand.service.search.index import SAMPLE

SEEDS = 100
APPLICANTS = 10_000
REQUESTS = 96


def large_pool(cvs: list[str], jobs: list[dict[str, str]], stored: int) -> None:
    with serving(workers=2) as server:
        api = server.client()
        vacancy = api.vacancy(**jobs[0])
        for text in random.Random(0).sample(cvs, SEEDS):
            api.upload(text, vacancy, wait=False)
        drain(server)
        multiply(server, stored // SEEDS, APPLICANTS // SEEDS)
        with server.database() as database:
            ids = database.execute(f"SELECT id FROM cvs ORDER BY random() LIMIT {REQUESTS}")
            results = [f"/cvs/{each}" for (each,) in ids]
        applicants = min(stored, APPLICANTS)
        print(f"With {stored:,} CVs stored, {applicants:,} of them sent to one vacancy:")

        times, page = [], {"next_cursor": None}
        for _ in range(REQUESTS):
            cursor = {"cursor": page["next_cursor"]} if page["next_cursor"] else {}
            answer = api.get(f"/vacancies/{vacancy['id']}/screenings", params=cursor)
            page = answer.raise_for_status().json()
            times.append(answer.elapsed.total_seconds())
        print("  A page of 50 in the ranking:", spread(times))
        times = [api.get(path).raise_for_status().elapsed.total_seconds() for path in results]
        print("  A result:", spread(times))

        def search(**sent: Any) -> float:
            return float(api.post("/search", json=sent).raise_for_status().elapsed.total_seconds())

        print(f"  The first search, which loads the index: {search(query='clerk'):.1f} s")
        titles = [job["title"] for job in jobs]
        print("  A search by text:", spread([search(query=title) for title in titles]))
        filtered = [search(query=f"Senior {title}", domain="IT", min_years=5) for title in titles]
        print("  With filters:", spread(filtered))
        others = [api.vacancy(**job)["id"] for job in jobs]
        print("  By a new vacancy:", spread([search(vacancy_id=each) for each in others]))

        def rescore() -> None:
            api.patch(f"/vacancies/{vacancy['id']}", json=jobs[1]).raise_for_status()
            drain(server)

        print(f"  Rescoring the vacancy after an edit: {seconds(rescore):.1f} s")
        print(f"  Memory: {megabytes(server)} MB")


def draining(cvs: list[str], job: dict[str, str], workers: int) -> float:
    """CVs a second. The workers are held still while the queue is filled."""
    with serving(workers=workers) as server:
        api = server.client()
        vacancy = api.vacancy(**job)
        for text in cvs[:4]:
            api.upload(text, vacancy)
        held = [each for each in server.descendants() if "postgres" not in each.name()]
        for process in held:
            process.suspend()
        for text in cvs[4:]:
            api.upload(text, vacancy, wait=False)
        for process in held:
            process.resume()
        return len(cvs[4:]) / seconds(drain, server)


def many_vectors(count: int, dimensions: int = 384) -> None:
    """Synthetic: 200 clusters, each as wide as it is far from the others."""
    draw = np.random.default_rng(0)
    centres = draw.standard_normal((200, dimensions), dtype=np.float32)

    def sample(size: int) -> Any:
        noise = draw.standard_normal((size, dimensions), dtype=np.float32)
        return unit(centres[draw.integers(200, size=size)] + noise)

    index, queries, exact = CoarseIndex(dimensions), sample(40), []
    for start in range(0, count, 50_000):
        vectors = sample(50_000)
        index.add(range(start, start + 50_000), vectors)
        exact.append(queries @ vectors.T)
    times, recalls = [], []
    for query, nearness in zip(queries, np.hstack(exact), strict=True):
        times.append(seconds(index.search, query, SAMPLE))
        # As the service does: the first few are put in order by their stored vectors.
        found = sorted(index.search(query, 10 + MARGIN), key=lambda each: -nearness[each])[:10]
        recalls.append(np.isin(np.argpartition(-nearness, 10)[:10], found).mean())
    print(f"FAISS with {count:,} vectors: {spread(times)}, recall@10 {np.mean(recalls):.3f}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--cvs", type=int, default=100_000)
    parser.add_argument("--vectors", type=int, default=1_000_000)
    given = parser.parse_args()
    large_pool(texts(given.data), adverts(given.data), given.cvs)
    one, two = (draining(texts(given.data)[:124], adverts(given.data)[0], n) for n in (1, 2))
    print(f"A filled queue: {one:.1f} CVs a second with one worker, {two / one:.2f} times with two")
    if given.vectors:
        many_vectors(given.vectors)


if __name__ == "__main__":
    main()
