"""An LLM behind an OpenAI-compatible endpoint, such as Ollama or vLLM."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import httpx

from evenhand.pipeline.summary.result import SummaryUnavailable
from evenhand.pipeline.summary.tasks import Task

# A model that has to be loaded first can take this long to give its first answer.
TIMEOUT = httpx.Timeout(120, connect=5)
# Added to the token limit of a reasoning model, whose reasoning counts against that limit.
REASONING_TOKENS = 4096
# Reasoning inside the content. The chat template may hold the opening tag, and a truncated
# answer lacks the closing tag.
_REASONING = re.compile(
    r"\A.*(?:</(?:think|thinking|thought|reasoning)>|\[/THINK])"
    r"|(?:<(?:think|thinking|thought|reasoning)>|\[THINK]).*",
    re.S | re.I,
)
# Errors name no URL and quote no response body: these can hold a password or a CV's text.
_ADVICE = "Check EVENHAND_LLM_URL (it usually ends in /v1), EVENHAND_LLM and EVENHAND_LLM_API_KEY."


@dataclass(frozen=True)
class RequestOptions:
    """The optional parameters that an endpoint accepts."""

    has_temperature: bool = True
    limit_parameter: str | None = "max_tokens"
    reasoning_tokens: int = 0

    def build_parameters(self, task: Task) -> dict[str, int]:
        parameters = {"temperature": 0} if self.has_temperature else {}
        if self.limit_parameter:
            answer_tokens = task.max_tokens + len(task.opening)
            parameters[self.limit_parameter] = answer_tokens + self.reasoning_tokens
        return parameters

    def drop_rejected(self, error_body: str) -> Self:
        """Replace the parameter that `error_body` names. If it names none, drop them all."""
        if self.limit_parameter == "max_tokens" and "max_tokens" in error_body:
            return replace(self, limit_parameter="max_completion_tokens")
        if self.has_temperature and "temperature" in error_body:
            return replace(self, has_temperature=False)
        return replace(self, has_temperature=False, limit_parameter=None)


class RemoteLlm:
    def __init__(self, url: str, model: str, api_key: str | None) -> None:
        self._url = url.rstrip("/") + "/chat/completions"
        self._model = model
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        # The options of the last request that succeeded.
        self._options = RequestOptions()

    def answer(self, task: Task, questions: Sequence[str], phrasings: Iterable[str]) -> list[str]:
        with httpx.Client(headers=self._headers, timeout=TIMEOUT) as client:
            return [self._request_answer(client, task, question) for question in questions]

    def _request_answer(self, client: httpx.Client, task: Task, question: str) -> str:
        """Adjust the options after each failure until none is left to try (5 requests at most)."""
        # The server applies the chat template and would obey control tokens in the text.
        messages = task.messages(question.replace("<", "‹").replace("[", "("))
        options = self._options
        while True:
            body = {"model": self._model, "messages": messages, **options.build_parameters(task)}
            response = self._send_request(client, body)
            try:
                answer = parse_answer(response, task.opening)
            except SummaryUnavailable as error:
                adjusted = options
                if response.status_code in (400, 422):
                    adjusted = options.drop_rejected(response.text)
                elif error.failure.reason in ("llm_empty_answer", "llm_truncated_answer"):
                    adjusted = replace(options, reasoning_tokens=REASONING_TOKENS)
                if adjusted.build_parameters(task) == options.build_parameters(task):
                    raise
                options = adjusted
            else:
                self._options = options
                return answer

    def _send_request(self, client: httpx.Client, body: dict[str, Any]) -> httpx.Response:
        try:
            return client.post(self._url, json=body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            detail = f"The LLM endpoint could not be reached ({type(error).__name__}). {_ADVICE}"
            raise SummaryUnavailable("llm_unavailable", detail) from None


def parse_answer(response: httpx.Response, opening: str) -> str:
    """Return the text after `opening`, without reasoning. Raises SummaryUnavailable."""
    if not response.is_success:
        is_transient = response.is_server_error or response.status_code in (408, 429)
        raise SummaryUnavailable(
            "llm_unavailable" if is_transient else "llm_request_rejected",
            f"The LLM endpoint answered {response.status_code}. {_ADVICE}",
        )
    try:
        choice = response.json()["choices"][0]
        content = choice["message"].get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        text = _REASONING.sub("", content).strip()
    except ValueError, LookupError, TypeError, AttributeError:
        detail = f"The LLM endpoint did not answer with a chat completion. {_ADVICE}"
        raise SummaryUnavailable("llm_invalid_response", detail) from None
    answer = text.removeprefix(opening).strip()
    is_truncated = choice.get("finish_reason") == "length"
    # Truncated text that lacks `opening` is reasoning without tags.
    if is_truncated and not (answer and text.startswith(opening)):
        raise SummaryUnavailable(
            "llm_truncated_answer",
            "The LLM reached its token limit before it answered. Turn off its reasoning, or set "
            "EVENHAND_LLM to another model.",
        )
    if not answer:
        raise SummaryUnavailable(
            "llm_empty_answer", "The LLM's answer was empty. Set EVENHAND_LLM to another model."
        )
    return answer
