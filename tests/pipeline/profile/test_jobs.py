from datetime import date

import pytest

from evenhand.pipeline.profile import build_profile, parse_cv

AS_OF = date(2025, 6, 15)
JOBS = [
    (
        "Data Engineer",
        "Northwind",
        "Jul 2021 - Present",
        "Built the pipelines that load the warehouse.",
    ),
    (
        "Maths Teacher",
        "Fabrikam",
        "Jul 2015 - Jun 2020",
        "Taught algebra to classes of thirty pupils.",
    ),
]
LAYOUTS = [
    "{title}, {employer}\t{dates}\n• {duty}",
    "{dates}\t{title} | {employer}\n{duty}",
    "{title} at {employer} ({dates})\n- {duty}",
    "{title}\n{employer}\n{dates}\n{duty}",
    "{employer}\n{title}\nDenver, Colorado\n{dates}\n{duty}",
    "{title}\n{employer} • Bilbao, Spain • {dates}\n{duty}",
    "{dates}\n{title}\n{employer}\n{duty}",
    "{employer}\t{dates}\n{title}\tAustin, TX\n• {duty}",
    "{employer} {dates}\n- {title}\n- {duty}",
    "{title}\t{dates}\n{employer}\n• {duty}",
    "{employer}, {title}\n• {duty}\n{dates}",
    "Position: {title}\nCompany: {employer}\nDuration: {dates}\nResponsibilities:\n{duty}",
    "Presently working with M/s. {employer} as a {title} from {dates}\n{duty}",
    "• Worked as {title} in {employer}, Pune ({dates})\n• {duty}",
    "1) Company : {employer}\nDesignation : {title}\nPeriod : {dates}\n{duty}",
    "{title}\n{employer} (Fargo, ND) {dates}\nLeeds, England, United Kingdom\n{duty}",
    "Sr. No\tOrganization\tDesignation\tPeriod\n1\t{employer}\t{title}\t{dates}\n{duty}",
    "Dates\t{dates}\nOccupation or position held\t{title}\nName of employer\t{employer}\n{duty}",
    "**{title}** - {employer}\n{dates} (4 years)\n\n* {duty}\n",
]


def cv(layout):
    keys = ("title", "employer", "dates", "duty")
    work = "\n".join(layout.format(**dict(zip(keys, job, strict=True))) for job in JOBS)
    return f"[NAME]\nExperience\n{work}\nEducation\nBSc Physics, Elm University\t2011 - 2015"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_jobs(layout):
    profile = build_profile(cv(layout), AS_OF)
    assert [(job.position, job.name, job.months) for job in profile.work] == [
        ("Data Engineer", "Northwind", 48),
        ("Maths Teacher", "Fabrikam", 60),
    ]
    assert profile.years_of_experience == 9
    duties = {p.neutral: p.job for p in profile.passages if p.kind == "text" and p.job is not None}
    assert duties == {JOBS[0][3]: 0, JOBS[1][3]: 1}


def years(text):
    return build_profile(text, AS_OF).years_of_experience


def test_jobs_come_newest_first_and_passages_follow_them():
    profile = build_profile("Experience\nCook 2010 - 2012\nHead Chef 2012 - present", AS_OF)
    assert [job.position for job in profile.work] == ["Head Chef", "Cook"]
    assert [(p.neutral, p.job) for p in profile.passages] == [("Cook", 1), ("Head Chef", 0)]


def test_present_means_as_of():
    text = "Experience\nCook, Jan 2020 - present"
    assert build_profile(text, date(2021, 12, 1)).years_of_experience == 2


@pytest.mark.parametrize(
    "extra",
    [
        "Parental leave 2012 - 2015",
        "Career break\n2012 - 2015",
        "2012 - 2015\t[CAREER BREAK]",
        "[CAREER BREAK]\n2012 - 2015",
        "2012 - 2015\tarbeitssuchend",
        "2012 - 2015 : congé parental",
        "Urlop wychowawczy\n2012 - 2015",
        "MSc Physics, Elm University 2012 - 2015",
        "• Raised sales in every quarter of the 2012-2015 plan for the region.",
        "Volunteering\nTreasurer, Chess Club 2012 - 2015",
        "Education\nTeaching Assistant 2012 - 2015",
    ],
)
def test_time_that_is_no_job_is_not_counted(extra):
    assert years(f"Experience\nCook, Northwind 2018 - 2020\n{extra}") == 2


def test_covering_for_a_leave_is_a_job():
    assert years("Experience\nMaternity leave cover, Northwind Ltd 2018 - 2020") == 2


def test_a_subheading_in_a_job_does_not_end_the_jobs():
    text = "EXPERIENCE\nDeveloper 2018 - 2020\nProjects\nBuilt a shop\nTester 2015 - 2018"
    assert years(text) == 5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I worked as a cook at Northwind from 2018 to 2021 and loved every day of it.", 3),
        ("Cook, Northwind, 2018-2021\nBA History, Elm University, 2014-2018", 3),
        ("Experience\nCook, Northwind (2 years 6 months)\nBaker, Fabrikam (6 months)", 3),
        ("Experience\nCook, Northwind\nMade soup for the guests every day.", None),
        ("Berufserfahrung\nseit 07/2022\tSoftwareentwicklerin, Nordwind GmbH", 3),
        ("Nursing Experience\nStaff Nurse\n2018 - 2021\nEducation\n2014 - 2018", 3),
        ("E X P E R I E N C E\nCook 2018 - 2020\nBaker 2021 - 2022", 4),
    ],
)
def test_informal_and_foreign_cvs(text, expected):
    assert years(text) == expected


@pytest.mark.parametrize(
    ("head", "position", "name"),
    [
        ("sales associate\n2019 - 2021 Northwind", "sales associate", "Northwind"),
        ("Loan Processor II, Northwind, Inc.\t2019 - 2021", "Loan Processor II", "Northwind, Inc"),
        ("Director, Sales\t2019 - 2021\nNorthwind", "Director, Sales", "Northwind"),
        ("Tech Lead at Northwind, Madrid\t2019 - 2021", "Tech Lead", "Northwind"),
        ("Northwind, Inc.\t2019 - 2021", None, "Northwind, Inc"),
        (
            "2019 - 2021\nConcierge - Our goal was to see to all that the guests might need",
            "Concierge",
            None,
        ),
    ],
)
def test_title_and_employer(head, position, name):
    [job] = build_profile(f"Experience\n{head}\n• Kept the records in order.", AS_OF).work
    assert (job.position, job.name) == (position, name)


def test_a_project_inside_a_job_and_schooling_are_no_jobs():
    text = (
        "Experience\nTester, Northwind\t2018 - 2022\n• Wrote the test plans.\n"
        "Client: Fabrikam\nDuration: Jan 2019 to Dec 2020\n• Tested the web shop.\n"
        "Primary education\t1999 - 2008"
    )
    assert [job.position for job in build_profile(text, AS_OF).work] == ["Tester"]


def test_languages_among_personal_details_belong_to_no_job():
    text = (
        "Experience\nTester, Northwind\t2018 - 2022\n• Wrote the test plans.\n"
        "PERSONAL PROFILE\n[PERSONAL]\nLanguages Known\t:\tEnglish, Hindi"
    )
    last = build_profile(text, AS_OF).passages[-1]
    assert (last.section, last.job) == ("languages", None)


def test_the_end_of_a_sentence_is_no_heading():
    text = (
        "Experience\nAccount Executive, Northwind, 2020 - 2022\nSold to clients in life science\n"
        "academia and industry\nSales Consultant, Fabrikam, 2016 - 2020\nSold pumps."
    )
    assert build_profile(text, AS_OF).years_of_experience == 6


def list_jobs(text):
    work = build_profile(text, AS_OF).work
    return [(job.position, job.name, job.start_date, job.end_date) for job in work]


@pytest.mark.parametrize(
    "work",
    [
        "Store Manager, Fenwick Stores    Sep 2018   Mar 2024\n- Ran the store\n"
        "Cashier, Fenwick Stores    Jan 2015   Sep 2018",
        "Store Manager, Fenwick Stores\nSep 2018\nMar 2024\n- Ran the store\n"
        "Cashier, Fenwick Stores\nJan 2015\nSep 2018",
        "Sep 2018 –\tStore Manager\nMar 2024\tFenwick Stores\n- Ran the store\n"
        "Jan 2015 –\tCashier\nSep 2018\tFenwick Stores",
        "Mar 2024\tStore Manager\nSep 2018\tFenwick Stores\n- Ran the store\n"
        "Sep 2018\tCashier\nJan 2015\tFenwick Stores",
        "Fenwick Stores, [PLACE] (Jan 2015 - Mar 2024)\nStore Manager (Sep 2018 - Mar 2024)\n"
        "- Ran the store\nCashier (Jan 2015 - Sep 2018)",
        "Fenwick Stores\n9 years 3 months\nStore Manager\nSep 2018 - Mar 2024 (5 years 7 months)\n"
        "[PLACE]\nCashier\nJan 2015 - Sep 2018 (3 years 9 months)",
        "Fenwick Stores\tJan 2015 – Mar 2024\nStore Manager, promoted September 2018\n"
        "Ran the store.\nCashier, Jan 2015 – Sep 2018",
        "Cashier, Fenwick Stores\tJan 2015 – Mar 2024\nPromoted to Store Manager, September 2018",
        "Fenwick Stores\nStore Manager (Sep 2018 - Mar 2024), Cashier (Jan 2015 - Sep 2018)",
        "I worked as a Cashier at Fenwick Stores from January 2015 to September 2018. After\n"
        "that I was Store Manager at Fenwick Stores from September 2018 until March 2024.",
    ],
)
def test_stacked_dates_promotions_and_prose(work):
    assert list_jobs(f"Experience\n{work}") == [
        ("Store Manager", "Fenwick Stores", "2018-09", "2024-03"),
        ("Cashier", "Fenwick Stores", "2015-01", "2018-09"),
    ]


def test_employer_line_does_not_take_the_next_employers_role():
    text = (
        "Experience\nFenwick Stores\nStore Manager\t2021 - Present\nCashier\t2017 - 2021\n"
        "Tamar Marine Ltd\nReceptionist\t2014 - 2017"
    )
    assert [job[:2] for job in list_jobs(text)] == [
        ("Store Manager", "Fenwick Stores"),
        ("Cashier", "Fenwick Stores"),
        ("Receptionist", "Tamar Marine Ltd"),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Research Associate / PhD Student - University of Turku",
        "PhD Researcher, [SCHOOL]",
        "Doktorand, Universität Wien",
        "Peer Tutor (15 to 20 hours per week)\nLearning Centre - Ridgeway University",
    ],
)
def test_post_at_a_university_is_a_job_and_no_degree(header):
    profile = build_profile(f"Experience\n2019 - 2024\t{header}\n- Taught two courses", AS_OF)
    assert (profile.years_of_experience, profile.education_level) == (5, None)
    assert "hours" not in profile.work[0].position


@pytest.mark.parametrize(
    "work",
    [
        "Cook, Northwind, March 2019",
        "Cook, Northwind, March 2019\nBaker, Fabrikam, May 2012",
        "Cook, Northwind, 2019\nBaker, Fabrikam, 2012",
    ],
)
def test_years_are_null_when_no_job_has_a_length(work):
    profile = build_profile(f"Experience\n{work}", AS_OF)
    assert len(profile.work) == len(work.splitlines())
    assert profile.years_of_experience is None


@pytest.mark.parametrize(
    ("heading", "current", "previous"),
    [
        ("Berufserfahrung", "seit 07/2022\tBuchhalter, Nordwind GmbH", "Koch (2 Jahre)"),
        (
            "Expérience professionnelle",
            "Depuis juillet 2022 : Comptable chez Nordwind",
            "Serveur (2 ans)",
        ),
        (
            "Experiencia laboral",
            "Contable en Nordwind S.L., julio de 2022 - actualidad",
            "Camarero (2 años)",
        ),
        (
            "Experiência profissional",
            "Empresa: Nordwind Lda\nCargo: Contabilista\nDesde julho de 2022",
            "Cozinheiro (2 anos)",
        ),
        (
            "Esperienza lavorativa",
            "Da luglio 2022 a oggi\nContabile presso Nordwind S.r.l.",
            "Cameriere (2 anni)",
        ),
        ("Werkervaring", "juli 2022 – heden\tBoekhouder bij Nordwind B.V.", "Verkoper (2 jaar)"),
        (
            "Doświadczenie zawodowe",
            "od lipca 2022 r.\tNordwind S.A.\nStanowisko: Księgowy",
            "Kucharz (2 lata)",
        ),
    ],
)
def test_jobs_in_each_language(heading, current, previous):
    profile = build_profile(f"{heading}\n{current}\n{previous}", AS_OF)
    assert [(job.months, job.current) for job in profile.work] == [(36, True), (24, False)]
    assert profile.work[0].name.startswith("Nordwind")
    assert profile.work[1].position == previous.split()[0]


def test_date_offsets_refer_to_the_anonymised_text():
    text = (
        "[NAME]\n\n[EMAIL]\nExperience\nFenwick Stores (2001 - 2010)\nStore Manager (2005 - 2010)\n"
        "- Won the 2007 sales award\nPage 1 of 2\nCashier (2001 - 2005)\n"
        "Education\n[SCHOOL]\tSep 1997 - 2000\nBA History"
    )
    parsed = parse_cv(text, AS_OF)
    assert [[text[slice(*p.span)] for p in periods] for periods in parsed.job_periods] == [
        ["2001 - 2010", "2005 - 2010"],
        ["2001 - 2005"],
    ]
    assert [text[slice(*p.span)] for p in parsed.education_periods] == ["Sep 1997 - 2000"]
