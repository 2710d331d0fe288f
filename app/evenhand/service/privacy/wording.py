"""What candidates are told: the notice before screening, and each result in plain words."""

from collections.abc import Iterable

from evenhand.pipeline.result import Outline
from evenhand.pipeline.vacancy import Advert

PARTS = {
    "requirements": "how far your CV shows the listed requirements",
    "skills": "how far your CV shows the skills that the advert names",
    "work": "how close the work that you describe is to the job's",
    "jobs": "how close the jobs that you have held are to this one",
    "field": "how close your field of work is to the job's",
}
KINDS = {
    "essential": "Essential:",
    "desirable": "Desirable:",
    "ask_candidate": "Not scored, but you may be asked about:",
}
MET = {
    "yes": "Shown in your CV:",
    "partly": "Partly shown:",
    "no": "Your CV suggests that this is not met:",
    "not_stated": "Not found in your CV, which does not mean that you lack it:",
}
PEOPLE_DECIDE = "The software rejects nobody: a person makes every decision."


def notice(advert: Advert, contact: str, retention_days: int | None) -> str:
    kept = (
        f"We erase them {retention_days:,} days after we last receive or decide anything about "
        "you, unless you are still being considered for a job or the law requires us to keep them."
        if retention_days
        else "They are not erased automatically after a set time."
    )
    return _paragraphs(
        f"How applications for {advert.title} are screened",
        "We use an automated tool, Evenhand, to compare each CV with this job and give it a score "
        f"from 0 to 100, which orders the list that our recruiters read. {PEOPLE_DECIDE}",
        _list("The score rests on:", PARTS.values()),
        *(
            _list(heading, (each.text for each in advert.requirements if each.kind == kind))
            for kind, heading in KINDS.items()
        ),
        "The only source is the CV that you send. Before scoring, the tool removes the names, "
        "contact details, photo, birth date, home address, nationality, religion and family status "
        "that it finds. It also sorts your CV into fields of work and writes a short summary for "
        "recruiters. A CV that it cannot read gets no score and goes to a person. If you choose "
        "to tell us your sex, race or similar, that is kept apart, is used only to check and "
        "improve the tool's fairness, and is not looked at when your CV is scored.",
        f"We keep your CV, its results and our decisions. {kept}",
        "You may ask to be assessed by a person instead, without a score, or for another "
        "accommodation. You may also ask for a copy of your data with an explanation of your "
        f"result, or for your data to be erased. To ask, contact {contact}.",
    )


def explanation(result: Outline, title: str, cutoff: float) -> str:
    if result.reason == "manual_review_requested":
        return f"You asked to be assessed by a person for {title}, so your CV has no score."
    if result.status == "pending":
        return f"Your CV has not been compared with {title} yet."
    if result.score is None:
        return (
            f"The software could not assess your CV for {title}, so it has no score, not a low "
            f"one, and was listed for a person to read. Recruiters were told: {result.detail}"
        )
    side = "at or above" if result.score >= cutoff else "below"
    points = (
        f"{part.points:g} of {part.out_of:g} points for {PARTS.get(part.name, part.name)}"
        for part in result.score_parts
    )
    scored = [each for each in result.requirements if each.kind != "ask_candidate"]
    return _paragraphs(
        f"Your anonymised CV scored {result.score:g} out of 100 for {title}. That is {side} "
        f"{cutoff:g}, the score from which CVs were recommended to recruiters. {PEOPLE_DECIDE}",
        _list("The score is the sum of:", points),
        *(
            _list(
                heading,
                (
                    f"{each.text} ({each.kind})"
                    + "".join(f": “{quote}”" for quote in each.evidence[:1])
                    for each in scored
                    if each.met == met
                ),
            )
            for met, heading in MET.items()
        ),
    )


def _list(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in items]
    return "\n".join([heading, *lines]) if lines else ""


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
