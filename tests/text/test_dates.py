from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.text.dates import find_durations, find_periods

AS_OF = date(2025, 6, 15)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Mar 2019 – Sept. 2021", "2019-03", "2021-09"),
        ("March, 2019 until June, 2021", "2019-03", "2021-06"),
        ("03/2019\nto\n09/2021", "2019-03", "2021-09"),
        ("March 2019\nto\nCurrent", "2019-03", None),
        ("03.2019 - heute", "2019-03", None),
        ("03-2019 - 09-2021", "2019-03", "2021-09"),
        ("2019-03 — 2021-09", "2019-03", "2021-09"),
        ("2019/03 ~ 2021/09", "2019-03", "2021-09"),
        ("2019-03-01 to 2021-09-30", "2019-03", "2021-09"),
        ("01.03.2019 – 30.09.2021", "2019-03", "2021-09"),
        ("15/03/2019 - 30/09/2021", "2019-03", "2021-09"),
        ("01/03/2019 - 30/09/2021", "2019-03", "2021-09"),
        ("04th Mar'2019 to 30th Sep'2021", "2019-03", "2021-09"),
        ("Mar 2019\tSep 2021", "2019-03", "2021-09"),
        ("Mar 2019\tTill date", "2019-03", None),
        ("March 6, 2019 up to present", "2019-03", None),
        ("From : 2016\tTo : 2020", "2016", "2020"),
        ("'14 – '17", "2014", "2017"),
        ("3/15/19 - 9/30/21", "2019-03", "2021-09"),
        ("03/98-09/01", "1998-03", "2001-09"),
        ("Mar '19 - Sep '21", "2019-03", "2021-09"),
        ("Mar’19 to till date", "2019-03", None),
        ("Mar-19 - Sep-21", "2019-03", "2021-09"),
        ("1st March 2019 to 30th September 2021", "2019-03", "2021-09"),
        ("March 1, 2019 through September 30, 2021", "2019-03", "2021-09"),
        ("Jan - Aug 2022", "2022-01", "2022-08"),
        ("Nov to Feb 2022", "2021-11", "2022-02"),
        ("2019/20 – present", "2019", None),
        ("2018/19 – 2021/2022", "2018", "2022"),
        ("04.19 – 12.21", "2019-04", "2021-12"),
        ("2015-2018", "2015", "2018"),
        ("2015–18", "2015", "2018"),
        ("2008-11", "2008", "2011"),
        ("2019 –", "2019", None),
        ("2019 onwards", "2019", None),
        ("since 2019", "2019", None),
        ("between 2015 and 2018", "2015", "2018"),
        ("Summer 2019", "2019-06", "2019-08"),
        ("seit März 2019", "2019-03", None),
        ("Mai 2019 bis Dezember 2021", "2019-05", "2021-12"),
        ("de février 2019 à aujourd’hui", "2019-02", None),
        ("août 2019 - déc. 2021", "2019-08", "2021-12"),
        ("enero de 2019 - actualidad", "2019-01", None),
        ("desde abril de 2019 hasta agosto de 2021", "2019-04", "2021-08"),
        ("Q1 2019 - Q3 2021", "2019-01", "2021-09"),
        ("Q3 2026", "2026-07", "2026-09"),
        ("2019 Q2 – 2020 Q4", "2019-04", "2020-12"),
        ("2. Quartal 2019 bis 3. Quartal 2021", "2019-04", "2021-09"),
        ("T2 2019 - 2e semestre 2020", "2019-04", "2020-12"),
        ("Fall 2019 - Spring 2021", "2019-09", "2021-05"),
        ("Sep 2018   Mar 2024", "2018-09", "2024-03"),
        ("Sep 2018 \xad Mar 2024", "2018-09", "2024-03"),
        ("Sep 2018Mar 2024", "2018-09", "2024-03"),
        ("20192024", "2019", "2024"),
        ("2019Present", "2019", None),
        ("2019 2024", "2019", "2024"),
        ("03/2019 heute", "2019-03", None),
        ("03/2019\n09/2021", "2019-03", "2021-09"),
        ("2021\n2019", "2019", "2021"),
        ("Mar 2019\nPresent", "2019-03", None),
        ("03/01/2019 - 09/01/2021", "2019-03", "2021-09"),
        ("01/03/2019 - 01/09/2021", "2019-03", "2021-09"),
        ("03.–08.2019", "2019-03", "2019-08"),
        ("seit 03/19", "2019-03", None),
        ("de enero a marzo de 2019", "2019-01", "2019-03"),
        ("depuis le 1er août 2019", "2019-08", None),
        ("d'avril 2019 à juin 2020", "2019-04", "2020-06"),
        ("março de 2019 até o momento", "2019-03", None),
        ("set/2019 a out/2021", "2019-09", "2021-10"),
        ("2019 até à data", "2019", None),
        ("dal 2019", "2019", None),
        ("dall'ottobre 2019 ad oggi", "2019-10", None),
        ("da gennaio 2019 a giugno 2021", "2019-01", "2021-06"),
        ("tra il 2015 e il 2018", "2015", "2018"),
        ("mrt. 2019 t/m okt. 2021", "2019-03", "2021-10"),
        ("2019 – heden", "2019", None),
        ("sinds mei 2019", "2019-05", None),
        ("od marca 2019 r. do października 2021 r.", "2019-03", "2021-10"),
        ("IX 2019 – II 2021", "2019-09", "2021-02"),
        ("styczeń 2019 – obecnie", "2019-01", None),
        ("03.2019r. - nadal", "2019-03", None),
        ("w latach 2015–2018", "2015", "2018"),
        ("2019 → …", "2019", None),
    ],
)
def test_usual_spellings_are_one_period(text, start, end):
    (period,) = find_periods(f"Cook\t{text}", AS_OF)
    assert (str(period.start), period.end and str(period.end)) == (start, end)


@pytest.mark.parametrize(
    "text",
    ["$2000-2020 a month", "open 24/7", "rated 9/10", "1,2000 units", "grew 2010%", "may 12 staff"],
)
def test_figures_are_no_ranges(text):
    assert not [period for period in find_periods(text, AS_OF) if not period.is_single]


@pytest.mark.parametrize(
    ("text", "months"),
    [
        ("Jan 2020 - Dec 2020", 12),
        ("2016 - 2020", 48),
        ("2020", 6),
        ("Jan 2025 - present", 6),
        ("Jan 2025 - Dec 2026", 6),
        ("Sep 2025 - present", 0),
    ],
)
def test_months_never_run_past_as_of(text, months):
    assert find_periods(text, AS_OF)[0].count_months(AS_OF) == months


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Analyst II 2019 - 2021", ["2019 - 2021"]),
        ("Volvo AB 2019", ["2019"]),
        ("2019 - Data Analyst", ["2019"]),
        ("Explained the 2019 actual sales", ["2019"]),
        ("BSc, 2014\n2015 - 2018 Cook", ["2014", "2015 - 2018"]),
        ("Cook 2019 -\n2015 - 2018 Baker", ["2019 -", "2015 - 2018"]),
        ("First aid 2019\n2021 Fire safety", ["2019", "2021"]),
        ("Koch von Mai bis Juli 2019 in Wien", ["von Mai bis Juli 2019"]),
    ],
)
def test_spans_exclude_neighbouring_words_and_dates(text, expected):
    assert [text[slice(*period.span)] for period in find_periods(text, AS_OF)] == expected


@pytest.mark.parametrize(
    ("text", "months"),
    [
        ("2 Jahre 3 Monate", 27),
        ("1 yr 2 mos", 14),
        ("two years and six months", 30),
        ("2,5 años", 30),
        ("3 ans et 1 mois", 37),
        ("1 ano e 4 meses", 16),
        ("sei mesi", 6),
        ("18 maanden", 18),
        ("5 lat", 60),
    ],
)
def test_durations(text, months):
    assert find_durations(f"Cook ({text})") == [((6, 6 + len(text)), months)]


@given(st.lists(st.sampled_from([*"12 \n\t-/.'", "2019", "Mai", "Q3", "II", "seit", "heute"])))
def test_spans_are_ordered_and_disjoint(fragments):
    text = "".join(fragments)
    offsets = [offset for period in find_periods(text, AS_OF) for offset in period.span]
    assert offsets == sorted(offsets)
