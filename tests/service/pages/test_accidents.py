"""Slips of the hand, the Back button and pages that have gone stale decide nothing."""

import re

import pytest
from playwright.sync_api import expect

from tests import samples


@pytest.fixture
def ranking(api, vacancy):
    for text in (samples.ACCOUNTANT, samples.CLERK, samples.NURSE):
        api.upload(text, vacancy, wait=False)
    return api.settled_ranking(vacancy)


def outcomes(api, vacancy):
    return [each["outcome"] for each in api.ranking(vacancy)]


def hire(api, screening):
    sent = {"outcome": "hired"}
    api.post(f"/screenings/{screening['id']}/decisions", json=sent).raise_for_status()


def reject(page):
    page.get_by_label("Reject").check()
    page.get_by_label("Reason").fill("No month-end close")
    page.keyboard.press("Enter")


def test_a_reason_typed_outside_its_box_is_not_taken_for_shortcuts(page, api, ranking, sign_in):
    def decided(screening):
        [decision] = api.items(f"/screenings/{screening['id']}/decisions")
        return decision["outcome"], decision["reason"], decision["undone_at"]

    sign_in("recruiter", f"/app/screenings/{ranking[0]['id']}")
    page.get_by_label("Reject").click()
    scrolled = page.evaluate("scrollY")
    page.keyboard.type("bad fit")
    assert page.evaluate("scrollY") == scrolled
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(ranking[1]["id"]))
    page.keyboard.press("a")
    page.keyboard.press("Escape")
    page.keyboard.type("rno ")
    page.get_by_role("heading", level=1).click()
    page.keyboard.type("usual ledger\n")
    page.wait_for_url(re.compile(ranking[2]["id"]))

    assert decided(ranking[0]) == ("rejected", "bad fit", None)
    assert decided(ranking[1]) == ("rejected", "no usual ledger", None)


def test_a_decision_is_only_about_what_the_page_showed(page, api, vacancy, ranking, sign_in):
    unscored = f"/screenings/{ranking[1]['id']}/manual-review"
    api.put(unscored).raise_for_status()
    sign_in("recruiter", f"/app/vacancies/{vacancy['id']}")
    page.get_by_label("Select the undecided").check()
    hire(api, ranking[0])
    api.delete(unscored).raise_for_status()
    assert api.settled_ranking(vacancy)[1]["score"] is not None

    reject(page)
    expect(page.locator(".done")).to_contain_text("1 candidate rejected. 2 left unchanged")
    assert outcomes(api, vacancy) == ["hired", None, "rejected"]

    page.goto(f"/app/screenings/{ranking[1]['id']}")
    hire(api, ranking[1])
    reject(page)
    expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
    assert outcomes(api, vacancy)[1] == "hired"


def test_going_back_shows_no_other_tick_filter_or_name(page, api, vacancy, ranking, sign_in):
    rows = page.locator(".row")
    sign_in("recruiter", f"/app/vacancies/{vacancy['id']}?show=undecided")
    rows.first.get_by_role("checkbox").check()
    page.get_by_label("Fit").select_option("Not every essential")
    page.wait_for_url(re.compile("fit=gaps"))
    hire(api, ranking[0])
    page.go_back()

    expect(rows).to_have_count(2)
    assert page.get_by_label("Fit").input_value() == ""
    assert page.locator(".row :checked").count() == 0

    page.goto(f"/app/screenings/{ranking[0]['id']}")
    page.get_by_text("Who is this?").click()
    page.get_by_role("button", name="Reveal the identity").click()
    expect(page.locator("#identity")).to_contain_text("Quillfeather")
    # A driven browser keeps no page for Back, so this stands for leaving it.
    page.evaluate("dispatchEvent(new Event('pagehide'))")
    assert "Quillfeather" not in page.content()


def test_a_requirement_that_cannot_be_scored_is_not_dropped_silently(vacancy, visitor):
    client = visitor()
    address = f"/vacancies/{vacancy['id']}/requirements"
    rows = {"text": ["Excel", "Must be unmarried"], "kind": ["essential"] * 2, "weight": [1, 1]}
    sent = {"csrf": client.csrf, "version": vacancy["version"], **rows}

    answer = client.post(address, data=sent, follow_redirects=True)

    assert answer.url.path == f"/app{address}"
    assert "with “Must be unmarried” moved to Ask the candidate" in answer.text
    rows = {"text": "Young accountant with a CPA", "kind": "essential", "weight": 1}
    sent |= rows | {"version": vacancy["version"] + 1}
    assert "may exclude people" in client.post(address, data=sent, follow_redirects=True).text
