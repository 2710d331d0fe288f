"""What a comparison is asked to do. The command imports this, so it imports nothing heavy."""

from dataclasses import dataclass
from pathlib import Path

from evenhand.training.job import Job

# A pass of this many splits tests every CV once.
FOLDS = 5
FAMILIES = ("evenhand", "svm", "forest", "mlp", "word2vec", "tuned", "transformer", "image")
TRANSFORMERS = ("google-bert/bert-base-uncased", "FacebookAI/roberta-base")
VISION = "openai/clip-vit-base-patch32"


@dataclass(frozen=True)
class Effort:
    # Splits for Evenhand's models and the SVMs; forests and MLPs; networks; and the slowest.
    # Holm's correction over 60 models needs 12 before any difference can be significant.
    splits: int = 15
    medium_splits: int = 15
    network_splits: int = 15
    slow_splits: int = 15
    # Data with more text than this is sampled.
    characters: int | None = None
    # How many CVs are also tested as counterfactual copies.
    probed: int = 1500
    # Word2Vec networks, and the fits that each search may try.
    words: int = 400
    hidden: int = 128
    epochs: int = 12
    trials: int = 24
    # Transformers: what they read, how many top layers learn, and the most CVs that they see.
    tokens: int = 256
    layers: int = 12
    passes: int = 3
    transformer_cvs: int | None = None
    # The side of a page's image.
    pixels: int = 224


FULL = Effort()
QUICK = Effort(
    splits=10,
    medium_splits=2,
    network_splits=2,
    slow_splits=1,
    characters=2_500_000,
    probed=200,
    words=64,
    hidden=48,
    epochs=8,
    trials=7,
)


@dataclass(frozen=True)
class Plan:
    # The data, the skills and the active model, as training takes them.
    job: Job
    # Keeps embeddings and finished splits, so that an interrupted run goes on.
    folder: Path
    effort: Effort = FULL
    families: tuple[str, ...] = FAMILIES
    # The heading of the column that says whose CV each row is.
    person: str | None = None
    encoders: tuple[str, ...] = ()
    transformers: tuple[str, ...] = TRANSFORMERS
    vision: str = VISION

    @property
    def vectors(self) -> Path:
        return self.folder / "vectors.db"
