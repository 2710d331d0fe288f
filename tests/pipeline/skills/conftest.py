import pytest

from evenhand.pipeline.passage import Passage


@pytest.fixture(scope="session")
def cv(encoder):
    """Passages and their vectors, as `link` takes them."""

    def build(*texts, kind="text", section="work"):
        passages = [Passage(text=text, neutral=text, kind=kind, section=section) for text in texts]
        return passages, encoder.skim(texts)

    return build


@pytest.fixture(scope="session")
def states(linker, cv):
    """The state of each skill that one passage names."""

    def read(text, **where):
        return {
            skill.name: mention.state
            for skill in linker.link(*cv(text, **where))
            for mention in sorted(skill.mentions, key=lambda each: each.state == "held")
            if mention.how == "alias"
        }

    return read
