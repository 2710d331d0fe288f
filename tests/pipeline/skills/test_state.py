import pytest

from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.skills.disclaimers import claimed_text, is_unclaimed
from evenhand.pipeline.skills.words import Words

CPA = "Certified Public Accountant"
RN = "Registered Nurse"
PMP = "Project Management Professional"
BAR = "Bar admission"


@pytest.mark.parametrize(
    ("text", "name", "state"),
    [
        ("No experience with Kubernetes", "Kubernetes", "negated"),
        ("No hands-on experience with Java, Docker or Terraform", "Terraform", "negated"),
        ("I have never used SAP", "SAP", "negated"),
        ("I haven't worked with Docker", "Docker", "negated"),
        ("I don’t speak Spanish", "Spanish", "negated"),
        ("No Python experience", "Python", "negated"),
        ("No prior Java or Python experience", "Java", "negated"),
        ("Kubernetes: none", "Kubernetes", "negated"),
        ("Not a CPA", CPA, "negated"),
        ("I do not hold a CDL", "Commercial driver's licence", "negated"),
        ("No CPA licence", CPA, "negated"),
        ("RN license (expired)", RN, "negated"),
        ("Registered Nurse (RN), Ohio Board of Nursing, lapsed", RN, "negated"),
        ("Expired PMP certification", PMP, "negated"),
        ("CPA (inactive)", CPA, "negated"),
        ("CPA candidate", CPA, "in_progress"),
        ("Certified Public Accountant (CPA) candidate", CPA, "in_progress"),
        ("Studying for the CPA exam", CPA, "in_progress"),
        ("Currently pursuing PMP certification", PMP, "in_progress"),
        ("PMP - in progress", PMP, "in_progress"),
        ("CFA Level II candidate", "Chartered Financial Analyst", "in_progress"),
        ("Part-qualified ACCA", "ACCA", "in_progress"),
        ("Enrolled in an LPN to RN bridge program", RN, "in_progress"),
        ("Bar admission pending", BAR, "in_progress"),
        ("Eager to learn Rust and Kubernetes", "Kubernetes", "in_progress"),
        ("Terraform (currently learning)", "Terraform", "in_progress"),
        ("Worked with RNs on the ward", RN, None),
        ("Under the supervision of an RN", RN, None),
        ("Assisted the RN with wound care", RN, None),
        ("Reported to the CPA", CPA, None),
        ("Bookkeeper at a CPA firm", CPA, None),
        ("Worked closely with software engineers", "Software development", None),
        ("Reported to the project manager", "Project management", None),
        ("Assisted the RN with wound care", "Wound care", "held"),
        ("Worked as an RN in the ICU", RN, "held"),
        ("RN license, expires next year", RN, "held"),
        ("Licensed CPA, supervising two clerks", CPA, "held"),
        ("Dedicated RN pursuing a master's degree", RN, "held"),
        ("CPA, MBA candidate", CPA, "held"),
        ("CPA, CFA candidate", CPA, "held"),
        ("Seeking a position as a Registered Nurse", RN, "in_progress"),
        ("RN seeking a position as an ICU RN", RN, "held"),
        ("CPA (passed 3 of 4 sections)", CPA, "in_progress"),
        ("Interested in Kubernetes", "Kubernetes", "in_progress"),
        ("Formerly at Deloitte as CPA", CPA, "held"),
        ("Recruited Java developers", "Java", None),
        ("RN, BSN (in progress)", RN, "held"),
        ("RN who removed expired medications", RN, "held"),
        ("Worked with children as an RN", RN, "held"),
        ("Collaborated with physicians and the charge RN", RN, None),
        ("PMP, Project Management Institute (expected June)", PMP, "in_progress"),
        ("BLS, ACLS (expired)", "Basic Life Support", "held"),
        ("BLS (expired), ACLS", "Advanced Cardiac Life Support", "held"),
        ("Admitted to the New York Bar", BAR, "held"),
        ("Member, State Bar of Texas", BAR, "held"),
        ("Passed the CPA exam and hold an active CPA license", CPA, "held"),
        ("No experience with Java but strong in Python", "Python", "held"),
        ("No experience with Java. Python daily", "Python", "held"),
        ("Python, no experience with Java", "Python", "held"),
        ("Migrated to Kubernetes with no downtime", "Kubernetes", "held"),
        ("Not only used Docker but taught it", "Docker", "held"),
        ("Python, machine learning", "Python", "held"),
        ("Worked with Docker", "Docker", "held"),
    ],
)
def test_state(states, text, name, state):
    assert states(text).get(name) == state


def test_a_past_job_does_not_revive_an_expired_licence(linker, encoder):
    passages = [
        Passage(text=RN, neutral=RN, kind="title", section="work", job=0),
        Passage(text="RN (expired)", neutral="RN (expired)", kind="list", section="certificates"),
    ]
    found = linker.link(passages, encoder.skim([p.neutral for p in passages]))
    assert [(skill.name, skill.held) for skill in found] == [(RN, False)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Partnered closely with engineering, HR and procurement to ship releases", set()),
        ("Sent timesheets to the payroll department", set()),
        ("Joined the payroll team", {"Payroll"}),
        ("Worked with clients on payroll", {"Payroll"}),
        ("Worked with sales and ran payroll", {"Payroll"}),
    ],
)
def test_another_department_is_not_a_skill(states, text, names):
    assert states(text).keys() == names


def test_a_loose_word_counts_only_beside_others_of_its_field(states):
    listed = {"kind": "list", "section": "skills"}
    assert "Computer networking" not in states("Cold calling, networking, upselling", **listed)
    assert "Computer networking" in states("Linux, DNS, VMware, networking", **listed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Not responsible for payroll.", {"Payroll": "negated"}),
        ("Have not performed wound care.", {"Wound care": "negated"}),
        ("Looking for a role where I can learn Kubernetes.", {"Kubernetes": "in_progress"}),
        ("Nursing Home Cook", {}),
    ],
)
def test_a_duty_that_is_disowned_or_hoped_for_is_not_held(states, text, expected):
    assert states(text) == expected


@pytest.mark.parametrize(
    ("text", "name", "state"),
    [
        ("Handled all bookkeeping except payroll", "Payroll", None),
        ("Payroll was handled by an outside firm", "Payroll", None),
        ("Payroll was handled by me", "Payroll", "held"),
        ("No payroll duties in this role", "Payroll", "negated"),
        ("I have never run payroll", "Payroll", "negated"),
        ("Was never involved in payroll", "Payroll", "negated"),
        ("Never licensed as an RN", RN, "negated"),
        ("Never certified as a PMP", PMP, "negated"),
        ("Drew parts in SolidWorks rather than AutoCAD", "AutoCAD", None),
        ("Drew parts in SolidWorks rather than AutoCAD", "SolidWorks", "held"),
        ("Used no drawing program except AutoCAD", "AutoCAD", "held"),
        ("SolidWorks (not AutoCAD)", "AutoCAD", "negated"),
        ("Cannot do TIG welding", "TIG welding", "negated"),
        ("Not forklift certified", "Forklift certification", "negated"),
        ("CDL-A learner's permit", "CDL Class A", "in_progress"),
        ("Apprentice electrician license", "Electrician licence", "in_progress"),
        ("Licensed Physical Therapist Assistant", "Physical therapy licence", None),
        ("RN Assistant Manager", RN, "held"),
        ("Used Excel in the monthly forecast", "Microsoft Excel", "held"),
        ("Exported the ledger to Excel for review", "Microsoft Excel", "held"),
        ("Taught Excel at the library", "Microsoft Excel", "held"),
        ("Ability to Excel in a busy office", "Microsoft Excel", None),
        ("Excel at closing deals", "Microsoft Excel", None),
    ],
)
def test_a_near_miss_is_told_from_a_claim(states, text, name, state):
    assert states(text).get(name) == state


def test_a_gendered_label_is_still_found_in_a_blind_cv(linker):
    changed = [
        (skill.name, neutralise(label))
        for skill in linker.repository
        for label in skill.labels
        if label.endswith(("man", "ress")) or "man " in label
    ]
    assert ("Building maintenance", "handyperson") in changed
    assert [label for name, label in changed if name not in linker.names_in(label)] == []


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("No experience with running a large weekly payroll", "negated"),
        ("No experience of hiring new staff, checking timesheets or running payroll", "negated"),
        ("I wasn't involved in checking the large weekly payroll", "negated"),
        ("Hoping to get into payroll one day", "in_progress"),
        ("Recent graduate hoping to work in payroll", "in_progress"),
        ("I would like to try payroll", "in_progress"),
        ("I plan to take a course in payroll", "in_progress"),
        ("Seeking a position in payroll", "in_progress"),
        ("Kept the office tidy and hope to move on to payroll", "in_progress"),
        ("My manager was in charge of payroll", None),
        ("My manager ran payroll", None),
        ("Filed letters while a colleague handled payroll", None),
        ("Another team was responsible for payroll", None),
        ("Payroll was handled by my manager", None),
        ("Sat next to the team that did payroll", None),
        ("Sat next to the payroll team", None),
        ("Watched colleagues run payroll", None),
        ("Did everything except running the weekly payroll", None),
    ],
)
def test_a_cue_governs_its_clause(states, text, state):
    assert states(text).get("Payroll") == state
    assert "payroll" not in claimed_text(Words(text)).lower()


@pytest.mark.parametrize(
    "text",
    [
        "Seeking a role where I can use my 10 years of payroll experience",
        "Seeking a role in payroll, where I have ten years of experience",
        "Hoping to bring ten years of payroll to a larger firm",
        "Hoping to join a charity with a solid payroll background",
        "Hoping to move into HR after six years in payroll",
        "Would like to continue in payroll",
        "Wish to turn a solid background in payroll into consultancy",
        "Aspiring accountant with payroll experience",
        "Ran payroll for 200 staff and hope to move into HR",
        "Wrote a plan to automate payroll",
        "Explained payroll to clients hoping to hire",
        "Promoted by my manager to run payroll",
        "My manager asked me to run payroll",
        "My manager put me in charge of payroll",
        "My manager and I ran payroll",
        "My manager ran payroll with me",
        "My manager handled sales and I ran payroll",
        "My manager handled sales, leaving payroll to me",
        "Together with my manager ran payroll",
        "My team was responsible for payroll",
        "Payroll was handled by my team",
        "The office manager is responsible for payroll",
        "Met clients and others Processed payroll",
        "Led the team that did payroll",
        "Sat next to new staff to teach payroll",
        "Sat next to colleagues teaching them payroll",
        "Ensured payroll was correct and filing was done by Friday",
        "Designing and planning to install a payroll system",
        "Ran payroll for clients who had no experience",
        "Ran payroll talks for publicity and interest in jobs offered in the local community",
        "No errors in payroll",
        "Never missed a payroll deadline",
        "Ran the payroll and never went over budget",
        "Watched over staff running payroll",
        "Watched for people defrauding payroll",
        "Watching people's hours for payroll",
        "Planning to delivery of payroll projects",
        "Plan to actual reports for payroll",
        "I do not have a problem running payroll",
        "I don't have any trouble with payroll",
        "Payroll is handled by my colleagues under my direction",
    ],
)
def test_a_claim_beside_a_cue_is_held(states, text):
    assert states(text).get("Payroll") == "held"
    assert not is_unclaimed(Words(text))


@pytest.mark.parametrize(
    "text",
    [
        "With no prior experience, took over the weekly payroll",
        "Eager to learn and take on new tasks Core Strengths Payroll",
        "Had no experience when hired to run payroll",
        "Willing to learn new systems and experienced in payroll",
        "Would like to grow and familiar with payroll",
        "Quick learner, eager to learn with good knowledge of payroll",
        "No experience with tax and ran only the weekly payroll",
        "Trained clerks with no experience in checking and running the large weekly payroll",
    ],
)
def test_a_cue_stops_at_the_next_claim(states, text):
    assert states(text).get("Payroll") == "held"


@pytest.mark.parametrize("letter", ["ﷺ", "\U00016800"])
def test_a_letter_that_is_spelt_as_several_words_does_not_move_a_cue(states, letter):
    assert states(f"{letter * 5}, hoping to try payroll").get("Payroll") == "in_progress"
