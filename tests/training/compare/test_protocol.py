"""Splits, samples, clocks and the figures that are made of outcomes."""

from collections import Counter

import numpy as np
import pytest

from evenhand.audit.render.page import to_html
from evenhand.audit.render.pdf import to_pdf
from evenhand.errors import UserError
from evenhand.pipeline.passage import Passage
from evenhand.training.compare.cases import Case, sample
from evenhand.training.compare.clock import charge, cpu_seconds, shared
from evenhand.training.compare.document import document, verdict
from evenhand.training.compare.leak import leak
from evenhand.training.compare.plan import FULL
from evenhand.training.compare.result import ACTIVE
from evenhand.training.compare.scores import compared
from evenhand.training.compare.splits import TOO_ALIKE, people, split
from evenhand.training.compare.table import Entry
from evenhand.training.compare.trial import Outcome, Study
from evenhand.training.dataset import Record
from evenhand.training.examples import Example


def case(text, label, person="", **groups):
    passage = Passage(text=text, neutral=text, kind="text", section="work")
    return Case(Example([passage], [label], groups=groups), person)


def words(seed, count=30):
    return " ".join(f"w{n}" for n in np.random.default_rng(seed).integers(10**6, size=count))


def test_copies_and_a_persons_cvs_stay_on_one_side():
    cases = [case(words(n), "AB"[n % 2]) for n in range(40)]
    cases[2] = case(words(2), "A", "p1")
    cases += [case(words(0), "B"), case(words(1) + " netball", "B"), case(words(99), "B", "p1")]
    vectors = np.eye(43)[[*range(40), 0, 1, 42]]
    whose, notes = people(cases, vectors)
    assert notes == ["Further CVs of one person, or copies, kept with the first: 3."]
    splits = split([Case(c.example, person) for c, person in zip(cases, whose, strict=True)], 10)
    for train, test in splits:
        assert [row in test for row in (0, 1, 2)] == [row in test for row in (40, 41, 42)]
        assert sorted([*train, *test]) == list(range(43))
        assert min(Counter(cases[row].example.labels[0] for row in test).values()) >= 3
    assert Counter(row for _, test in splits for row in test) == dict.fromkeys(range(43), 2)
    assert len({tuple(test) for _, test in splits}) == 10


def test_cvs_from_one_template_get_a_warning_and_mere_copies_a_refusal():
    alike = [case(f"{words(n % 2)} w{n}", "AB"[n % 2]) for n in range(20)]
    vectors = np.eye(2)[np.arange(20) % 2]
    assert people(alike, vectors)[1] == [TOO_ALIKE]
    with pytest.raises(UserError, match="two domains with 5 different"):
        people(alike[:2] * 10, vectors)


def test_a_sample_keeps_proportions_and_rare_labels():
    labels = ["A"] * 900 + ["B"] * 300 + ["C"] * 5
    records = [Record("", "x" * 5000, [label]) for label in labels]
    assert Counter(r.labels[0] for r in sample(records, 625_000)) == {"A": 90, "B": 30, "C": 5}
    assert sample(records, None) == records


def test_shared_work_is_done_once_and_costs_each_model_the_same():
    calls = []
    work = shared(1)(lambda: calls.append(charge(100)))
    start = cpu_seconds()
    work(), work()
    assert len(calls) == 1
    assert cpu_seconds() - start == pytest.approx(200, abs=1)


def test_a_leak_is_what_an_embedding_adds_to_the_domain():
    random = np.random.default_rng(0)
    classes = random.integers(2, size=1000)
    groups = np.where(random.random(1000) < 0.8, classes, 1 - classes)
    noise, halves = random.normal(size=(1000, 5)), np.arange(1000).reshape(2, -1)
    assert leak(noise + 5 * classes[:, None], groups, classes, *halves) == pytest.approx(
        0.5, abs=0.1
    )
    assert leak(noise + 5 * groups[:, None], groups, classes, *halves) > 0.99


@pytest.fixture(scope="module")
def found():
    """Women are the odd rows of each domain. Each model is wrong on the rows given."""
    cases = [
        case(words(n, 10 + n), "A" if n < 300 else "<B>", str(n), sex="MF"[n % 2])
        for n in range(400)
    ]
    study = Study(cases, ["A", "<B>"], split(cases, FULL.splits), {}, [])
    rows = np.arange(400)

    def outcomes(wrong, splits=FULL.splits):
        answers = study.classes ^ wrong
        return [
            Outcome(predicted=answers[test].tolist(), changed=[], train_seconds=1, ms_per_cv=2)
            for _, test in study.splits[:splits]
        ]

    women = rows % 10 == 1
    models = {
        ACTIVE: outcomes(women),
        "<b>better</b>": outcomes(rows < 0),
        "the same": outcomes(women),
        "the same, on two splits": outcomes(women, 2),
        "fair but worse": outcomes(rows % 10 < 4),
        "blind to the minority": outcomes(rows >= 300),
    }
    return compared(study, {Entry(name, "svm", len(o), list): o for name, o in models.items()})


def test_figures(found):
    models = {model.name: model for model in found.models}
    active, blind = models[ACTIVE], models["blind to the minority"]
    assert (active.accuracy, active.gap) == pytest.approx((0.9, 0.2))
    assert (found.judged_by, active.significant_gaps) == (["sex"], ["sex"])
    assert (blind.accuracy, blind.minority_f1, blind.macro_f1) == pytest.approx((0.75, 0, 3 / 7))
    assert [band.accuracy for band in blind.accuracy_by_length] == pytest.approx([1, 1, 33 / 133])
    # Exact at best, and four models are tested.
    assert 4 * 2 / 2**15 <= models["<b>better</b>"].p_value < 0.01
    assert (models["the same"].p_value, models["the same, on two splits"].p_value) == (1, None)
    assert models["the same, on two splits"].gap_difference == 0
    assert [model.name for model in found.models if model.beats_active] == ["<b>better</b>"]


def test_the_report_names_and_marks_what_beats_the_active_model(found):
    assert verdict(found)[0].endswith("gap: <b>better</b> (accuracy +10.0, gap -20.0).")
    page = to_html(document(found))
    assert "&lt;b&gt;better&lt;/b&gt; ◆" in page
    assert "<b>" not in page.lower()
    assert page.count("<circle") == 6 + 4  # the models, and the key
    assert to_pdf(document(found)).startswith(b"%PDF")
