"""Made-up files in the layouts of survey tools, statistics offices, instruments and spreadsheets.

Each case has its lines, the names of its columns and its number of records. A line that is not data, and not the one
header, is wrapped in `Odd`, so that a test can check that stderr names it.
"""

import csv
import io
from typing import NamedTuple

import numpy as np


class Odd(str):
    pass


class Case(NamedTuple):
    lines: list[str]
    names: list[str]
    n_rows: int

    @property
    def odd_lines(self):
        return {number for number, text in enumerate(self.lines, 1) if isinstance(text, Odd)}


def line(*cells):
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(cells)
    return text.getvalue()


def odd(*cells, width=0):
    return Odd(line(*cells, *[""] * (width - len(cells))))


def numbered(n_columns):
    return [f"column_{place + 1}" for place in range(n_columns)]


random = np.random.default_rng(3)
pick, whole = random.choice, random.integers
TOWNS = [start + end for start in ("Ash", "Bel", "Cor", "Dun", "Elm", "Fen") for end in ("ford", "by", " Bay", "ton")]
AGREE = ["Agree", "Neutral", "Disagree"]
SALES = ["shop", "product", "units", "revenue"]


def sales(n_rows, shop=None):
    return [
        [shop or pick(["North", "South"]), pick(["tea", "jam", "oil"]), whole(1, 90), round(random.uniform(5, 900), 2)]
        for _ in range(n_rows)
    ]


def lines(rows):
    return [line(*row) for row in rows]


def sums(rows, *places):
    return [round(sum(row[place] for row in rows), 2) for place in places]


def qualtrics(n_rows, with_ids=True):
    names = ["StartDate", "Status", "Progress", "Finished", "ResponseId", "Q1", "Q2_1", "Q3"]
    asked = ["Start Date", "Response Type", "Progress", "Finished", "Response ID", "Age?", "Rate - Price", "Comments"]
    rows = [
        [
            f"2024-03-{whole(10, 28)} 09:{whole(10, 59)}:00",
            "IP Address",
            100,
            True,
            f"R_{pick(TOWNS)[:3]}x{k}q",
            whole(18, 80),
            pick(AGREE),
            pick(["", "", "Too slow, sadly"]),
        ]
        for k in range(n_rows)
    ]
    ids = [odd(*(f'{{"ImportId":"QID{k}"}}' for k in range(8)))] * with_ids
    return Case([line(*names), odd(*asked), *ids, *lines(rows)], names, n_rows)


def surveymonkey():
    top = ["Respondent ID", "Start Date", "Do you cook?", "Which do you own?", "", "", "Rate these", "", "Age"]
    lower = ["", "", "Response", "Wok", "Grill", "Other (please specify)", "Taste", "Cost", "Response"]
    rows = [
        [
            118_000_000 + 37 * k,
            f"03/{whole(10, 28)}/2024",
            pick(["Yes", "No"]),
            pick(["Wok", ""]),
            pick(["Grill", ""]),
            pick(["", "", "", "a pan", "a pot"]),
            pick(AGREE),
            pick(AGREE),
            pick(["18-29", "30-44"]),
        ]
        for k in range(40)
    ]
    names = [*top[:2], "Do you cook? Response", *(f"Which do you own? {each}" for each in lower[3:6])]
    names += ["Rate these Taste", "Rate these Cost", "Age Response"]
    return Case([odd(*top), odd(*lower), *lines(rows)], names, 40)


def google_forms():
    names = ["Timestamp", "Your name", "How was it? [Food]", "Anything else?", "Anything else?", "Score"]
    rows = [[f"2024/03/{whole(10, 28)} 9:41:07 AM GMT+2", town, pick(AGREE), "", "no", whole(1, 6)] for town in TOWNS]
    rows[0][1:] = [""] * 5  # someone sent the form empty
    rows[5][3] = "Total waste of time"
    return Case(lines([names, *rows]), [*names[:4], "Anything else?.1", "Score"], len(rows))


def places(towns):
    return [[town, whole(1000, 90_000), whole(1000, 90_000), round(random.uniform(1, 30), 1)] for town in towns]


def grouped(row):
    return [f"{cell:,}" if isinstance(cell, np.integer) else cell for cell in row]


def census():
    found = [odd("Table 4. Residents by town: 2010 and 2020", width=4), odd("(Numbers in persons)", width=4), ",,,"]
    found += [odd("Town", "Residents", "", "Change"), odd("", 2010, 2020, "")]
    groups = [places(TOWNS[k : k + 6]) for k in (0, 6, 12)]
    found.append(odd(*grouped(["Ruritania", *sums([row for rows in groups for row in rows], 1, 2), 4.2])))
    for region, rows in zip(("Uplands", "Coast", "Lakes"), groups, strict=True):
        found += [odd(*grouped([region, *sums(rows, 1, 2), 3.1])), *lines(map(grouped, rows))]
    found += [odd("Note: Figures are as of 1 April.", width=4), odd("Source: Office of Statistics", width=4)]
    return Case(found, ["Town", "Residents 2010", "Residents 2020", "Change"], 18)


def sections():
    found, names = [], ["Town", "Men", "Women", "Rate"]
    for region, start in (("Uplands", 0), ("Coast", 5), ("Lakes", 10)):
        rows = places(TOWNS[start : start + 5])
        found += [odd(region, width=4), *lines(rows), odd(f"Total {region}", *sums(rows, 1, 2), 9.9)]
    notes = [odd("Footnotes", width=4), odd(1, "Includes visitors.", width=4), odd("x", "suppressed", width=4)]
    return Case([line(*names), *found, ",,,", *notes], names, 15)


def subtotals(label, grand, n_groups=3, size=6):
    groups = [sales(size, f"{TOWNS[k % 24]}") for k in range(n_groups)]
    found = [each for rows in groups for each in (*lines(rows), odd(*label(rows[0][0]), *sums(rows, 2, 3)))]
    last = odd(*grand, *sums([row for rows in groups for row in rows], 2, 3))
    return Case([line(*SALES), *found, last], SALES, n_groups * size)


def around(above=(), under=(), below=(), n_rows=30, header=SALES, names=SALES):
    rows = sales(n_rows)
    below = below(rows) if callable(below) else below
    return Case([*above, line(*header), *under, *lines(rows), *below], names, n_rows)


def among(*inserted, n_rows=30, n_records=0):
    found = around(n_rows=n_rows)
    middle = n_rows * 2 // 3
    return Case([*found.lines[:middle], *inserted, *found.lines[middle:]], SALES, n_rows + n_records)


def years(low, high):
    names = ["Country", *map(str, range(2015, 2021))]
    return Case(lines([names, *([town, *whole(low, high, 6)] for town in TOWNS)]), names, len(TOWNS))


def world_bank():
    names = ["Country Name", "Country Code", "Indicator Name", "2018", "2019", "2020"]
    rows = [[town, town[:3].upper(), "Population, total", *whole(10**4, 10**7, 3), ""] for town in TOWNS]
    rows[0][3:6] = rows[7][3:6] = [""] * 3
    above = [odd("Data Source", "Indicators", ""), "", odd("Last Updated Date", "2024-06-28", ""), ""]
    return Case([*above, line(*names, ""), *lines(rows)], names, len(rows))


def series():
    details = [("CDID", "ABCD"), ("Unit", "m"), ("Release date", "12-02-2024"), ("Next release", "10 May 2024")]
    rows = [[year, whole(10**5, 10**6)] for year in range(1980, 2020)]
    return Case(["Title,Output", *(odd(*each) for each in details), *lines(rows)], ["Title", "Output"], 40)


def headless(rows, n_columns):
    return Case(lines(rows), numbered(n_columns), len(rows))


def clean(names, rows):
    return Case(lines([names, *rows]), names, len(rows))


MESSY = {
    "Qualtrics": qualtrics(25),
    "Qualtrics with one answer": qualtrics(1),
    "Qualtrics with four answers": qualtrics(4),
    "older Qualtrics": qualtrics(25, with_ids=False),
    "questions over labels alone": Case(
        ["Q1,Q2,Q3", odd("Is it good?", "Is it cheap?", "Is it fast?"), *lines(pick(AGREE, (30, 3)))],
        ["Q1", "Q2", "Q3"],
        30,
    ),
    "SurveyMonkey": surveymonkey(),
    "census": census(),
    "sections with totals and footnotes": sections(),
    "World Bank": world_bank(),
    "a series under its details": series(),
    "subtotals": subtotals(lambda shop: [f"{shop} Total", ""], ["Grand Total", ""]),
    "subtotals with no gap": subtotals(lambda shop: [shop, "Subtotal"], ["All", "Total"]),
    "subtotals with no label": subtotals(lambda shop: ["", ""], ["", ""]),
    "subtotals in Finnish": subtotals(lambda shop: ["Yhteensä", ""], ["Kaikki yhteensä", ""]),
    "subtotals in Chinese": subtotals(lambda shop: [shop, "小计"], ["合计", ""]),
    "subtotals across blocks": subtotals(lambda shop: [shop, "Subtotal"], ["Total", ""], n_groups=40, size=170),
    "a total and a mean": around(
        below=lambda rows: [
            odd("Total", "", *sums(rows, 2, 3)),
            odd("Average", "", *(each / 30 for each in sums(rows, 2, 3))),
        ]
    ),
    "a total at the top": around(under=[odd("Total", "", 91_000, 410_000.5)]),
    "a total with a line after it": around(below=lambda rows: [odd("Total:", "", *sums(rows, 2, 3)), odd("(30 rows)")]),
    "titles": around(above=[odd("Sales report", width=4), odd("Spring 2024", width=4), ",,,"]),
    "a title in the middle": around(above=[odd("", "Sales report", width=4), ",,,"]),
    "pairs above": around(above=[odd("Account", 40_123), odd("From", "2024-01-01"), odd("Rows", 30)]),
    "padded pairs above": around(above=[odd("Account", 40_123, width=4), odd("Owner", "Ann", width=4), ",,,"]),
    "a summary above": around(above=[odd("Opening", "In", "Out", "Closing"), odd(10.5, 20, 5, 25.5), ""]),
    "many comments": around(above=[Odd(f"# setting {k}: on, or off") for k in range(250)]),
    "a code fence": around(above=[Odd("```csv")], below=[Odd("```")]),
    "groups above distinct names": around(above=[odd("What", "", "How much", "")]),
    "groups above repeated names": around(
        above=[odd("", "", "Sold", "Earned")],
        header=["shop", "product", "2024", "2024"],
        names=["shop", "product", "Sold 2024", "Earned 2024"],
    ),
    "units": around(under=[odd("", "", "pcs", "EUR")]),
    "dashes for units": around(under=[odd("", "", "-", "-")]),
    "types": around(under=[odd("string", "string", "int", "float")]),
    "numbers for the columns": around(under=[odd("(1)", "(2)", "(3)", "(4)")]),
    "one word under the names": around(under=[odd("", "", "Boxes", "")]),
    "names that wrap": Case(
        [odd("Local", "Number of", "Number of", "Rate per"), odd("area", "men", "women", 1000), *lines(places(TOWNS))],
        ["area", "men", "women", "1000"],
        24,
    ),
    "pandas' levels of names": Case(
        [odd("", "men", "men", "all"), odd("", "min", "max", "max"), odd("town", width=4), *lines(places(TOWNS))],
        ["town", "men min", "men max", "all max"],
        24,
    ),
    "a year after its months": Case(
        [
            "year,month,sales",
            *(
                each
                for y in (2020, 2021)
                for each in (*lines([y, m, 100 + m] for m in range(1, 13)), odd(y, "Annual", 1278))
            ),
        ],
        ["year", "month", "sales"],
        24,
    ),
    "numbered footnotes": Case(
        [
            "town,men,women",
            *lines(row[:3] for row in places(TOWNS)),
            "",
            odd("Footnotes:"),
            odd(1, "Final."),
            odd(2, "Revised."),
        ],
        ["town", "men", "women"],
        24,
    ),
    "a rule": around(under=[odd("----", "-------", "-----", "-------")]),
    "the header again": among(odd(*SALES)),
    "the header again, late": among(odd(*SALES), n_rows=9000),
    "a page break": among("", odd("Page 2 of 2", width=4), odd(*SALES)),
    "a padded remark": among(odd("*** checked up to here ***", width=4)),
    "footnotes with commas": around(
        below=[Odd("Note: 2019, 2020, 2021, 2022, and 2023 differ"), Odd("Source: a, b, c, d")]
    ),
    "pairs below": around(below=[",,,", odd("Printed on:", "2024-05-01", width=4), odd("Rows:", 30, width=4)]),
    "a source under two columns": Case(
        ["town,people", *lines(row[:2] for row in places(TOWNS)), odd("Source: the census of 2020", "")],
        ["town", "people"],
        24,
    ),
}

HEADLESS = {
    "measures and a class": headless(
        [[*random.uniform(1, 8, 4).round(1), f"kind-{'abc'[k // 20]}"] for k in range(60)], 5
    ),
    "letters": headless(pick(list("xyz?"), (60, 6)), 6),
    "zeros and ones": headless(whole(0, 2, (40, 5)), 5),
    "a first row with question marks": headless([["North", "?", "?", 12.5], *sales(30)], 4),
    "labels and messages": headless([[pick(["ham", "spam"]), f"Meet me in {town}"] for town in TOWNS], 2),
    "sorted labels": headless([[a, b] for a in ("low", "high") for b in ("yes", "no") for _ in range(20)], 2),
    "a series": headless([[f"2024-01-{day:02}", whole(100)] for day in range(1, 29)], 2),
    "two rows": headless([[1, 2.5, "a"], [2, 3.5, "b"]], 3),
}

FILMS = ["Total Recall", "All About Eve", "The Sum of Us", "Mean Streets", *TOWNS]
CLEAN = {
    "Google Forms": google_forms(),
    "years over large numbers": years(10**5, 10**7),
    "years over numbers like years": years(1500, 2500),
    "pandas' numbers for names": clean(["0", "1", "2", "3"], whole(0, 9, (30, 4))),
    "wavelengths for names": clean(
        ["id", "400.5", "402.7", "405.1"], [[k, *random.random(3).round(3)] for k in range(30)]
    ),
    "dates for names": clean(["town", "1/22/20", "1/23/20"], [row[:3] for row in places(TOWNS)]),
    "cereals": clean(
        ["name", "a", "b"],
        [["All-Bran", 21, 40], ["Oats", 21, 5], ["All Oats", 21, 45], *(row[:3] for row in places(TOWNS))],
    ),
    "logarithms of counts": clean(
        ["item", "log_count"], [[pick(["All purpose flour", *TOWNS]), np.log(whole(1, 13))] for _ in range(900)]
    ),
    "coded answers": clean(["Q1", "Q2", "Q3"], pick(["A1", "A2", "A3"], (30, 3))),
    "a first record of 1, 2, 3": clean(["id", "kids", "rooms"], [[1, 2, 3], *whole(1, 9, (20, 3))]),
    "three rows of one invoice": clean(
        ["invoice", "item", "price"], [[577504, "", 5], [577504, "tea", 6], [577504, "jam", 2]]
    ),
    "codes that often stand alone": clean(
        ["plane", "birds"], [*([f"B-{700 + k}", "" if k % 3 else "few"] for k in range(30)), ["HAWKER SIDDELEY", ""]]
    ),
    "only text": clean(["name", "town"], [[town[::-1], town] for town in TOWNS]),
    "titles with a word for a total": clean(["film", "votes", "gross", "score"], places(FILMS[::-1] + FILMS)),
    "a brand called Total": clean(
        SALES, [row for brand in ["Esso", "Total", "Aral", "Jet"] * 30 for row in sales(1, brand)]
    ),
    "a grade called Average": clean(SALES, [*sales(9, "Good"), *sales(9, "Average"), ["Average", "", 5, 7.5]]),
    "a name and no values": among(line("East", "", "", ""), n_records=1),
    "a last name and no values": clean(["town", "men", "women", "rate"], [*places(TOWNS), ["Zed Vale", "", "", ""]]),
    "a key and no values": clean(
        ["key", "a", "b"], [[f"C{100 + k}", *(["", ""] if k in (0, 29) else [k, 7])] for k in range(30)]
    ),
    "reasons in place of values": among(line("East", "gin", "lost", "withheld"), n_records=1),
    "a first row of placeholders": Case([line(*SALES), "unknown,n/a,?,NA", *lines(sales(30))], SALES, 31),
    "a last text with no label": clean(
        ["text", "label"], [*([town, k % 2] for k, town in enumerate(TOWNS)), ["Ash Vale", ""]]
    ),
    "doubling doses": clean(["arm", "dose", "cost"], [[town, 2**k, 10 * 2**k] for k, town in enumerate(TOWNS[:9])]),
    "double spacing": Case([each for text in around().lines for each in (text, "")], SALES, 30),
}
