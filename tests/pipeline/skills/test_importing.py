import io
import zipfile

import pytest
from openpyxl import Workbook

from evenhand.pipeline.skills import (
    Repository,
    Skill,
    SkillImportError,
    SkillLinker,
    import_skills,
    import_skills_file,
)

OWN = [
    ["Skill", "Synonyms", "Parent", "Category", "Type"],
    ["Café POS", "till system, CPOS", "Point-of-sale systems", "Other", "Software"],
    ["Kiln ticket", "", "", "engineering", "Certification"],
]
OWN_SKILLS = [
    Skill(
        name="Café POS",
        aliases=["till system", "CPOS"],
        broader=["Point-of-sale systems"],
        domain="Other",
        kind="tool",
    ),
    Skill(name="Kiln ticket", domain="Engineering", kind="licence"),
]
# Invented rows under the published headings.
ESCO = {
    "skills_en.csv": (
        "conceptType,conceptUri,skillType,reuseLevel,preferredLabel,altLabels,hiddenLabels,status,"
        "modifiedDate,scopeNote,definition,inScheme,description\n"
        'KnowledgeSkillCompetence,u:1,skill/competence,cross-sector,maintain kilns,"service kilns\n'
        'service\nwork safely",,released,,,,,"Keep kilns, in order."\n'
        "KnowledgeSkillCompetence,u:2,knowledge,cross-sector,ceramics,work safely,,released,,,,,\n"
        "KnowledgeSkillCompetence,u:3,knowledge,sector-specific,Python (computer programming),"
        "Python 3000,,released,,,,,\n"
    ),
    "broaderRelationsSkillPillar_en.csv": (
        "conceptType,conceptUri,broaderType,broaderUri\n"
        "KnowledgeSkillCompetence,u:1,KnowledgeSkillCompetence,u:2\n"
        "KnowledgeSkillCompetence,u:1,SkillGroup,u:9\n"
    ),
    "occupations_en.csv": "conceptType,conceptUri,preferredLabel\nOccupation,u:7,potter\n",
    "skillsHierarchy_en.csv": "Level 0 URI,Level 0 preferred term\nu:8,skills\nu:9,skills,more\n",
}
ONET = {
    "Technology Skills.txt": (
        "O*NET-SOC Code\tExample\tCommodity Code\tCommodity Title\tHot Technology\tIn Demand\n"
        "1\tIntuit QuickBooks\t4\tAccounting software\tY\tN\n"
        "2\tIntuit QuickBooks\t4\tAccounting software\tY\tN\n"
        "2\tAnswers\t4\tSurvey software\tN\tN\n"
    ),
    "Tools Used.txt": "O*NET-SOC Code\tExample\tCommodity Code\tCommodity Title\n1\tSaws\t2\tx\n",
    "Content Model Reference.txt": (
        "Element ID\tElement Name\tDescription\n1.A.1.a\tNear Vision\tx\n2.C.4.f\tGeography\tx\n"
    ),
    "Job Zone Reference.txt": "Job Zone\tName\tExperience\n1\tJob Zone One\tLittle\n",
    "Read Me.txt": "O*NET Database\n",
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"download/{name}", text)
        archive.writestr("__MACOSX/download/._skills_en.csv", b"\0\5\x16\7")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("separator", "encoding"),
    [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")],
)
def test_own_csv(separator, encoding):
    lines = ["Our skills", "", *(separator.join(f'"{cell}"' for cell in row) for row in OWN)]
    assert import_skills_file("skills.csv", "\r\n".join(lines).encode(encoding)) == OWN_SKILLS


def test_own_workbook(tmp_path):
    workbook = Workbook()
    for row in OWN:
        workbook.active.append(row)
    workbook.save(tmp_path / "skills.xlsx")
    assert import_skills(tmp_path / "skills.xlsx") == OWN_SKILLS


def test_a_row_for_each_alias_makes_one_skill():
    skills = import_skills_file("s.csv", b"skill,alias\nGlazing,glaze work\nglazing,dipping\n")
    assert skills == [Skill(name="Glazing", aliases=["glaze work", "dipping"])]


def test_esco_as_zip_and_as_folder(tmp_path):
    for name, text in ESCO.items():
        (tmp_path / name).write_text(text)
    expected = [
        Skill(name="Python (computer programming)", aliases=["Python 3000"], kind="tool"),
        Skill(name="ceramics"),
        Skill(name="maintain kilns", aliases=["service kilns", "service"], broader=["ceramics"]),
    ]
    expected = [skill.model_copy(update={"source": "esco"}) for skill in expected]
    assert import_skills_file("esco.zip", zipped(ESCO)) == expected
    assert import_skills(tmp_path) == expected


def test_onet():
    skills = import_skills_file("onet.zip", zipped(ONET))
    assert [skill.name for skill in skills] == ["Answers", "Geography", "Intuit QuickBooks"]
    alone = import_skills_file("Tools Used.txt", ONET["Tools Used.txt"].encode())
    assert alone == [Skill(name="Saws", kind="tool", source="onet")]


@pytest.fixture(scope="module")
def with_imports(encoder, tmp_path_factory):
    starter = Repository.starter()
    curated = [starter[name] for name in ("QuickBooks", "Python", "Oracle Database", "Budgeting")]
    imported = [
        *import_skills_file("both.zip", zipped(ESCO | ONET)),
        Skill(name="Oracle Exadata", kind="tool", source="onet"),
        Skill(name="manage budgets", source="esco"),
        Skill(name="maintain props", source="esco"),
        Skill(name="Budgeting", aliases=["Python budgets"], source="esco"),
    ]
    repository = Repository(curated).merged(imported)
    return SkillLinker(repository, encoder, tmp_path_factory.mktemp("cache"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Answers service calls and gives answers", []),
        ("Maintained two gas kilns", ["maintain kilns"]),
        ("Maintained proper records", []),
        ("Used Intuit QuickBooks", ["QuickBooks"]),
        ("Managed budgets", ["Budgeting"]),
        ("Python budgets", ["Python"]),
        ("Ran Oracle Exadata", ["Oracle Exadata"]),
    ],
)
def test_a_catalogue_neither_floods_nor_hides(with_imports, cv, text, names):
    assert [skill.name for skill in with_imports.link(*cv(text))] == names


def test_of_a_catalogue_an_advert_requires_only_products_by_name(with_imports):
    assert with_imports.names_in("Maintain kilns and run Oracle Exadata") == ["Oracle Exadata"]
    assert with_imports.search("pottery", 1)[0].name == "ceramics"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Python\nJava\n", "No column headed 'skill'"),
        (b"skill,aliases\n", "holds no skills"),
        (b"skill,aliases\n,k8s\n", "line 2 has no 'skill'"),
        (b"skill\n" + b"x" * 300, "line 2 has a name of over 200"),
        (zipped(ESCO)[:200], "damaged"),
        (ESCO["occupations_en.csv"].encode(), "holds no skills"),
        (zipped({f"{n}.csv": "" for n in range(201)}), "more than 200 tables"),
    ],
    ids=range(8),
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(SkillImportError, match=cause):
        import_skills_file("upload", data)


def test_missing_path(tmp_path):
    with pytest.raises(SkillImportError, match="Cannot read"):
        import_skills(tmp_path / "absent.csv")


SOFTWARE_SKILLS = (
    "O*NET-SOC Code\tWorkplace Example\tElement ID\tElement Name\tHot Technology\tIn Demand\n"
    "1\tIntuit QuickBooks\t2.E.1.a\tAccounting software\tY\tN\n"
    "2\tIntuit QuickBooks\t2.E.1.a\tAccounting software\tY\tN\n"
)
RATING_HEADER = "O*NET-SOC Code\tElement ID\tElement Name\tScale ID\tData Value\n"
ONET_30_3 = {
    "Software Skills.txt": SOFTWARE_SKILLS,
    "Essential Skills.txt": RATING_HEADER + "1\t2.A.1.c\tWriting\tIM\t3\n",
    "Transferable Skills.txt": RATING_HEADER + "1\t2.B.3.e\tProgramming\tIM\t3\n",
    "Occupation Data.txt": "O*NET-SOC Code\tTitle\tDescription\n1\tPotters\tMake pots\n",
}


def test_onet_30_3_yields_tools_and_skills():
    skills = import_skills_file("onet.zip", zipped(ONET_30_3))
    assert [(skill.name, skill.kind) for skill in skills] == [
        ("Intuit QuickBooks", "tool"),
        ("Programming", "skill"),
        ("Writing", "transversal"),
    ]
    assert import_skills_file("upload", SOFTWARE_SKILLS.encode()) == skills[:1]


@pytest.mark.parametrize(
    "table",
    [
        SOFTWARE_SKILLS.replace("Workplace Example", "Product"),
        SOFTWARE_SKILLS.partition("\n")[0],
        "O*NET-SOC Code\tProduct\n1\tIntuit QuickBooks\n",
    ],
    ids=["renamed column", "no rows", "all columns renamed"],
)
def test_software_table_without_tools_fails_the_whole_import(table):
    with pytest.raises(SkillImportError, match=r"Software Skills\.txt has no values"):
        import_skills_file("onet.zip", zipped(ONET_30_3 | {"Software Skills.txt": table}))


@pytest.mark.parametrize("name", ["skills.csv", "software skills.csv"])
def test_custom_list_may_have_occupation_codes(name):
    skills = import_skills_file(name, b"skill,O*NET-SOC Code\nGlazing,51-9195.05\n")
    assert skills == [Skill(name="Glazing")]
