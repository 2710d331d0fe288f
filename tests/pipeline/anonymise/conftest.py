import pytest

from evenhand.pipeline.anonymise import Anonymiser
from evenhand.pipeline.document import Document
from evenhand.pipeline.model_cache import load_tagger, prepared


@pytest.fixture(scope="session")
def anonymiser(settings):
    return Anonymiser(prepared("ner", settings), load_tagger(settings))


@pytest.fixture(scope="session")
def blind(anonymiser):
    return lambda text, hint=None: anonymiser.anonymise(Document.from_text(text), hint).text


@pytest.fixture(scope="session")
def cv():
    """A fictional CV, with more lines at the top, among the jobs or at the end."""

    def build(top="Orla Quennell", work="", end=""):
        parts = [
            top,
            "Summary\nAccountant with nine years in audit and month-end reporting.",
            "Experience\nSenior Accountant, Brightwater Foods\tJan 2019 - Present",
            "• Prepared monthly management accounts for four sites.",
            work,
            "Accountant, Harbour Freight\t2014 - 2017\n• Reconciled ledgers and ran payroll.",
            "Education\nBSc Accounting, Northfield University, 2013",
            "Skills\nExcel, SAP, IFRS, budgeting",
            end,
        ]
        return "\n".join(filter(None, parts))

    return build
