"""Has the LLM write a summary's sentences, and keeps of them what the check bears out."""

from contextlib import suppress

from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.model_cache import get_model_version, prepared
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.skills import FoundSkill, SkillLinker
from evenhand.pipeline.summary.check import supported
from evenhand.pipeline.summary.clauses import phrasings
from evenhand.pipeline.summary.compose import compose
from evenhand.pipeline.summary.evidence import topics
from evenhand.pipeline.summary.result import Summary, SummaryUnavailable
from evenhand.pipeline.summary.suggest import suggest
from evenhand.pipeline.summary.tasks import Llm, task
from evenhand.settings import Settings, usable_cores


def load_llm(settings: Settings, threads: int | None) -> Llm:
    # Imported here, so that screening without summaries loads neither runtime.
    if settings.llm_url:
        from evenhand.pipeline.summary.remote import RemoteLlm

        key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else None
        return RemoteLlm(settings.llm_url, settings.llm, key)

    from evenhand.pipeline.summary.local import LocalLlm

    # Its threads meet after every layer. Were one to share a core with other work, the rest
    # would wait for it each time, and a summary would take minutes.
    return LocalLlm(prepared("llm", settings), threads or min(max(usable_cores() // 2, 1), 4))


class Summariser:
    def __init__(self, settings: Settings, linker: SkillLinker, threads: int | None = None) -> None:
        self.llm = load_llm(settings, threads)
        self.linker = linker
        self._llm_version = settings.llm if settings.llm_url else get_model_version("llm", settings)

    def summarise(self, profile: Profile, vectors: Vectors, skills: list[FoundSkill]) -> Summary:
        """Raises SummaryUnavailable when a configured endpoint fails."""
        chosen = topics(profile, skills, vectors)
        questions = ["\n".join(f"- {note}" for note in topic.notes) for topic in chosen]
        allowed = (text for topic in chosen for text in phrasings(topic.notes))
        answers = self.llm.answer(task("write"), questions, allowed)
        checked = [
            (topic, supported(answer, topic.notes))
            for topic, answer in zip(chosen, answers, strict=True)
        ]
        summary = compose(profile, skills, checked)
        doubts = self.linker.doubtful(profile.passages, vectors)
        # Suggestions are optional: their failure must not discard the summary.
        with suppress(SummaryUnavailable):
            summary.suggested_skills = suggest(self.llm, profile.passages, doubts)
        summary.llm_version = self._llm_version
        return summary
