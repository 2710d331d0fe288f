import json
from datetime import date

import pytest

from evenhand.cli.batch import Batch, screen_files
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.skills import Candidate, Doubt
from evenhand.pipeline.summary import Summariser, SummaryUnavailable, extract
from evenhand.pipeline.summary.suggest import plausible, suggest
from evenhand.settings import Settings
from tests import samples
from tests.chat_endpoint import build_completion


@pytest.fixture
def summariser(endpoint, linker):
    return Summariser(Settings(llm_url=endpoint.url, llm="tiny", llm_api_key="sesame"), linker)


def faithful(question):
    notes = [line[2].lower() + line[3:] for line in question.splitlines()]
    return f"Back then, the candidate {', and '.join(notes).replace('lead ', 'led ')}."


def test_an_endpoint_writes_the_summary_from_neutral_evidence(summariser, endpoint, screened):
    endpoint.reply = faithful
    summary = summariser.summarise(*screened())
    assert summary.source == "llm"
    assert "ran biweekly payroll for 55 employees" in summary.text
    assert {(path, key, body["model"]) for path, key, body in endpoint.requests} == {
        ("/v1/chat/completions", "Bearer sesame", "tiny")
    }
    sent = json.dumps(endpoint.requests)
    assert not [word for word in ("NAME", "Tallowby", "2020", "church") if word in sent]


@pytest.mark.parametrize("answer", ["She is a gifted 34-year-old CFO.", "```json\n{}\n```"])
def test_what_fails_the_check_is_replaced_by_quotations(summariser, endpoint, screened, answer):
    endpoint.reply = lambda _: answer
    profile, vectors, skills = screened()
    summary = summariser.summarise(profile, vectors, skills)
    assert (summary.source, summary.text.count("“"), summary.suggested_skills) == ("extract", 3, [])
    assert summary.text.split(". ")[0] == extract(profile, skills).text.split(". ")[0]


def test_one_good_sentence_does_not_make_it_the_llms(summariser, endpoint, screened):
    endpoint.reply = lambda question: faithful(question) if "payroll" in question else "No."
    summary = summariser.summarise(*screened())
    assert (summary.source, summary.text.count("“")) == ("extract", 2)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, b"sesame is wrong"), "answered 401"),
        ((200, b"<html>Sign in</html>"), "chat completion"),
        ((200, b'{"choices": []}'), "chat completion"),
    ],
)
def test_a_failing_endpoint_is_named_without_secrets(summariser, endpoint, screened, reply, cause):
    endpoint.reply = lambda _: reply
    with pytest.raises(SummaryUnavailable, match=cause) as failure:
        summariser.summarise(*screened())
    assert "sesame" not in str(failure.value)


def test_an_endpoint_that_has_stopped_is_unavailable(summariser, endpoint, screened):
    endpoint.shutdown()
    endpoint.server_close()
    with pytest.raises(SummaryUnavailable, match="could not be reached"):
        summariser.summarise(*screened())


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        (lambda _: "The line shows: stocktaking.", ["Stocktaking"]),
        (lambda _: "The line shows: none.", []),
        (lambda _: "The line shows: Leadership.", []),
        (lambda question: question.removeprefix("Skills: ").split(";")[0], []),
    ],
    ids=["an entry", "none", "not retrieved", "always the first"],
)
def test_only_a_steady_choice_of_a_retrieved_entry_is_suggested(summariser, endpoint, reply, names):
    endpoint.reply = reply
    text = "Counted the goods on every shelf each quarter."
    passages = [Passage(text=text, neutral=text, kind="text", section="work")]
    entries = [Candidate(name=name, similarity=0.75) for name in ("Buying", "Stocktaking")]
    suggested = suggest(summariser.llm, passages, [Doubt(passage=0, candidates=entries)])
    assert [(skill.name, skill.evidence) for skill in suggested] == [(n, [text]) for n in names]


def test_a_distant_entry_is_offered_only_if_the_line_has_its_words():
    def offered(line, similarity):
        names = ("Cycle counting", "Vendor management")
        return plausible(line, [Candidate(name=name, similarity=similarity) for name in names])

    assert offered("Paid vendors and counted stock", 0.6) == []
    assert offered("Paid vendors and counted stock", 0.68) == ["Vendor management"]
    assert offered("Managed a dozen vendors", 0.6) == ["Vendor management"]
    assert offered("Attended a course on managing vendors", 0.8) == []


def test_a_failing_endpoint_costs_the_command_no_result(endpoint, tmp_path, capsys):
    endpoint.reply = lambda _: (500, b"")
    file = tmp_path / "cv.txt"
    file.write_text(samples.ACCOUNTANT)
    batch = Batch(Settings(llm_url=endpoint.url), None, date(2026, 1, 1), summaries=True)
    results = list(screen_files(batch, [str(file)] * 2))
    assert [(r.status, r.summary.source) for r in results] == [("screened", "extract")] * 2
    assert capsys.readouterr().err.count("answered 500") == 1


@pytest.mark.parametrize("names_parameter", [True, False])
@pytest.mark.parametrize(
    "unsupported",
    [
        ["max_tokens"],
        ["temperature"],
        ["temperature", "max_tokens"],
        ["max_tokens", "max_completion_tokens"],
    ],
)
def test_rejected_parameters_are_not_sent_again(
    summariser, endpoint, screened, unsupported, names_parameter
):
    def reply(question):
        for name in unsupported:
            if name in endpoint.requests[-1][2]:
                return 400, f"Unsupported: {name if names_parameter else 'request'}".encode()
        return faithful(question)

    endpoint.reply = reply
    assert summariser.summarise(*screened()).source == "llm"
    endpoint.requests.clear()
    summariser.summarise(*screened())
    assert not [body for _, _, body in endpoint.requests if body.keys() & unsupported]


@pytest.mark.parametrize(
    ("truncated_content", "wrap_answer"),
    [
        (None, str),
        ("", str),
        ("<think>Back then", "<think>Hm.\nSo.</think>\n\n{}".format),
        ("Okay, the user wants", "Okay.</think>{}".format),
        ([], lambda answer: [{"type": "thinking"}, {"type": "text", "text": answer}]),
    ],
)
def test_reasoning_model_gets_more_tokens(
    summariser, endpoint, screened, truncated_content, wrap_answer
):
    def reply(question):
        if endpoint.requests[-1][2]["max_tokens"] < 1000:
            return build_completion(truncated_content, "length")
        return build_completion(wrap_answer(faithful(question)))

    endpoint.reply = reply
    assert summariser.summarise(*screened()).source == "llm"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (build_completion(None), "llm_empty_answer"),
        (build_completion(" "), "llm_empty_answer"),
        (build_completion("<think>Hm.</think>"), "llm_empty_answer"),
        (build_completion("<think>Hm"), "llm_empty_answer"),
        (build_completion(None, "length"), "llm_truncated_answer"),
        (build_completion("Okay, the user wants", "length"), "llm_truncated_answer"),
        ((400, b"max_tokens, temperature"), "llm_request_rejected"),
        ((429, b""), "llm_unavailable"),
    ],
)
def test_persistent_failure_has_a_reason(summariser, endpoint, screened, reply, reason):
    endpoint.reply = lambda _: reply
    with pytest.raises(SummaryUnavailable) as caught:
        summariser.summarise(*screened())
    assert caught.value.failure.reason == reason
    assert len(endpoint.requests) <= 5
