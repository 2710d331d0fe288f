import io
import tarfile
import zipfile
from uuid import uuid4

import docx
import pytest

from evenhand.service.imports.files import MAX_FILES, Refusal, files_in
from evenhand.service.problems import Problem
from tests import samples
from tests.waiting import eventually


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def word_file(text):
    document, stream = docx.Document(), io.BytesIO()
    for line in text.splitlines():
        document.add_paragraph(line)
    document.save(stream)
    return stream.getvalue()


def send(client, files, **fields):
    return client.post("/cvs/bulk", data=fields, files=[("files", each) for each in files.items()])


def finished(client, batch):
    eventually(lambda: not client.get(f"/batches/{batch['id']}").json()["pending"])
    return client.get(f"/batches/{batch['id']}").json()


def test_files_and_zips_each_get_a_result_and_are_not_added_twice(api, vacancy):
    nurse = f"{samples.NURSE}\n{uuid4()}"
    folder = {"a/nurse.txt": nurse, "b/again.txt": nurse, "a/blank.pdf": b"", "more.zip": b"PK"}
    clutter = {"a/": b"", "__MACOSX/a/._nurse.txt": b"x", "a/.DS_Store": b"x"}
    files = {"cvs.zip": zipped(folder | clutter), "clerk.docx": word_file(samples.CLERK)}

    batch = send(api, files, vacancy_id=vacancy["id"]).json()

    assert [(each["filename"], each["reason"]) for each in batch["refused"]] == [
        ("more.zip", "nested_zip")
    ]
    done = finished(api, batch)
    assert {each["filename"]: each["status"] for each in done["files"]} == {
        "a/nurse.txt": "screened",
        "b/again.txt": "screened",
        "a/blank.pdf": "needs_review",
        "clerk.docx": "screened",
    }
    assert (done["total"], done["duplicates"]) == (4, 1)
    ranking = api.ranking(vacancy)
    assert {each["cv_id"] for each in ranking} == {each["cv_id"] for each in done["files"]}
    send(api, files, vacancy_id=vacancy["id"]).raise_for_status()
    assert [each["id"] for each in api.ranking(vacancy)] == [each["id"] for each in ranking]


def test_a_recruiter_cannot_tell_which_file_got_which_result(api, server, vacancy):
    recruiter = server.client("recruiter")
    files = {f"Quillfeather {number:02}.txt": uuid4().bytes for number in range(12)}

    answer = send(recruiter, files, vacancy_id=vacancy["id"])

    batch = finished(api, answer.json())
    assert "Quillfeather" not in answer.text + recruiter.get(f"/batches/{batch['id']}").text
    names = {each["cv_id"]: each["filename"] for each in batch["files"]}
    by_time = sorted(recruiter.ranking(vacancy), key=lambda each: each["applied_at"])
    assert sorted(names.values()) == list(files)
    assert list(names.values()) != list(files)
    assert [names[each["cv_id"]] for each in by_time] != list(files)


def test_a_single_upload_goes_ahead_of_a_bulk_upload(api, server):
    with server.database() as database, database.transaction():
        # No worker can take a job meanwhile, so the queue can be read as it was written.
        database.execute("SELECT 1 FROM procrastinate_workers FOR UPDATE")
        bulk = send(api, {f"{n}.txt": uuid4().bytes for n in range(3)}).json()["files"]
        single = api.upload(uuid4().bytes, wait=False)
        priorities = dict(
            database.execute(
                "SELECT cvs.id::text, priority FROM procrastinate_jobs JOIN cvs"
                " ON (args->>'document_id')::bigint = document_id WHERE task_name = 'screen'"
            )
        )
    assert priorities[single["id"]] > max(priorities[each["cv_id"]] for each in bulk)


def test_file_names_can_be_the_candidates_ids_if_no_two_are_alike(api):
    one, other = uuid4().hex, uuid4().hex
    alike = {"cvs.zip": zipped({f"a/{other}.pdf": b"1", f"b/{other}.txt": b"2"})}

    [file] = send(api, {f"{one}.txt": b""}, names_are_ids=True).json()["files"]

    assert api.items("/candidates", external_id=one)[0]["id"] == file["candidate_id"]
    assert send(api, alike, names_are_ids=True).status_code == 422
    assert api.items("/candidates", external_id=other) == []


def with_size(data, size):
    """The ZIP's directory claims this size for every file."""
    head, *entries = data.split(b"PK\x01\x02")
    claimed = [each[:20] + size.to_bytes(4, "little") + each[24:] for each in entries]
    return b"PK\x01\x02".join([head, *claimed])


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (with_size(zipped({f"{n}.txt": b"x" for n in range(30)}), 20 * 2**20), 413),
        (zipped({f"{n}.txt": b"x" for n in range(MAX_FILES + 1)}), 413),
        (zipped({"folder/": b""}), 422),
    ],
    ids=["too much", "too many", "empty"],
)
def test_a_zip_past_a_limit_is_refused_unopened(data, status):
    with pytest.raises(Problem) as raised:
        files_in([("cvs.zip", data)])
    assert raised.value.status == status


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (with_size(zipped({"cv.txt": b"x"}), 2**31), "too_large"),
        (with_size(zipped({"cv.txt": b"x" * 2**20}), 10), "damaged"),
        (with_size(zipped({"cv.txt": b"x"}), 0), "damaged"),
        (zipped({"cv.txt": b"x"}, zipfile.ZIP_BZIP2), "unsupported_compression"),
        (zipped({"cv.txt": b"x"})[:-30], "damaged"),
    ],
    ids=["large", "larger than it says", "not as empty as it says", "bzip2", "cut short"],
)
def test_a_file_that_cannot_be_unpacked_says_why(data, reason):
    [file] = files_in([("cvs.zip", data)])
    with pytest.raises(Refusal) as raised:
        file.read()
    assert raised.value.reason == reason


def tarred(mode):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        archive.addfile(tarfile.TarInfo("cv.pdf"))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        *(
            (f"cvs.{how}", tarred(f"w:{how}"), "unsupported_archive")
            for how in ("", "gz", "bz2", "xz")
        ),
        ("cvs.zip", b"7z\xbc\xaf\x27\x1c", "unsupported_archive"),
        ("cvs.zip", zipped({"more.rar": b"Rar!\x1a\x07\x01\x00"}), "unsupported_archive"),
        ("cvs.zip", zipped({"Index.CSV": "name,file"}), "spreadsheet"),
        ("cvs.zip", b"", "damaged"),
    ],
    ids=["tar", "gz", "bz2", "xz", "7z", "rar", "index", "failed download"],
)
def test_a_file_of_many_people_does_not_become_one_candidate(name, data, reason):
    [file] = files_in([(name, data)])
    with pytest.raises(Refusal) as raised:
        file.read()
    assert raised.value.reason == reason


@pytest.mark.parametrize(
    "written",
    ["José".encode(), "Jose\u0301".encode(), "José".encode("cp437")],
    ids=["Linux", "macOS", "Windows"],
)
def test_a_name_is_read_as_each_system_writes_it(written):
    stand_in = "x" * len(written)
    data = zipped({f"{stand_in}.pdf": b"1"})
    [file] = files_in([("cvs.zip", data.replace(stand_in.encode(), written))])
    assert file.name == "José.pdf"
