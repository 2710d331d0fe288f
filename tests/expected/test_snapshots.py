import pytest

from evenhand.pipeline.version import PIPELINE_VERSION
from tests.expected.snapshots import (
    OUTPUT_DIRECTORY,
    VERSION_FILE,
    check_version,
    compute_outputs,
    find_differences,
    load_outputs,
    update_outputs,
)

WORDS = [f"word{index}" for index in range(50)]
SNAPSHOT = {"input_digest": "a", "score": 61.0, "skills": ["SQL"], "ocr_text": WORDS}


def test_outputs_match_the_stored_ones(settings):
    stored_outputs, stored_version = load_outputs(OUTPUT_DIRECTORY)
    outputs = compute_outputs(settings)

    check_version(stored_outputs, stored_version, outputs, PIPELINE_VERSION)
    message = "Run `python -m tests.expected.snapshots` and review the diff."
    assert list(find_differences(stored_outputs, outputs, "outputs")) == [], message
    assert stored_version == PIPELINE_VERSION, message


@pytest.fixture
def output_directory(tmp_path):
    (tmp_path / VERSION_FILE).write_text("1")
    update_outputs(tmp_path, {"cv.txt": SNAPSHOT}, 1)
    return tmp_path


@pytest.mark.parametrize(
    "change", [{"score": 61.3}, {"score": None}, {"skills": []}, {"ocr_text": WORDS[10:]}]
)
def test_changed_output_needs_a_new_version(output_directory, change):
    outputs = {"cv.txt": SNAPSHOT | change}
    with pytest.raises(SystemExit, match="PIPELINE_VERSION is 1"):
        update_outputs(output_directory, outputs, 1)
    assert load_outputs(output_directory) == ({"cv.txt": SNAPSHOT}, 1)

    update_outputs(output_directory, outputs, 2)
    assert load_outputs(output_directory) == (outputs, 2)


def test_difference_within_tolerance_is_not_written(output_directory):
    change = {"score": 61.1, "ocr_text": WORDS[1:]}
    update_outputs(output_directory, {"cv.txt": SNAPSHOT | change}, 1)
    assert load_outputs(output_directory) == ({"cv.txt": SNAPSHOT}, 1)


def test_inputs_can_be_edited_added_and_removed_without_a_new_version(output_directory):
    for outputs in ({"cv.txt": {"input_digest": "b", "score": 5}}, {"other.txt": SNAPSHOT}):
        update_outputs(output_directory, outputs, 1)
        assert load_outputs(output_directory) == (outputs, 1)
