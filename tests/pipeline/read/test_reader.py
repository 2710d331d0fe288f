import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from PIL import Image

from evenhand.pipeline.read import Reader, read
from evenhand.pipeline.review import NeedsReview


@pytest.fixture
def reader():
    with closing(Reader()) as reader:
        yield reader


@pytest.fixture
def tesseract(tmp_path, monkeypatch):
    """Puts a misbehaving Tesseract first on the path, and returns where it writes its pid."""

    def install(script):
        program = tmp_path / "tesseract"
        program.write_text(f"#!/bin/sh\necho $$ > {tmp_path}/pid\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        return tmp_path / "pid"

    return install


def ends(pid):
    for _ in range(400):
        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            process.wait(0.05)
        except psutil.NoSuchProcess:
            return True
        except psutil.TimeoutExpired:
            continue
    return False


def test_same_answers_as_in_process(reader, sheet):
    data = sheet().cv().put(50, 400, "Terraform", grey=1).data()
    assert reader.read(data) == read(data)
    with pytest.raises(NeedsReview, match="blank"):
        reader.read(b"")


def test_threads_get_their_own_answers(reader):
    texts = [f"Applicant {number} " * 9000 + "end" for number in range(6)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda text: reader.read(text.encode()).text, texts)) == texts


def test_works_inside_a_pools_worker():
    code = "__import__('evenhand.pipeline.read').pipeline.read.Reader().read(b'Nurse').text"
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(eval, (code,)) == "Nurse"


def test_crash_costs_one_file(tesseract, sheet, saved):
    tesseract("kill -9 $PPID")
    with closing(Reader()) as reader:
        with pytest.raises(NeedsReview, match="reader_crashed"):
            reader.read(saved(sheet().cv().image()))
        assert reader.read(b"Nurse").text == "Nurse"


def test_timeout_costs_one_file(reader):
    reader._child.send_signal(signal.SIGSTOP)  # a parser that hangs
    stuck = reader._child.pid
    reader._seconds, usual = 0.2, reader._seconds
    with pytest.raises(NeedsReview, match="timeout"):
        reader.read(b"Nurse " * 50_000)
    reader._seconds = usual
    assert ends(stuck)
    assert reader.read(b"Nurse").text == "Nurse"


def test_memory_cap(saved):
    with closing(Reader(memory_bytes=250 << 20)) as reader:
        with pytest.raises(NeedsReview, match=r"too_large|reader_crashed"):
            reader.read(saved(Image.new("1", (10_000, 10_000))))
        assert reader.read(b"Nurse").text == "Nurse"


def test_child_and_tesseract_die_with_the_parent(tesseract, sheet, saved, tmp_path):
    pid_file = tesseract('kill -9 "$READER_PARENT"; exec sleep 600')
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    code = (
        "import os, sys; from evenhand.pipeline.read import Reader;"
        "os.environ['READER_PARENT'] = str(os.getpid()); Reader().read(sys.stdin.buffer.read())"
    )
    scan = saved(sheet().cv().image())
    subprocess.run(
        [sys.executable, "-c", code], input=scan, env=os.environ | {"TMPDIR": str(scratch)}
    )
    assert ends(int(pid_file.read_text()))
    assert not list(scratch.iterdir())


@pytest.fixture
def patch_child(tmp_path, monkeypatch):
    """Returns a function that runs Python `source` at the start of each later reader process."""

    def install(source):
        (tmp_path / "sitecustomize.py").write_text(source)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return install


@pytest.mark.parametrize("error_type", ["KeyError", "ValueError", "OSError"])
def test_unexpected_exception_is_logged_without_cv_text(patch_child, caplog, error_type):
    patch_child(
        "from evenhand.pipeline.read import plain_text\n"
        f"def parse_badly(text, findings): raise {error_type}(text)\n"
        "plain_text.read_text = parse_badly"
    )
    with closing(Reader()) as reader, pytest.raises(NeedsReview) as caught:
        reader.read(b"Robin Example")
    assert caught.value.reason == "parser_error"
    assert f"{error_type} at " in caplog.text
    assert "sitecustomize.py:2 parse_badly" in caplog.text
    assert "Robin" not in caplog.text + caught.value.detail


def test_full_disk_during_ocr_is_not_attributed_to_the_file(patch_child, sheet, saved):
    patch_child(
        "import errno, PIL.Image\n"
        "def save(*_, **__): raise OSError(errno.ENOSPC, '')\n"
        "PIL.Image.Image.save = save"
    )
    with closing(Reader()) as reader, pytest.raises(OSError, match="No space left"):
        reader.read(saved(sheet().cv().image()))


def test_ocr_is_single_threaded_and_survives_deletion_of_the_scratch_directory(
    tesseract, sheet, saved, tmp_path
):
    program = shutil.which("tesseract")
    tesseract(f'echo "$OMP_THREAD_LIMIT $1" > {tmp_path}/call; exec {program} "$@"')
    scan = saved(sheet().cv().image())
    with closing(Reader()) as reader:
        reader.read(scan)
        shutil.rmtree(reader._scratch)
        assert reader.read(scan).text.startswith("Robin Example")
        # "tess_" is the prefix of pytesseract's temporary files.
        assert (tmp_path / "call").read_text().startswith(f"1 {reader._scratch}/tess_")
        assert not list(Path(reader._scratch).iterdir())
