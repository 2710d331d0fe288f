"""Many clients at once, for a long time: are there errors, and does memory grow?

python -m benchmarks.load DATA
"""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from benchmarks.service import adverts, arguments, megabytes, serving, texts

# Of each hundred requests. Uploads are few enough for the workers to keep up.
MIX = {"upload": 2, "search": 3, "decide": 10, "ranking": 25, "result": 60}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--minutes", type=int, default=10)
    given = parser.parse_args()
    cvs, jobs = texts(given.data), adverts(given.data)[:5]
    with serving(workers=2, summaries="top") as server:
        api = server.client()
        vacancies = [api.vacancy(**job) for job in jobs]
        for vacancy, text in zip(vacancies, cvs, strict=False):
            api.upload(text, vacancy)
        # So that the LLM's memory is in every figure.
        api.post(f"/cvs/{api.ranking(vacancies[0])[0]['cv_id']}/summary?wait=true")
        end = time.monotonic() + given.minutes * 60

        def client(seed: int) -> Counter[int | str]:
            """Sends each request as soon as the one before is answered."""
            draw, own = random.Random(seed), server.client()
            vacancy = vacancies[seed % len(vacancies)]
            listed = own.ranking(vacancy)
            statuses: Counter[int | str] = Counter()
            while time.monotonic() < end:
                try:
                    match draw.choices(list(MIX), list(MIX.values()))[0]:
                        case "upload":
                            form = {"vacancy_id": vacancy["id"]}
                            answer = own.post("/cvs", data=form, files={"file": draw.choice(cvs)})
                        case "search":
                            answer = own.post("/search", json={"query": draw.choice(jobs)["title"]})
                        case "decide":
                            path = f"/screenings/{draw.choice(listed)['id']}/decisions"
                            answer = own.post(path, json={"outcome": "advanced", "reason": "Fits"})
                        case "ranking":
                            answer = own.get(f"/vacancies/{vacancy['id']}/screenings")
                            listed = answer.json().get("items", listed)
                        case _:
                            answer = own.get(f"/cvs/{draw.choice(listed)['cv_id']}")
                    statuses[answer.status_code] += 1
                except httpx.TransportError as error:
                    statuses[type(error).__name__] += 1
            return statuses

        with ThreadPoolExecutor(given.clients) as clients:
            counts = clients.map(client, range(given.clients))
            for minute in range(1, given.minutes + 1):
                time.sleep(60)
                print(f"Minute {minute}: {megabytes(server)} MB", flush=True)
        print("Answers by status:", dict(sum(counts, Counter())))


if __name__ == "__main__":
    main()
