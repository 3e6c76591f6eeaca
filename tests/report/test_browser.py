"""The pages in real browsers. Every test also fails on a script's error or a request."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from advise.tools import quick, words
from report.browsers import BROWSERS, HEIGHT, LAPTOP, PHONE, Browser
from report.tables import DEPARTMENTS, GRADES, staff
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from encadvisor import Advice, advise, compare, profile

LISTED = ".listing tbody th bdi"
CUT_OFF = """[...document.querySelectorAll('main :is(th, td, bdi, p)')]
    .filter((each) => getComputedStyle(each).overflowX === 'hidden' && each.scrollWidth > each.clientWidth)
    .map((each) => each.textContent)"""
Pages = dict[str, str]


@pytest.fixture(scope="module", params=BROWSERS)
def started(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    browser = Browser(request.param, tmp_path_factory.mktemp(request.param))
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(started: Browser) -> Iterator[Browser]:
    yield started
    assert started.faults == []


def pages_of(advice: Advice, table: pd.DataFrame, later: Any, folder: Path) -> Pages:
    advice.transformer.check(later, report=folder / "drift.html")
    drift = (folder / "drift.html").read_text(encoding="utf-8")
    compared = compare(table, advice.context.target, "linear", ["onehot", "count"], cv=2, n_trials=0, progress=False)
    pages = {"advice": advice, "profile": advice.profile, "comparison": compared}
    return {name: each.to_html() for name, each in pages.items()} | {"drift": drift}


@pytest.fixture(scope="session")
def pay() -> Advice:
    return quick(staff(), "salary", columns={"grade": GRADES}, n_trials=3)


@pytest.fixture(scope="session")
def pay_pages(pay: Advice, tmp_path_factory: pytest.TempPathFactory) -> Pages:
    tariff = quick(staff(), "salary", readable=True)
    return pages_of(pay, staff(), staff()[:200], tmp_path_factory.mktemp("pay")) | {"tariff": tariff.to_html()}


@pytest.fixture(scope="session")
def awkward_pages(
    awkward_advice: Advice, awkward_table: pd.DataFrame, tmp_path_factory: pytest.TempPathFactory
) -> Pages:
    later = {name: ["<img src=x>" * 9] * 20 for name in awkward_advice.transformer.columns_used_}
    return pages_of(awkward_advice, awkward_table, later, tmp_path_factory.mktemp("awkward"))


@pytest.fixture(scope="session")
def page(advice: Advice) -> str:
    return advice.to_html()


@pytest.fixture(scope="session")
def long_profile() -> str:
    return profile(pd.DataFrame(np.random.default_rng(0).random((30, 70))).add_prefix("gauge_")).to_html()


def card(advice: Advice, name: str) -> str:
    return f"#column-{list(advice.columns).index(name)}"


def test_every_page_fits_any_width_and_keeps_text_as_text(browser: Browser, awkward_pages: Pages) -> None:
    for name, html in awkward_pages.items():
        browser.show(html)
        browser.open_cards()
        assert browser.value("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 1]
        for width in (1400, 900, 700, 360):
            browser.resize(width)
            assert browser.value("document.documentElement.scrollWidth <= innerWidth"), (name, width)


def test_awkward_names_and_levels_are_shown(browser: Browser, awkward_advice: Advice, awkward_texts: list[str]) -> None:
    browser.show(awkward_advice.to_html())
    assert sorted(browser.texts(LISTED)) == sorted(awkward_advice.columns)
    assert set(awkward_texts[:-1]) <= set(browser.texts(".levels tbody th"))


def test_no_page_names_a_person_and_none_cuts_a_label_on_a_phone(browser: Browser, pay_pages: Pages) -> None:
    people = staff()[["email_addr", "driver_name", "contact name", "ФИО", "handled_by"]]
    for name, html in pay_pages.items():
        browser.show(html, PHONE)
        browser.open_cards()
        text = browser.value("document.body.textContent")
        assert [each for each in np.unique(people) if each in text] == [], name
        assert browser.value(CUT_OFF) == [], name
        assert browser.value("document.documentElement.scrollWidth <= innerWidth"), name
        if name in ("advice", "drift"):
            assert set(DEPARTMENTS) <= set(browser.texts(".levels tbody th")), name


def test_the_first_screen_is_plain_and_in_the_targets_units(browser: Browser, pay: Advice, pay_pages: Pages) -> None:
    browser.show(pay_pages["advice"])
    assert browser.value("document.querySelector('#verdict table').getBoundingClientRect().bottom") < HEIGHT
    text = " ".join(browser.texts("header, #verdict"))
    assert f"typical error (RMSE) is {np.sqrt(-pay.score.value):,.0f}." in text
    assert not re.search(r"=|neg_|\b(baselines?|joint|additive|crosses|views?|levels?|outputs?|construct)\b", text)
    assert browser.texts(".summary")[0].removeprefix("What the plan does.").count(".") == 2
    assert len(browser.texts(".scores .num.gain small")) == len(pay.gains)
    assert all(re.fullmatch(r"[+−][\d,.]+ to [+−][\d,.]+", each) for each in browser.texts(".num.gain small"))
    assert browser.texts(".scores .outcome")[-1] == "the plan is better"


def test_a_bar_for_missing_rows_is_to_scale(browser: Browser, pay: Advice, pay_pages: Pages) -> None:
    browser.show(pay_pages["advice"])
    browser.open_cards()
    bars = f"[...document.querySelectorAll('{card(pay, 'bonus')} .bar rect')]"
    widths = np.array(browser.value(f"{bars}.map((each) => each.getBoundingClientRect().width)"))
    rows = np.array([bar.rows for bar in pay.digest.columns["bonus"].bars])
    assert widths / widths.max() == pytest.approx(rows / rows.max(), abs=0.02)


def test_a_withheld_column_still_has_a_full_card(browser: Browser) -> None:
    advice = quick(staff()[["driver_name", "department", "salary"]], "salary", "tree", columns={"driver_name": "text"})
    browser.show(advice.to_html())
    name = card(advice, "driver_name")
    assert "could point to a person" in browser.texts(name)[0]
    assert "ngrams (16 inputs)" in " ".join(browser.texts(f"{name} .encoded th")).replace("\xa0", " ")
    assert {"usual levels", "unseen level"} <= set(browser.texts(f"{name} .encoded th"))
    assert "encoded by its spelling" in browser.texts(f"{name} .unseen")[0]
    assert "one-hot encoding" in browser.texts(f"{name} .tried")[0]
    assert browser.texts(f"{name} .effect th")[0] == "highest fifth"
    fifths = [float(each.replace(",", "").replace("−", "-")) for each in browser.texts(f"{name} .effect .num")]
    assert fifths == pytest.approx([18_000, 9000, 0, -9000, -18_000], abs=6000)


def test_a_card_draws_the_effect_in_the_targets_units(browser: Browser, pay: Advice, pay_pages: Pages) -> None:
    browser.show(pay_pages["advice"])
    name = card(pay, "department")
    assert "change in the predicted salary" in browser.texts(f"{name} .effect figcaption")[0]
    drawn = dict(zip(browser.texts(f"{name} .effect th"), browser.texts(f"{name} .effect .num"), strict=True))
    assert drawn[DEPARTMENTS[2]] == f"{pay.effects('department')['effect'][DEPARTMENTS[2]]:+,.0f}"


def test_the_pages_share_one_look_and_all_print(browser: Browser, pay_pages: Pages) -> None:
    looks = []
    for name, html in pay_pages.items():
        browser.show(html)
        styles = "['h1', '.card', '.listing thead th'].map((each) => getComputedStyle(document.querySelector(each)))"
        looks.append(browser.value(f"{styles}.map((each) => [each.font, each.color, each.backgroundColor])"))
        if name in ("comparison", "drift"):
            assert "department" in "".join(each.get_textpage().get_text_range() for each in browser.printed())
    assert all(each == looks[0] for each in looks)


def test_a_reason_is_true_of_the_fitted_plan(browser: Browser) -> None:
    table = staff()[["salary"]].assign(code=words(np.arange(600) % 30))
    advice = quick(table.assign(unit=table["code"].map("Bureau of {} works".format)), "salary")
    browser.show(advice.to_html())
    assert "unit" in advice.transformer.columns_used_
    assert re.search("repeat those of code.*still reads its .*spelling", browser.texts(card(advice, "unit"))[0])


def test_the_copied_code_is_the_plan_that_was_scored(browser: Browser) -> None:
    table = staff()[["department", "bonus", "salary"]]
    advice = quick(table, "salary")
    browser.show(advice.to_html())
    assert "The same plan" in browser.texts("#handover")[0]
    exec(browser.copied("the code"), names := {})
    again = names["transformer"].fit_transform(table, table["salary"])
    assert again == pytest.approx(advice.transformer.transform(table))


def test_code_that_lacks_rare_levels_says_that_it_is_not_the_plan(browser: Browser, pay_pages: Pages) -> None:
    browser.show(pay_pages["advice"])
    assert "same plan" not in browser.texts("#handover")[0]
    assert "grade" in browser.texts(".incomplete .level")
    with pytest.warns(UserWarning, match="not the plan that was scored"):
        exec(browser.copied("the code"), {})


def test_the_remedies_make_one_call_and_say_what_they_cost(browser: Browser) -> None:
    table = staff()[["department", "bonus", "salary"]]
    table = table.assign(tax=table["salary"] * 0.3, net=table["salary"] // 10, day=pd.date_range("2020", periods=600))
    advice = quick(table, "salary", columns={"department": "target"})
    browser.show(advice.to_html())

    def called() -> dict[str, Any]:
        exec(browser.copied("the call"), names := {"df": table, "advise": lambda *_, **options: options})
        return names["advice"]

    options = called()
    assert (options["columns"], options["time"]) == ({"department": "target", "tax": "drop", "net": "drop"}, "day")
    assert not advise(table, "salary", "linear", **options).suspicions
    assert "RMSE would go from" in browser.texts(".suspicion")[0]
    browser.click(".suspicion:has([data-remedy='2']) label")
    assert called() == {name: value for name, value in options.items() if name != "time"}


def test_sorting_by_mouse_and_keyboard(browser: Browser, advice: Advice, page: str) -> None:
    browser.show(page)
    browser.click(".listing th:nth-child(3) button")
    levels = [advice.profile[name].n_levels for name in browser.texts(LISTED)]
    assert levels == sorted(levels, reverse=True)
    browser.one(".listing button").send_keys(Keys.ENTER)
    assert browser.texts(LISTED) == sorted(advice.columns)
    browser.one(".listing button").send_keys(Keys.SPACE)
    assert browser.texts(LISTED) == sorted(advice.columns, reverse=True)
    assert browser.texts("th[aria-sort=descending]") == ["Column"]


def test_filtering_narrows_the_plan_and_the_cards(browser: Browser, advice: Advice, page: str) -> None:
    browser.show(page)
    box = browser.one(".filters input")
    box.send_keys("STORE")
    assert browser.texts(LISTED) == browser.texts("details h3") == ["store_code"]
    box.send_keys(Keys.BACKSPACE * 5, "dropped")
    assert set(browser.texts(LISTED)) == {name for name, each in advice.columns.items() if each.encoders == ("drop",)}
    browser.one(".filters select").send_keys("constant")
    assert (browser.texts(LISTED), browser.texts("output")) == (["currency"], ["1 of 12 shown"])


def test_the_filter_still_holds_after_going_back(browser: Browser, page: str) -> None:
    # A page that listens for its unloading is not kept whole, so the browser has to refill the box.
    browser.show(page + "<script>addEventListener('unload', () => {})</script>")
    browser.one(".filters input").send_keys("store")
    browser.show("<title>Elsewhere</title>")
    browser.driver.back()
    browser.wait_for("document.querySelector('output').value === '1 of 12 shown'")
    assert (browser.one(".filters input").get_property("value"), browser.texts(LISTED)) == ("store", ["store_code"])


def test_focus_never_hides_under_a_header(browser: Browser, pay_pages: Pages) -> None:
    browser.show(pay_pages["advice"])
    browser.resize(LAPTOP, 330)
    browser.value("document.querySelector('.listing tbody tr:last-child a').focus()")
    is_on_top = """((box) => document.activeElement.contains(document.elementFromPoint(box.x + 4, box.y + 4)))
        (document.activeElement.getBoundingClientRect())"""
    while browser.value("document.activeElement.closest('tbody') !== null"):
        assert browser.value(is_on_top), browser.value("document.activeElement.textContent")
        ActionChains(browser.driver, duration=0).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()


def test_a_name_in_the_plan_opens_its_card(browser: Browser, advice: Advice, page: str) -> None:
    browser.show(page)
    name = card(advice, "currency")
    assert not browser.one(name).get_property("open")
    browser.one(f"a[href='{name}']").send_keys(Keys.ENTER)
    assert browser.one(name).get_property("open")
    browser.click("[data-expand]")
    assert browser.one("details[data-kind=cyclic] .ring").is_displayed()


def test_no_button_covers_code(browser: Browser, page: str) -> None:
    browser.show(page, PHONE)
    gaps = """[...document.querySelectorAll('.copyable')].map((each) =>
        each.querySelector('pre').getBoundingClientRect().top - each.querySelector('button').getBoundingClientRect().bottom)"""  # noqa: E501
    assert min(browser.value(gaps)) >= 0


def test_it_reads_without_its_script(browser: Browser, advice: Advice, page: str) -> None:
    browser.show(re.sub("<script>.*</script>", "", page, flags=re.DOTALL))
    assert sorted(browser.texts(LISTED)) == sorted(advice.columns)
    assert browser.texts("button, input") == []
    browser.click("details:last-of-type summary")
    assert "why this encoding" in browser.texts("details:last-of-type")[0].lower()


def test_print_is_light_and_has_every_card_and_label_whole(browser: Browser, pay: Advice, pay_pages: Pages) -> None:
    browser.show(pay_pages["advice"])
    assert browser.value("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]") < 50
    printed = browser.printed()
    assert np.median(printed[0].render(scale=0.2).to_numpy()) == 255
    text = "".join("".join(each.get_textpage().get_text_range() for each in printed).split()).lower()
    assert text.count("whythisencoding") == len(pay.columns)
    assert all("".join(each.split()).lower() in text for each in DEPARTMENTS)
    assert "copy" not in text


def test_a_tariff_fits_a_phone_and_prints(browser: Browser, pay_pages: Pages) -> None:
    browser.show(pay_pages["tariff"], PHONE)
    assert browser.value("document.querySelector('.tariff').getBoundingClientRect().right <= innerWidth")
    assert browser.texts(".headline") == ["Keeping the plan readable costs some accuracy."]
    figures = browser.texts(".tariff td")
    text = "".join(each.get_textpage().get_text_range() for each in browser.printed())
    assert len(figures) > 10
    assert all(each in text for each in figures)


def test_a_printed_table_has_its_header_on_every_page(browser: Browser, long_profile: str) -> None:
    browser.show(long_profile)
    texts = [text for each in browser.printed() if "gauge_" in (text := each.get_textpage().get_text_range())]
    assert len(texts) > 1
    assert all("Kind" in text and "Missing" in text and "↕" not in text for text in texts)


def test_views_in_a_notebook_keep_to_themselves(browser: Browser, advice: Advice) -> None:
    own = "<!doctype html><meta charset=utf-8><style>table { display: none }</style><h1>Notebook</h1>"
    look = "['font', 'color', 'margin'].map((name) => getComputedStyle(document.querySelector('h1'))[name])"
    browser.show(own)
    before = browser.value(look)
    browser.show(own + advice._repr_html_() * 2 + advice.profile._repr_html_())
    assert browser.value(look) == before
    browser.driver.switch_to.frame(0)
    browser.one(".filters input").send_keys("store")
    browser.one(f"a[href='{card(advice, 'store_code')}']").send_keys(Keys.ENTER)
    browser.driver.switch_to.default_content()
    rows = "frames[k].document.querySelectorAll('.listing tbody tr:not([hidden])').length"
    assert browser.value(f"[0, 1, 2].map((k) => {rows})") == [1, 12, 12]
