"""The version of the code that reads, anonymises, parses and scores."""

# Increment with every change to the results for a CV or an advert. A service that starts with
# another value reprocesses its stored CVs and vacancies.
PIPELINE_VERSION = 11
