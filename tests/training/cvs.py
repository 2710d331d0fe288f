"""Small fictional CVs of each domain."""

import io
import zipfile

from evenhand.spreadsheet import write_csv

WORK = {
    "IT": ("Backend Developer", "Built web applications and sped up their slowest SQL queries."),
    "Finance": ("Bookkeeper", "Kept the ledgers of twelve firms and filed their VAT returns."),
    "Engineering": ("Bridge Engineer", "Designed road bridges and calculated their stresses."),
    "Healthcare": ("Theatre Nurse", "Prepared patients for surgery and watched their recovery."),
    "Marketing": ("Campaign Manager", "Raised brand awareness with adverts and newsletters."),
    "Education": ("History Teacher", "Set homework and essays for pupils aged eleven to sixteen."),
    "Law": ("Defence Counsel", "Defended the accused in court and appealed their sentences."),
    "Other": ("Pastry Cook", "Baked the bread and desserts of a busy hotel kitchen."),
}


def work_cv(domain, number):
    title, duty = WORK[domain]
    return f"Experience\n{title}, 2019 - 2023\n{duty}\nTrained {number + 2} new colleagues."


def labelled_csv(domains, each):
    rows = [(work_cv(domain, number), domain) for domain in domains for number in range(each)]
    return write_csv(["text", "label"], rows)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
