from pathlib import Path
from random import Random

from evenhand.inference.labels import LINE_KINDS, SPAN_LABELS
from evenhand.training.annotations import (
    EXAMPLES_DIRECTORY,
    Segment,
    convert_dotin,
    parse_segments,
    read_json_lines,
    resolve_sex,
)
from evenhand.training.tagger.corpus import TrainingCorpus
from evenhand.training.tagger.lines import LineGenerator, TaggedLine

LANGUAGES = ["en", "de", "fr", "es", "pt", "it", "nl", "pl"]
TEST_SETS_DIRECTORY = Path(__file__).parents[2] / "benchmarks" / "test_sets"


def test_markup_is_parsed():
    markup = resolve_sex("<title>{Koch|Köchin}</title> bei <employer>Adler</employer>", "female")
    expected = [Segment("Köchin", "title"), Segment(" bei "), Segment("Adler", "employer")]
    assert parse_segments(markup) == expected


def test_dotin_label_that_spans_lines_is_split():
    xml = '<cv>\n"<label type="Designation">Head  Cook</label> at R&amp;D"</cv>'
    assert convert_dotin(xml) == ["<title>Head</title>", "<title>Cook</title> at R&D"]


def test_generated_lines_have_known_labels_and_no_markup():
    corpus = TrainingCorpus(
        occupation_titles={language: [["cook"]] for language in LANGUAGES},
        job_titles=["Clerk"],
        plain_sentences={language: ["Ran the payroll."] for language in LANGUAGES},
        dotin_lines=["<title>Clerk</title>"],
        degrees=[("bsc", "physics", "bachelor")],
        forenames=["Ada"],
        surnames=["Quill"],
    )
    lines = list(LineGenerator(corpus, Random(0)).generate(5000))
    assert {label for line in lines for _, label in line.segments} == {None, *SPAN_LABELS}
    assert {line.kind for line in lines} == {None, *LINE_KINDS}
    assert not [line.text for line in lines if "</" in line.text or "{" in line.text]


def test_labels_are_aligned_with_tokens(settings):
    from evenhand.inference.pretrained import fetch_pretrained_model
    from evenhand.training.tagger.network import load_pruned_tokenizer
    from evenhand.training.tagger.trainer import TaggedTensors

    tokenizer, _ = load_pruned_tokenizer(
        fetch_pretrained_model(settings.tagger_base_model).directory
    )
    line = TaggedLine(parse_segments("2019\t<title>Księgowa</title>, Łódź"))
    data = TaggedTensors([line], tokenizer)
    title_ids = data.token_ids[data.labels == SPAN_LABELS.index("title")]
    assert tokenizer.decode(title_ids.tolist()) == "Księgowa"


def test_long_test_sentences_are_not_training_examples():
    training, test = (
        {row["text"] for row in read_json_lines(path / "disclosures.jsonl")}
        for path in (EXAMPLES_DIRECTORY, TEST_SETS_DIRECTORY)
    )
    assert sum(len(text) > 40 for text in training & test) == 0
