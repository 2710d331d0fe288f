"""The recruiter's and the auditor's work from start to end, in a real browser."""

import csv
import re

import pytest
from playwright.sync_api import expect

from evenhand.web.words import handle
from tests import samples
from tests.service.pages.conftest import PHONE

DAMAGED = b"%PDF-1.7 and nothing more"
MARKUP = "<img src=x onerror=alert(1)><b id=injected>"
CVS = {
    "Quillfeather.txt": samples.ACCOUNTANT.replace("Built Excel", f"{MARKUP} Built Excel").encode(),
    "Thimbleby.txt": samples.CLERK.encode(),
    "Vantry.txt": samples.NURSE.encode(),
    "Damaged.pdf": DAMAGED,
}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def notice(page):
    return page.locator(".done")


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_bytes()


def as_files(contents):
    return [
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        for name, content in contents.items()
    ]


@pytest.fixture
def ranking(api, vacancy):
    """The accountant, the clerk, the nurse and the damaged file."""
    for content in CVS.values():
        api.upload(content, vacancy, wait=False)
    return api.settled_ranking(vacancy)


def outcomes(api, vacancy):
    return [each["outcome"] for each in api.ranking(vacancy)]


def test_a_recruiter_goes_from_an_advert_to_a_closed_vacancy(page, api, sign_in, check_page):
    long_title = "Accountant/Bookkeeper_Requisition_0123456789_Northern_Region"
    api.vacancy(title=long_title, external_id="requisition_0123456789_0123456789_0123456789")
    page.goto("/")
    page.get_by_label("Your key").fill("eh_mistyped")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("This key is wrong")
    check_page()
    sign_in("recruiter")
    check_page()

    page.get_by_role("link", name="New vacancy").click()
    page.get_by_label("Job title").fill(samples.TITLE)
    page.get_by_label("Advert").fill(samples.ADVERT + "\nWe want a young, energetic person.")
    check_page()
    press(page, "Find the requirements")
    expect(page.get_by_text("may exclude people unfairly")).to_be_visible()
    vacancy = {"id": page.url.split("/")[-2]}
    page.locator("li", has_text="SAP").get_by_role("button", name="Remove").click()
    press(page, "Add a requirement")
    page.keyboard.type("Payroll")
    check_page()
    press(page, "Save and continue")
    expect(page.get_by_text("No CVs yet")).to_be_visible()
    asked = [each["text"] for each in api.get(f"/vacancies/{vacancy['id']}").json()["requirements"]]
    assert asked[-1] == "Payroll"
    assert not any("SAP" in text for text in asked)

    # More than the script sends in one request.
    page.get_by_label("Add CVs").set_input_files(
        as_files(CVS | {f"{number}.pdf": DAMAGED for number in range(18)})
    )
    expect(page.get_by_text("files received")).to_be_visible()
    rows = page.locator(".row")
    expect(rows.locator(".score b")).to_have_count(3)
    expect(rows.filter(has_text="Needs a person")).to_have_count(1)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    expect(rows.first).to_contain_text("4 of 5 essentials met")
    expect(rows.first).to_contain_text("Not stated: Payroll")
    assert not re.search("Quillfeather|Thimbleby|Vantry", page.content())

    rows.nth(0).get_by_role("checkbox").check()
    check_page()
    press(page, "Compare")
    expect(page.get_by_role("alert")).to_contain_text("Select from 2 to 5")
    rows.nth(1).get_by_role("checkbox").check()
    press(page, "Compare")
    expect(page.get_by_role("row", name="Month-end close and").first).to_contain_text("Led the")
    check_page()
    page.get_by_role("checkbox").first.check()
    page.get_by_label("Advance").check()
    page.get_by_label("Reason").fill("Has closed the books")
    press(page, "Save")
    expect(notice(page)).to_contain_text("1 candidate advanced")

    page.get_by_label("Select the undecided").check()
    page.get_by_label("Reject").check()
    page.get_by_label("Reason").fill("No month-end close")
    press(page, "Save")
    expect(notice(page)).to_contain_text("2 candidates rejected. 1 without a score left unchanged")
    assert outcomes(api, vacancy) == ["advanced", "rejected", "rejected", None]
    press(page, "Undo")
    expect(notice(page)).to_contain_text("2 decisions undone")
    assert outcomes(api, vacancy) == ["advanced", None, None, None]

    page.get_by_role("link", name="Undecided").click()
    expect(rows).to_have_count(3)
    page.wait_for_load_state()
    page.get_by_label("Fit").select_option("Not every essential")
    expect(rows).to_have_count(2)
    exported = downloaded(page, "Export list").decode("utf-8-sig")
    assert [row["rank"] for row in csv.DictReader(exported.splitlines())] == ["2", "3"]

    press(page, "Close vacancy")
    expect(page.get_by_text("3 candidates await a decision")).to_be_visible()
    expect(page.get_by_label("Add CVs")).to_have_count(0)
    page.get_by_role("link", name="Notice to candidates").click()
    page.get_by_label("Whom candidates should contact").fill("hr@example.com")
    press(page, "Put it in the notice")
    expect(page.locator(".verbatim")).to_contain_text(re.compile("Payroll.*hr@example.com", re.S))
    check_page()
    page.goto("/app/audits")
    expect(page.get_by_role("heading")).to_have_text("That is not allowed")
    check_page()
    press(page, "Sign out")
    expect(page.get_by_label("Your key")).to_be_visible()


def test_a_recruiter_reads_the_evidence_and_decides_by_keyboard(
    page, api, vacancy, ranking, sign_in, check_page
):
    best, second = ranking[:2]

    def keys(*names):
        page.wait_for_load_state()
        for name in names:
            page.keyboard.press(name)

    def reveals():
        return api.items("/events", type="identity.revealed", candidate_id=best["candidate_id"])

    sign_in("recruiter", f"/app/vacancies/{vacancy['id']}")
    keys("j", "j", "k", "Enter")
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_contain_text(handle(best["candidate_id"]))
    text = api.get(f"/cvs/{best['cv_id']}").json()["anonymised_text"]
    assert MARKUP in text
    assert page.locator(".cv").text_content() == text
    expect(page.locator("#injected")).to_have_count(0)
    page.wait_for_load_state()
    page.locator(".checks li", has_text="Advanced Excel").get_by_role("link").click()
    assert "Built Excel models" in "".join(page.locator("mark.lit").all_text_contents())
    expect(page.get_by_text("Put together from the CV's own words")).to_be_visible()

    page.get_by_text("Correct the domain").click()
    page.get_by_label("Law").check()
    check_page()
    press(page, "Save the domain")
    expect(page.get_by_text("as corrected by a person")).to_contain_text("Law")
    api.delete(f"/cvs/{best['cv_id']}/domains").raise_for_status()

    keys("r", *"unread", "Enter")
    expect(heading).to_contain_text(handle(second["candidate_id"]))
    assert outcomes(api, vacancy)[:2] == ["rejected", None]
    keys("u")
    expect(page.get_by_text("Rejected, then undone")).to_be_visible()
    keys("a", *"fits", "Enter")
    expect(heading).to_contain_text(handle(second["candidate_id"]))
    history = api.items(f"/screenings/{best['id']}/decisions")
    assert [(each["outcome"], each["reason"]) for each in history] == [
        ("rejected", "unread"),
        ("advanced", "fits"),
    ]

    page.goto(f"/app/screenings/{best['id']}")
    page.get_by_text("Who is this?").click()
    assert "Quillfeather" not in page.content()
    assert reveals() == []
    press(page, "Reveal the identity")
    expect(page.locator("#identity")).to_contain_text("Philippa Quillfeather")
    expect(page.locator("#identity")).to_contain_text("cv.txt")
    assert len(reveals()) == 1
    assert downloaded(page, "Download the original file") == CVS["Quillfeather.txt"]

    page.goto(f"/app/screenings/{second['id']}")
    page.get_by_text("Did they ask not to be scored?").click()
    press(page, "Record the request")
    expect(page.get_by_text("This CV needs a person")).to_be_visible()
    expect(page.get_by_role("heading", name=re.compile("Summary|score|Domain"))).to_have_count(0)

    page.goto(f"/app/screenings/{ranking[-1]['id']}")
    expect(page.get_by_text("This CV needs a person")).to_be_visible()
    check_page()

    page.get_by_role("link", name="Search").click()
    page.get_by_label("Looking for").fill("intensive care nurse")
    press(page, "Search")
    expect(page.locator(".row").first).to_contain_text("Nurse")
    check_page()
    page.locator(".row").first.get_by_role("link").click()
    expect(page.locator(".cv")).to_contain_text("Registered Nurse")


def test_a_dropped_folder_is_uploaded_without_its_hidden_files(
    page, api, vacancy, sign_in, tmp_path
):
    (tmp_path / "March").mkdir()
    for name, text in {"a": samples.CLERK, "March/b": samples.NURSE, ".DS_Store": "x"}.items():
        (tmp_path / name).write_text(text)
    sign_in("recruiter", f"/app/vacancies/{vacancy['id']}")

    chromium = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for event in ("dragEnter", "dragOver", "drop"):
        chromium.send("Input.dispatchDragEvent", {"type": event, "x": 9, "y": 99, "data": dragged})

    expect(page.get_by_text("2 files received")).to_be_visible()
    assert len(api.ranking(vacancy)) == 2


def test_a_form_that_cannot_be_sent_keeps_what_was_typed(page, sign_in):
    sign_in("recruiter", "/app/vacancies/new")
    page.get_by_label("Job title").fill(samples.TITLE)
    page.get_by_label("Advert").fill(samples.ADVERT)
    page.context.set_offline(True)
    press(page, "Find the requirements")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")

    page.context.set_offline(False)
    press(page, "Find the requirements")
    expect(page.get_by_label("Requirement").first).to_have_value(re.compile("Bachelor"))


def test_an_auditor_runs_reads_and_downloads_an_audit(
    page, api, vacancy, ranking, sign_in, check_page
):
    for each, sex in zip(ranking, ["Female", "Male"] * 2, strict=True):
        api.put(f"/candidates/{each['candidate_id']}/demographics", json={"sex": sex})
    api.add_respondents(vacancy, 6, outcomes=["advanced", "rejected"], sex="Male")
    api.vacancy()
    sign_in("auditor")
    options = page.get_by_label("What to audit").locator("option").all_inner_texts()
    assert len(set(options)) == len(options)
    page.get_by_label("What to audit").select_option(vacancy["id"])
    page.get_by_label("Applied from").fill("2031-01-02")
    page.get_by_label("Applied until").fill("2031-01-01")
    press(page, "Run the audit")
    expect(page.get_by_role("alert")).to_have_text("“Applied from” is after “Applied until”.")
    check_page()
    page.get_by_label("Applied from").clear()
    page.get_by_label("Applied until").clear()
    press(page, "Run the audit")

    expect(page.frame_locator("iframe").locator("main")).to_contain_text("Female")
    check_page()
    report = api.get(f"/audits/{page.url.split('/')[-1]}/files/report.html").text
    page.get_by_text("Public summary for Local Law 144").click()
    page.get_by_label("Distribution date").fill("2026-01-15")
    assert b"2026-01-15" in downloaded(page, "Public summary (HTML)")
    assert downloaded(page, "Public summary (PDF)").startswith(b"%PDF")
    assert downloaded(page, "Pseudonymous rows (CSV)").count(b"Female") == 2

    page.goto("/app/audits")
    assert downloaded(page, "Technical file (PDF)").startswith(b"%PDF")
    page.goto(f"/app/vacancies/{vacancy['id']}")
    expect(page.get_by_label("Requirement", exact=True).first).to_be_disabled()
    page.get_by_role("link", name="Model card").click()
    expect(page.locator("main")).to_contain_text(ranking[0]["versions"]["model"])
    check_page()
    page.goto(f"/app/screenings/{ranking[0]['id']}")
    expect(page.get_by_role("heading", name="That is not allowed")).to_be_visible()

    page.goto("about:blank")
    page.set_content(report)
    check_page()
    page.set_viewport_size(PHONE)
    for label in ("Impact ratio", "Finding"):
        box = page.locator(f"td[data-label='{label}']").first.bounding_box()
        assert 0 < box["x"] + box["width"] <= PHONE["width"]


def test_swaggers_walk_through_runs_with_its_examples_as_they_are(page, server, api):
    def step(summary, files=(), **fields):
        assert summary.removesuffix(", or a ZIP of them") in page.inner_text(".info")
        block = page.locator(".opblock", has=page.get_by_text(summary, exact=True))
        block.locator(".opblock-summary-control").click()
        expect(block.locator(".execute")).to_be_visible()
        for place, file in enumerate(files):
            if place:
                block.get_by_role("button", name="Add string item").click()
            block.locator("[type=file]").nth(place).set_input_files(file)
        for name, value in fields.items():
            block.get_by_placeholder(name, exact=True).fill(value)
        # Swagger UI takes in what was typed a third of a second later.
        page.wait_for_timeout(700)
        with page.expect_response(re.compile("/v1/")) as answer:
            block.locator(".execute").click()
        assert answer.value.ok, answer.value.text()
        expect(block.get_by_text("Server response")).to_be_visible()
        block.locator(".opblock-summary-control").click()
        return answer.value.json()

    page.goto("/docs")
    page.locator(".auth-wrapper .authorize").click()
    page.locator(".auth-container input").fill(server.key("admin"))
    page.locator(".auth-container .authorize").click()
    page.reload()
    assert page.locator(".opblock-tag").first.get_attribute("data-tag") == "Vacancies"

    vacancy = step("Create a vacancy from its advert")
    one, *several = as_files(CVS)
    step("Upload a CV", [one], vacancy_id=vacancy["id"])
    batch = step("Upload many CVs, or a ZIP of them", several, vacancy_id=vacancy["id"])
    assert batch["total"] == len(several)
    api.settled_ranking(vacancy)
    ranked = step("Read a vacancy's ranking", id=vacancy["id"])["items"]
    assert [each["status"] for each in ranked] == ["screened"] * 3 + ["needs_review"]
    step("Record a person's decision", id=ranked[0]["id"])
    assert outcomes(api, vacancy)[0] == "advanced"
    assert step("Run a bias audit")["status"] in ("pending", "done")
