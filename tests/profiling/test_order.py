import pandas as pd
import pytest

from encadvisor.profiling import ColumnProfile, profile_column
from encadvisor.table import to_column

ORDERED = """\
<18|18-24|25-64|65+
Less than $40K|$40K - $60K|$120K +
(-inf, 0.5]|(0.5, 1.25]|(1.25, inf]
Less than 30 minutes|30 - 59 minutes|1 - 2 hours|Over 4 hours
Under 500 m|500 m - 1 km|Over 5 km
-10 to -5|-5 to 0|0 to 5
6-9am|9am-12pm|12-3pm|9pm-12am
None|One|Two|Three or more
1st|2nd|3rd|11th
Never|Less than once a year|Once a month|2-3 times a month|Every week|Daily
A1|A2|B1|B2|C1|C2
Stage I|Stage IIa|Stage IIb|Stage IV
D|CCC|BB+|BBB|A|AA-|AA+|AAA
1 - Very poor|2|3|4|5 - Excellent
$|$$|$$$
Po|Fa|TA|Gd|Ex
XS|S|M|L|XL
verylow|low|medium|high|veryhigh
Poor|Avrage|Good|Exellent
Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree
Not at all crunchy|Not very crunchy|Slightly crunchy|Very crunchy|Extremely crunchy
Very unwieldy|Somewhat unwieldy|Somewhat wieldy|Very wieldy
Disagree strongly|Disagree a little|Agree a little|Agree strongly
<HS|HS|>HS
No|Yes, a little|Yes, a lot
8th grade|Some high school|High school|Some college, no degree|Bachelor's degree|Master's degree|PhD
Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu
unter 18|18 bis 29 Jahre|60 Jahre und älter
Muy mala|Mala|Regular|Buena|Muy buena
Primaria incompleta|Primaria completa|Secundaria|Universitaria
Pas du tout satisfait|Peu satisfait|Assez satisfait|Très satisfait
Discordo totalmente|Discordo parcialmente|Indiferente|Concordo parcialmente|Concordo totalmente
Очень низкая|Низкая|Средняя|Высокая
Нет опыта|От 1 года до 3 лет|Более 6 лет
小学|初中|高中|本科|硕士|博士
非常不满意|不满意|一般|满意|非常满意
5千以下|5千-1万|2万以上"""

UNORDERED = """\
Yes|No|No internet service
A+|A-|B+|AB+|O+|O-
A|B|C|D
F1|F2|F3
2-1|1-0|0-0|3-2|1-1|0-2
1. Married|2. Divorced|3. Widowed
control|trt1|trt2
Bus|Car|Light rail|Heavy rail
Left lower|Left upper|Right lower|Right upper
Not married|Married|Never married
Black|White|Silver|Gold|Red
Lowell|Highland|Midland|Boston"""


def of(labels: list[str]) -> ColumnProfile:
    return profile_column(to_column("c", sorted(labels) * 6))


@pytest.mark.parametrize("line", ORDERED.splitlines())
def test_sorts_from_low_to_high(line: str) -> None:
    found = of(line.split("|"))
    assert (found.kind, found.order) == ("ordinal", line.split("|"))


@pytest.mark.parametrize("line", UNORDERED.splitlines())
def test_finds_no_false_order(line: str) -> None:
    assert of(line.split("|")).kind == "nominal"


def test_opposites_in_no_list_become_the_two_ends() -> None:
    labels = ["Very rude", "Somewhat rude", "Somewhat polite", "Very polite"]
    assert of(labels).order == labels


def test_off_scale_answers_have_no_rank() -> None:
    found = of(["Low", "Medium", "High", "Unknown", "Prefer not to say"])
    assert found.order == ["Low", "Medium", "High"]
    assert found.off_scale == ("Prefer not to say", "Unknown")
    assert to_column("c", ["Unknown", "High"]).read(found.values).missing.tolist() == [True, False]


def test_positions_and_steps_come_from_the_labels() -> None:
    even, uneven = of(["0-10", "10-20", "20-30"]), of(["0-10", "10-20", "20-80"])
    assert (even.positions, even.equal_steps) == ([5, 15, 25], True)
    assert (uneven.positions, uneven.equal_steps) == ([5, 15, 50], False)
    assert of(["Low", "Medium", "High"]).equal_steps is None


def test_an_ordered_dtype_is_believed() -> None:
    order = ["pear", "fig", "plum"]
    found = profile_column(to_column("c", pd.Categorical(["fig", "pear"] * 3, categories=order, ordered=True)))
    assert found.order == order
    assert to_column("c", ["plum"]).read(found.values).numbers.tolist() == [2]
