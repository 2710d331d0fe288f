import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.pipeline.skills import Repository


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Deployed on k8s", "Kubernetes"),
        ("POSTGRES tuning", "PostgreSQL"),
        ("wrote nodejs services", "Node.js"),
        ("Node JS services", "Node.js"),
        ("reports in PowerBI", "Power BI"),
        ("reports in Power\u202fBI", "Power BI"),
        ("slides in Power Point", "Microsoft PowerPoint"),
        ("Quick Books entries", "QuickBooks"),
        ("styled with CSS3", "CSS"),
        ("modern C++17 code", "C++"),
        ("C#.NET desktop work", ".NET"),
        ("audited to ISO9001", "ISO 9001"),
        ("ran month end close", "Month-end close"),
        ("built REST APIs", "REST APIs"),
        ("owned the P & L", "P&L management"),
        ("data visualization", "Data visualisation"),
        ("financial modeling", "Financial modelling"),
        ("pediatric ward", "Paediatrics"),
        ("labor relations", "Labour relations"),
        ("call center agent", "Call centre work"),
        ("valid driver’s license", "Driving licence"),
        ("Reconciled accounts", "Account reconciliation"),
        ("Reconciled all 40 customer accounts weekly", "Account reconciliation"),
        ("reconciliation of the accounts", "Account reconciliation"),
        ("Administered medications to residents", "Medication administration"),
        ("Drafted and negotiated vendor contracts", "Contract negotiation"),
        ("Drafted and negotiated vendor contracts", "Contract drafting"),
        ("Senior Software Engineer", "Software development"),
        ("Group Sales Manager", "Sales management"),
        ("Managed large infrastructure projects", "Project management"),
        ("He must know Salesforce.", "Salesforce"),
        ("Languages: C, R and Go", "C"),
        ("Languages: C, R and Go", "R"),
        ("Languages: C, R and Go", "Go"),
        ("Wrote services in Go", "Go"),
        ("Senior Go developer", "Go"),
        ("Statistics using R.", "R"),
        ("C/C++ firmware", "C"),
        ("knows word, excel and outlook", "Microsoft Word"),
        ("Tracked costs in excel", "Microsoft Excel"),
        ("Built a new React storefront", "React"),
        ("Java, Spring, Hibernate", "Spring"),
        ("Handled AP and AR", "Accounts payable"),
        ("Fluent in French", "French"),
        ("Spanish (B2)", "Spanish"),
        ("go", "Go"),
        ("Led internal and external audits", "Internal audit"),
        ("Contract and Vendor Management", "Contract management"),
        ("Financial analysis & reporting", "Financial reporting"),
        ("Accounts payable/receivable", "Accounts receivable"),
        ("Medical billing and coding", "Medical coding"),
    ],
)
def test_finds(linker, text, name):
    assert name in linker.names_in(text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Sold Vitamin C supplements", "C"),
        ("Treated hepatitis B and C", "C"),
        ("Medicare Parts A, B, C and D", "C"),
        ("Raised Series A, B and C rounds", "C"),
        ("English level C1", "C"),
        ("Briefed the C-suite", "C"),
        ("Led R&D", "R"),
        ("Sped up queries, and sped up builds", "Special education"),
        ("Worked in C wing", "C"),
        ("I excel at selling", "Microsoft Excel"),
        ("Helped students excel in school", "Microsoft Excel"),
        ("The go to person for Java", "Go"),
        ("Assisted with Go-Live", "Go"),
        ("Intern, Spring 2019", "Spring"),
        ("Graduated in Spring", "Spring"),
        ("Able to react quickly", "React"),
        ("React to emergencies", "React"),
        ("Gave access to files", "Microsoft Access"),
        ("Cleaned windows and doors", "Microsoft Windows"),
        ("Experienced in design", "Adobe InDesign"),
        ("Led a national sales force", "Salesforce"),
        ("The red is brighter", "Redis"),
        ("Gave 5 ml doses", "Machine learning"),
        ("Taught AP Biology", "Accounts payable"),
        ("Taught PE", "Professional Engineer licence"),
        ("Cooked French cuisine", "French"),
        ("Opened the German market", "German"),
        ("Cut, polish and inspect parts", "Polish"),
        ("Managed project budgets", "Project management"),
        ("Opened new accounts", "Accounting"),
        ("Managed accounts payable", "Management accounting"),
        ("Managed accounts payable", "Account management"),
        ("Bug triage", "Triage"),
        ("Medical billing and coding", "Programming"),
        ("Sales and project management", "Sales management"),
        ("Financial analysis and reporting lines", "Financial reporting"),
        ("Certified personal trainer", "Training delivery"),
        ("Answered billing questions", "Invoicing"),
        ("MCSA", "MCSE"),
        ("Web Vitals", "Vital signs"),
        ("sales, management", "Sales management"),
        ("Wrote JavaScript", "Java"),
        ("Lowered CPA and raised ROAS on Google Ads", "Certified Public Accountant"),
    ],
)
def test_is_not_misled(linker, text, name):
    assert name not in linker.names_in(text)


def test_names_come_once_and_in_order(linker):
    assert linker.names_in("Postgres, k8s and PostgreSQL") == ["PostgreSQL", "Kubernetes"]


def test_every_label_of_the_starter_finds_its_skill(linker):
    lost = [
        label
        for skill in Repository.starter()
        for label in skill.labels
        if skill.name not in linker.names_in(label) and label != "Bar"
    ]
    assert lost == []


WORDS = ["C", "R&D", "Go", "no", "with", "RN", "(", ")", ",", "managed", "projects", "İ", "ß", "\n"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=6), max_size=20).map(" ".join))
def test_spans_lie_in_the_text_whatever_it_is(linker, states, text):
    text += "; Kubernetes"
    spans = linker.spans_in(text)
    assert text[spans[-1].start : spans[-1].end] == "Kubernetes"
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert states(text)["Kubernetes"] == "held"
