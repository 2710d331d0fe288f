from evenhand.audit.outcomes import audit_file


def create_application(api, vacancy, **answers):
    cv = api.upload(b"", vacancy)
    api.put(f"/candidates/{cv['candidate_id']}/demographics", json=answers).raise_for_status()
    return cv["id"]


def get_counts(table):
    return {r["group"][0]: (r["hits"], r["applicants"]) for r in table["rows"] if r["applicants"]}


def assert_rows_reproduce_tables(api, audit):
    rows = api.get(f"/audits/{audit['id']}/files/rows.csv").raise_for_status().content
    assert audit_file(rows).model_dump(mode="json")["tables"] == audit["tables"]


def test_decisions_are_audited_by_stage(api, vacancy):
    histories = [
        [("rejected", None)],
        [("rejected", "CV screen")],
        [("advanced", "CV screen"), ("advanced", "On-site"), ("rejected", "onsite")],
        # Only the last decision was sent.
        [("rejected", "On-site")],
        [("advanced", "CV screen"), ("withdrawn", "On-site")],
    ]
    applications = [("Female", history) for history in histories]
    applications += [("Male", [("advanced", "CV screen"), ("hired", "On-site")])] * 3
    # A hire is often recorded without a stage.
    applications += [("Male", [("advanced", "CV screen"), ("hired", None)])]
    applications += [("Male", [("hired", None)])]
    by_cv = {create_application(api, vacancy, sex=sex): history for sex, history in applications}
    for screening in api.ranking(vacancy):
        for outcome, stage in by_cv[screening["cv_id"]]:
            decision = {"outcome": outcome, "stage": stage}
            api.post(f"/screenings/{screening['id']}/decisions", json=decision).raise_for_status()

    audit = api.finished_audit(vacancy_id=vacancy["id"], replay=False)

    tables = [
        table for table in audit["tables"] if table["hiring_stage"] and table["by"] == ["sex"]
    ]
    assert [(table["hiring_stage"], get_counts(table)) for table in tables] == [
        ("Before any named stage", {"Male": (5, 5), "Female": (4, 5)}),
        ("CV screen", {"Male": (5, 5), "Female": (3, 4)}),
        ("On-site", {"Male": (5, 5), "Female": (0, 2)}),
    ]
    assert tables[2]["not_counted"] == {"not_reached": 2, "withdrawn": 1}
    assert_rows_reproduce_tables(api, audit)


def test_unrecognised_answers_are_compared(api, vacancy):
    # Release 0.1.0 stored the literal "unrecognised" in place of an answer's text.
    for answer in ["Martian"] * 5 + ["unrecognised"] * 4 + ["Venusian", "Pakistani", "Indian"]:
        create_application(api, vacancy, race=answer)

    audit = api.finished_audit(vacancy_id=vacancy["id"], replay=False)

    sizes = {(*row["by"], *row["group"]): row["steps"]["applied"] for row in audit["funnel"]}
    assert sizes["race", "Martian"] == sizes["race", "Unrecognised answers"] == 5
    assert (sizes["race", "Asian"], sizes["detailed_ethnicity", "Pakistani"]) == (2, 1)
    assert "Venusian" not in api.get(f"/audits/{audit['id']}/files/rows.csv").text
    assert_rows_reproduce_tables(api, audit)
