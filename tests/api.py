"""A client for tests of the running service."""

from itertools import cycle
from uuid import uuid4

from tests import samples
from tests.waiting import eventually


class Api:
    """The steps that most tests share, on top of an HTTP client."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, name):
        return getattr(self.client, name)

    def vacancy(self, **fields):
        sent = {"title": samples.TITLE, "description": samples.ADVERT} | fields
        return self.post("/vacancies", json=sent).raise_for_status().json()

    def upload(self, content, vacancy=None, wait=True, filename="cv.txt", **fields):
        """As a new candidate, unless `external_id` says otherwise."""
        fields = {"external_id": uuid4().hex, "vacancy_id": vacancy and vacancy["id"]} | fields
        sent = {"data": fields, "files": {"file": (filename, content)}, "params": {"wait": wait}}
        return self.post("/cvs", **sent).raise_for_status().json()

    def items(self, path, **params):
        page = self.get(path, params=params).raise_for_status().json()
        more = page["next_cursor"]
        return page["items"] + (self.items(path, **params | {"cursor": more}) if more else [])

    def ranking(self, vacancy, **params):
        return self.items(f"/vacancies/{vacancy['id']}/screenings", **params)

    def settled_ranking(self, vacancy):
        eventually(lambda: not self.ranking(vacancy, status="pending"))
        return self.ranking(vacancy)

    def add_respondents(
        self, vacancy, count=10, content=b"", outcomes=(), applied_at=None, **answers
    ):
        """Add `count` applicants who declared `answers`: by default, enough for an audit."""
        fields = {"applied_at": applied_at} if applied_at else {}
        cvs = [self.upload(content, vacancy, **fields) for _ in range(count)]
        for cv in cvs:
            path = f"/candidates/{cv['candidate_id']}/demographics"
            self.put(path, json=answers or {"other": {"padding": "Padding"}}).raise_for_status()
        screening_ids = {item["cv_id"]: item["id"] for item in self.ranking(vacancy)}
        for cv, outcome in zip(cvs, cycle(outcomes)):
            path = f"/screenings/{screening_ids[cv['id']]}/decisions"
            self.post(path, json={"outcome": outcome}).raise_for_status()
        return cvs

    def finished_audit(self, **scope):
        path = f"/audits/{self.post('/audits', json=scope).raise_for_status().json()['id']}"
        eventually(lambda: self.get(path).json()["status"] != "pending")
        return self.get(path).json()
