"""One advert and a few fictional CVs, for tests of the whole product."""

TITLE = "Staff Accountant"
ADVERT = """We are hiring an accountant for our finance team.

Requirements:
- Bachelor's degree in accounting or finance
- 3+ years of accounting experience
- Month-end close and account reconciliations
- Advanced Excel

Nice to have:
- Experience with SAP
"""

ACCOUNTANT = """Philippa Quillfeather
philippa.quillfeather@example.com | (202) 555-0143

Senior Accountant

Experience
Senior Accountant, Brambleworth Foods, March 2018 - Present
- Led the month-end close for three entities and prepared financial statements.
- Performed account reconciliations and posted journal entries in SAP.
- Built Excel models for variance analysis.

Staff Accountant, Tolliver Freight, June 2015 - February 2018
- Maintained the general ledger and supported the annual audit.

Education
Bachelor of Science in Accounting, Northmoor University, 2015
"""

CLERK = """Osric Thimbleby
osric.thimbleby@example.com | (202) 555-0177

Accounts Payable Clerk

Experience
Accounts Payable Clerk, Farthing Supplies, January 2024 - December 2025
- Processed vendor invoices and expense reports.
- Kept payment records in Excel.

Education
High School Diploma, 2022
"""

NURSE = """Marisol Okonkwo-Vantry
marisol.vantry@example.com | (202) 555-0188

Registered Nurse

Experience
Registered Nurse, Larkfield Hospital, May 2016 - Present
- Gave bedside care and medication to patients on an intensive care unit.
- Assessed patients, managed ventilators and wrote care plans.

Education
Bachelor of Science in Nursing, Northmoor University, 2016
"""
