import pytest

from evenhand.pipeline.model_cache import load_tagger
from evenhand.pipeline.passage import Passage
from evenhand.settings import Settings


@pytest.mark.parametrize(
    ("text", "section", "expected"),
    [
        ("Python, Lodestar, SQL; lodestar", "skills", ["Lodestar"]),
        ("Tools: Lodestar (advanced, 5 years) | Quillon 3", "skills", ["Lodestar", "Quillon 3"]),
        ("Lodestar: expert", "skills", ["Lodestar"]),
        ("Working knowledge of Lodestar; SQL and Quillon", "skills", ["Lodestar", "Quillon"]),
        (
            "Gute Kenntnisse in Lodestar, sehr gute Kenntnisse in der Buchhaltung",
            "skills",
            ["Lodestar"],
        ),
        ("SQL, [PERSONAL], [LINK], B2, advanced, 2019, etc.", "skills", []),
        ("Lodestar (currently learning); no experience with Quillon", "skills", []),
        ("Lodestar, Quillon", "other", []),
    ],
)
def test_unlinked_items(linker, text, section, expected):
    passage = Passage(text=text, neutral=text, kind="list", section=section)
    assert linker.find_unlinked([passage], load_tagger(Settings())) == expected
