import phonenumbers
import pytest

from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.document import Document

DETAILS = [
    "orla.q+jobs@mail.example.co.uk",
    "E-mail: oq77 @ example.com",
    "oq77 [at] example [dot] com",
    "oq77@gmail. com",
    "o q 77@ex am pl e.co m",
    "Hosur\noq77@example.com",
    "Geburtsdatum / -ort\t3. März 1979 in Ulm",
    "oq77@example.\ncom",
    "Email ID - oq77@example.com, Mob. No. 98765 43210",
    "(M) +91-98765-43210 / 9876543211",
    "555.010.2233 ext. 12",
    "Tél. : 06 12 34 56 78",
    "linkedin.com/in/ledger-fan-77",
    "Skype: ledger.fan77",
    "Portfolio: ledgerfan.studio",
    "12 Mill Road\nHebden Bridge\nHX7 8AB",
    "Apt 4B, 2207 West Alder Street, Tacoma, WA 98402",
    "H.No 3-45, Gandhi Nagar,\nWarangal, Telangana - 506002",
    "Lindenstraße 14, 50674 Köln",
    "8 rue des Lilas, 69003 Lyon",
    "C/ Mayor 5, 28013 Madrid",
    "Hosur, Tamil Nadu - Email me on Indeed: indeed.com/r/Orla-Quennell/4be1f09c77ad0c21",
    "Tiruppur | oq77@example.com",
    "Based in Leeds, UK",
    "Date of Birth: 4th July 1988",
    "D.O.B. 04/07/1988",
    "DOB - 04.07.88, Age: 37, Sex: F",
    "Date of birth\n4 July 1988",
    "Born on 4 July 1988 in Cork, Ireland",
    "37 years old | Female | Married | Irish",
    "Female, 37, single",
    "Pronouns: she/her",
    "(they/them)",
    "Married with two children",
    "I am married and have two children.",
    "Mother of three",
    "Nationality\tIrish",
    "U.S. Citizen",
    "Religion: Roman Catholic",
    "Health: Excellent, non-smoker",
    "I have type 1 diabetes.",
    "Height: 170 cm   Weight: 60 kg",
    "Passport No: K1234567",
    "SSN 123-45-6789",
    "PAN: ABCDE1234F",
    "S/o Ramasamy Gounder",
    "Father’s Name : Mr. R. Gounder",
    "Geburtsdatum: 04.07.1988\nFamilienstand: verheiratet, 2 Kinder\nStaatsangehörigkeit: deutsch",
    "geboren am 4. Juli 1988 in Kassel",
    "Née le 4 juillet 1988 à Lyon\nMariée, 2 enfants\nNationalité française",
    "Fecha de nacimiento: 04/07/1988\nEstado civil: casada\nDNI 12345678Z",
]


@pytest.mark.parametrize("detail", DETAILS)
def test_detail_goes_and_leaves_no_trace(blind, cv, detail):
    text = blind(cv(f"Orla Quennell\n{detail}"))
    top = text.removesuffix(cv(""))
    assert top != text and not any(char.isdigit() for char in top), top
    assert neutralise(top) == "", top


@pytest.mark.parametrize(
    "line",
    [
        "Registered Nurse (RN), State of Texas",
        "Women's health nurse at Brigham and Women's Hospital",
        "Analyst, Chase, New York, NY\t2009-2011",
        "2004-2008 2008-2012",
        "01.2015 - 12.2017",
        "Managed a budget of $1,250,000 and 12 000 000 records, up 15-20%",
        "Cisco 2600/2800/3600 routers on 192.168.100.254",
        "ISO 9001:2015, ISO 27001, ISBN 978-3-16-148410-0",
        "ASP.NET, Node.js, Socket.io, B.Com and M.Tech at Amazon.com",
        "Health: ran screening clinics for the county",
        "Mobile: React Native, Flutter",
        "Address customer complaints within a day",
        "Age 5-11 classroom support; taught a 10-year-old with dyslexia",
        "Children: planned lessons in phonics",
        "Counselled married couples and single parents",
        "Treated male, female and paediatric patients",
        "Project Name: Ledger Migration",
        "Sr. Accountant using MS Excel and Ms Word",
        "B.Tech, Dr. Ambedkar Institute of Technology",
        "Maternity leave cover for the finance manager",
        "Administered maternity leave and FMLA policies",
        "Member, Association of Chartered Certified Accountants",
        "Tested APIs with Postman; maintained the HIS and HER2 assays",
        "Languages: German, French",
        "Used @Autowired beans; engineer @ Brightwater",
        "I confirm orders and update customer data.",
        "Reported to Chief Financial Officer",
    ],
)
def test_job_content_stays(blind, cv, line):
    assert blind(cv(work=line)) == cv("[NAME]", work=line)


@pytest.mark.parametrize(
    "line",
    [
        "RN, State of Texas",
        "Attorney, admitted in New York",
        "DevOps | Kubernetes | Terraform | AWS",
        "Financial Analyst - Accenture",
        "Windows Server 2012 Administrator",
    ],
)
def test_job_content_stays_beside_contact_details(blind, cv, line):
    assert f"\n{line}\n" in blind(cv(f"Orla Quennell\n{line}\noq77@example.com"))


def test_phones_of_every_region_go(blind, cv):
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        number = phonenumbers.example_number(region)
        for style in range(3):
            written = phonenumbers.format_number(number, style)
            if sum(map(str.isdigit, written)) >= 7:
                assert blind(f"Orla Quennell\n{written}") == "[NAME]\n[PHONE]", written


def test_identity_keeps_what_was_masked(anonymiser, cv):
    top = "Dr. Orla Quennell\noq77@example.com | +44 113 496 0000"
    identity = anonymiser.anonymise(Document.from_text(cv(top))).identity
    assert identity.model_dump() == {
        "name": "Orla Quennell",
        "emails": ["oq77@example.com"],
        "phones": ["+44 113 496 0000"],
    }


def test_licence_keeps_its_kind_and_loses_its_number(blind, cv):
    assert "Texas RN License #[ID]\n" in blind(cv(work="Texas RN License #8812345"))


def test_recruiter_cannot_tell_the_sex(blind, cv):
    hers = "Ms. Quennell was a Head Waitress. She manages her team, and staff trust her."
    his = "Mr. Quennell was a Head Waiter. He manages his team, and staff trust him."
    neutral = "[NAME] was a Head Food Server. They manage their team, and staff trust them."
    assert blind(cv(work=hers)) == blind(cv(work=his)) == cv("[NAME]", work=neutral)


def test_language_is_reported(anonymiser):
    text = "Orla Quennell\nIch leite die Buchhaltung und erstelle die Abschlüsse mit SAP."
    assert anonymiser.anonymise(Document.from_text(text)).language == "de"
