"""From an employer's data to an evaluated model. It runs in the child process of `job.run`."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from evenhand.pipeline.classify import DOMAINS, DomainModel
from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import unpacked
from evenhand.pipeline.skills import Repository
from evenhand.training.corpus import Corpus
from evenhand.training.evaluate import evaluate, hits
from evenhand.training.examples import Embeddings, Example
from evenhand.training.fit import fit
from evenhand.training.job import Job, Progress, Screened, Weights
from evenhand.training.labels import check_enough, read_labelled
from evenhand.training.options import NO_LEVEL
from evenhand.training.rows import Rows
from evenhand.training.synthetic import written_cvs

# Synthetic CVs of each standard domain, so that an adapted model keeps those that the data lacks.
REMINDERS = 60


def learn(job: Job, progress: Progress) -> Weights:
    def stage(name: str, start: float, end: float) -> Callable[[float], None]:
        progress(name, start)
        return lambda done: progress(name, start + done * (end - start))

    options, active = job.options, DomainModel.from_bytes(job.active.model)
    reading = stage("Reading CVs", 0, 0.4 if options.tune_encoder else 0.9)
    corpus = Corpus(job.settings, datetime.now(UTC).date(), Repository(job.skills))
    examples, domains, notes = _examples(job, corpus, active.card.domains, reading)
    start = _start(domains, corpus, active if isinstance(job.source, Screened) else None)
    check_enough((example.labels for example in examples), domains, anew=not start)
    if start:
        domains = start.card.domains
        notes.append(f"Training went on from the model {start.version}.")
    if set(domains) == set(DOMAINS):
        examples += written_cvs(REMINDERS, corpus.skills_in)

    rows, archive = Rows(examples, corpus.embed), None
    if options.tune_encoder:
        # Imported here: sentence-transformers takes seconds to load.
        from evenhand.training.contrastive import training_pairs, tuned_encoder

        tuning = stage("Fine-tuning the encoder", 0.4, 0.7)
        usual = hits(fit(rows, domains, options.name, options, start), rows).mean()
        notes.append(f"With the encoder as it was, accuracy would be {usual:.1%}.")
        archive = tuned_encoder(job.settings, training_pairs(rows.real, job.skills), tuning)
        rows = Rows(examples, Embeddings(Encoder(unpacked(archive, job.settings))))

    progress("Fitting the model", 0.9)
    model = fit(rows, domains, options.name, options, start)
    progress("Measuring it", 0.95)
    plain = fit(rows, domains, "plain", NO_LEVEL, start) if rows.declared else None
    rival = None
    if set(active.card.domains) == set(domains):
        if job.active.encoder:
            rival = (active, Embeddings(Encoder(unpacked(job.active.encoder, job.settings))))
        elif active.encoder_version == corpus.embed.encoder.version:
            rival = (active, corpus.embed)
    model.card.evaluation = evaluate(model, rows, plain, rival)
    model.card.evaluation.notes = notes
    return Weights(model.to_bytes(), archive)


def _examples(
    job: Job, corpus: Corpus, active_domains: list[str], progress: Callable[[float], None]
) -> tuple[list[Example], list[str], list[str]]:
    """The examples, their domains, and notes on what was left out."""
    if isinstance(job.source, Screened):
        for example, packed in job.source.examples:
            if packed:
                corpus.embed.remember((passage.neutral for passage in example.passages), packed)
        return [example for example, _ in job.source.examples], active_domains, job.source.notes
    dataset, domains = read_labelled(job.source, job.options)
    examples, notes = corpus.examples(dataset.records, progress)
    return examples, domains, dataset.notes + notes


def _start(domains: Sequence[str], corpus: Corpus, own: DomainModel | None) -> DomainModel | None:
    """A model that knows these domains already, if there is one."""
    if set(domains) != set(DOMAINS):
        return own
    shipped = DomainModel.shipped()
    return shipped if shipped.encoder_version == corpus.embed.encoder.version else own
