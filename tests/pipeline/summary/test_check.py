import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.demo.cv import blocks
from evenhand.pipeline.summary.check import supported
from evenhand.pipeline.summary.clauses import Note
from evenhand.pipeline.summary.wording import is_duty, words

CLOSE = "Lead the month-end close for three entities in order to meet group deadlines"
COSTS = "Cut freight costs by 10% and raised warehouse output by 25%"
DUTIES = [
    duty.rstrip(".")
    for trade in blocks("trades").values()
    for duty in trade["duties"]
    if is_duty(words(duty), past_only=True)
]


@pytest.mark.parametrize(
    ("sentence", "notes"),
    [
        ("led the month-end close for three entities", [CLOSE]),
        ("raised warehouse output by 25%", [COSTS]),
        ("led the month-end close, and cut freight costs by 10%", [CLOSE, COSTS]),
        ("hired, trained and scheduled 12 cashiers", ["Hire, train and schedule 12 cashiers"]),
        ("delivered training to nurses", ["Delivered excellent training to nurses"]),
        ("raised $1,200.50 with C++ and Node.js", ["Raising $1,200.50 with C++ and Node.js"]),
        ("was responsible for weekly payroll", ["Was responsible for weekly payroll"]),
    ],
)
def test_faithful_sentences_pass(sentence, notes):
    assert supported(f"{sentence}.", notes) == sentence


@pytest.mark.parametrize(
    ("sentence", "note"),
    [
        # Numbers, and what they count.
        ("led the month-end close for four entities", CLOSE),
        ("cut freight costs by 25%", COSTS),
        ("raised freight costs by 10%", COSTS),
        ("moved 14 services from AWS to Azure", "Moved 14 services from Azure to AWS"),
        ("managed a budget of $2", "Managed a budget of $2.5 million"),
        # Titles, skills, praise and personal details from nowhere.
        ("led the month-end close as Controller", CLOSE),
        ("built data pipelines in C#", "Built data pipelines in C"),
        ("expertly led the month-end close", CLOSE),
        ("led the flawless month-end close", CLOSE),
        ("is a 34-year-old woman who led the month-end close", CLOSE),
        ("led her month-end close for three entities", CLOSE),
        # Negation and limits.
        ("handled cash payments daily", "Greeted guests but never handled cash payments daily"),
        ("ran the payroll system", "Ran the payroll system in a simulated company"),
        ("gave injections to patients", "Gave injections to patients under supervision"),
        ("approved large supplier payments", "Approved large supplier payments (as backup)"),
        # Who did what.
        ("designed the new bridge deck", "Helped survey and designed the new bridge deck"),
        ("built the new bridge deck", "Help design and build the new bridge deck"),
        ("audited 40 branch offices", "Led staff who tested tills and audited 40 branch offices"),
        ("sold car loans daily", "Train staff to open accounts and sell car loans daily"),
        ("wrote the test plans", "Reviewed the test plans"),
        # Not a sentence.
        ("handled all the damaged", "Handled all the damaged and returned goods"),
        ("", CLOSE),
    ],
)
def test_inventions_fail(sentence, note):
    assert supported(f"{sentence}.", [note]) == ""


@pytest.mark.parametrize(
    "ending",
    [", and won an award.", ". She is 34.", ", and cut freight costs by 10%.", ", raised ware"],
)
def test_a_sentence_is_kept_as_far_as_it_is_true(ending):
    assert supported(f"cut freight costs by 10%{ending}", [COSTS]) == "cut freight costs by 10%"


@given(st.sampled_from(DUTIES))
def test_every_clause_offered_to_the_llm_passes(duty):
    clauses = [text for _, _, text in Note(duty).clauses()]
    assert clauses
    assert [supported(clause, [duty]) for clause in clauses] == clauses


@given(st.sampled_from(DUTIES), st.integers(0, 20), st.sampled_from(["not", "she", "97", "best"]))
def test_no_added_word_survives(duty, place, added):
    parts = duty.split()
    parts.insert(place, added)
    assert added not in supported(" ".join(parts), [duty]).split()


@given(st.text())
def test_any_answer_is_survived_and_adds_nothing(answer):
    kept = supported(f"cut freight costs by 10% {answer}", [COSTS])
    assert {word.text for word in words(kept)} <= {word.text for word in words(COSTS)}
