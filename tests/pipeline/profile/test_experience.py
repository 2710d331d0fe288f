from hypothesis import given
from hypothesis import strategies as st

from evenhand.pipeline.profile import Job, years_in


def test_years_are_unknown_without_a_length():
    assert years_in([Job(position="Cook")]) is None


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 90)), min_size=1, max_size=8))
def test_each_month_counts_once(spans):
    jobs = [Job(start_date=f"{2000 + s // 12}-{s % 12 + 1:02}", months=m) for s, m in spans]
    worked = {month for start, months in spans for month in range(start, start + months)}
    assert years_in(jobs) == round(len(worked) / 12, 1)
