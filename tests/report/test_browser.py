"""The report in a real browser. Every test also fails on a console error or a request."""

import os
import shutil
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from encadvisor import Advice

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

Show = Callable[..., "Page"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    if not chromium or not find_spec("playwright"):
        give_up = pytest.fail if os.environ.get("ENCADVISOR_REQUIRE_SERVICES") else pytest.skip
        give_up("Browser tests need chromium on PATH and the playwright package.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser: Browser, tmp_path: Path) -> Iterator[Show]:
    path, faults = tmp_path / "report.html", []

    def open_page(text: str, width: int = 1200, **options: Any) -> Page:
        path.write_text(text, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(15_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []


def listed(page: Page) -> list[str]:
    return page.locator(".listing tbody tr:visible th bdi").all_text_contents()


def overflows(page: Page) -> bool:
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize("which", ["advice", "awkward_advice"])
def test_nothing_overflows_at_any_width(show: Show, request: pytest.FixtureRequest, which: str) -> None:
    advice = request.getfixturevalue(which)
    for text in (advice.to_html(), advice.profile.to_html()):
        page = show(text.replace("<details ", "<details open "))
        for width in (1400, 900, 700, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert not overflows(page), width


def test_the_drift_page_fits_and_keeps_text_as_text(show: Show, awkward_advice: Advice, tmp_path: Path) -> None:
    names = awkward_advice.transformer.columns_used_
    awkward_advice.transformer.check({name: ["<img src=x>" * 9] * 20 for name in names}, report=tmp_path / "drift")
    page = show((tmp_path / "drift").read_text(encoding="utf-8"), width=360)
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 1]
    assert sorted(listed(page)) == sorted(names)
    assert not overflows(page)


def test_names_and_levels_stay_text(show: Show, awkward_advice: Advice, awkward_texts: list[str]) -> None:
    page = show(awkward_advice.to_html())
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 1]
    assert sorted(listed(page)) == sorted(awkward_advice.columns)
    assert set(awkward_texts[:-1]) <= set(page.locator(".levels tbody th").all_text_contents())


def test_sorting_by_mouse_and_keyboard(show: Show, advice: Advice) -> None:
    page = show(advice.to_html())
    page.get_by_role("button", name="Levels").click()
    levels = [advice.profile[name].n_levels for name in listed(page)]
    assert levels == sorted(levels, reverse=True)
    page.get_by_role("button", name="Column").press("Enter")
    assert listed(page) == sorted(advice.columns)
    page.keyboard.press("Space")
    assert listed(page) == sorted(advice.columns, reverse=True)
    assert page.locator("th[aria-sort=descending]").all_text_contents() == ["Column"]


def test_filtering_narrows_the_plan_and_the_cards(show: Show, advice: Advice) -> None:
    page = show(advice.to_html())
    page.get_by_label("Filter columns").fill("STORE")
    assert listed(page) == page.locator("details:visible h3").all_text_contents() == ["store_code"]
    page.get_by_label("Filter columns").fill("")
    page.get_by_label("Kind").select_option("cyclic")
    assert listed(page) == ["delivery_day"]
    assert page.locator("output").text_content() == "1 of 12 shown"


def test_a_name_in_the_plan_opens_its_card(show: Show, advice: Advice) -> None:
    page = show(advice.to_html())
    card = page.locator("details[data-kind=constant]")
    assert card.get_attribute("open") is None
    page.get_by_role("link", name="currency").press("Enter")
    assert card.get_attribute("open") == ""
    page.get_by_role("button", name="Open all").click()
    assert page.locator("details[data-kind=cyclic] .ring").is_visible()


def test_copying_gives_the_remedy_and_code_that_runs(show: Show, advice: Advice) -> None:
    page = show(advice.to_html(), permissions=["clipboard-read", "clipboard-write"])

    def copied(what: str) -> str:
        button = page.get_by_label(f"Copy {what}")
        button.click()
        button.get_by_text("Copied").wait_for()
        return page.evaluate("navigator.clipboard.readText()")

    assert copied("time=") == 'time="signed_up"'
    names: dict[str, Any] = {}
    exec(copied("the code"), names)
    assert len(names["transformer"].transformers) == len(advice.transformer.transformers)


def test_it_reads_without_javascript(show: Show, advice: Advice) -> None:
    page = show(advice.to_html(), java_script_enabled=False)
    assert sorted(listed(page)) == sorted(advice.columns)
    assert page.locator("button:visible, input:visible").count() == 0
    page.locator("summary").last.click()
    assert page.locator("details").last.get_by_text("Why this encoding").is_visible()


def test_dark_on_screen_and_light_and_whole_in_print(show: Show, advice: Advice) -> None:
    page = show(advice.to_html(), color_scheme="dark")
    brightness = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    heights = "[...document.querySelectorAll('details')].map((card) => card.offsetHeight)"
    assert page.evaluate(brightness) < 50
    assert min(page.evaluate(heights)) < 80
    page.emulate_media(media="print")
    assert page.evaluate(brightness) == 255
    assert min(page.evaluate(heights)) > 120


def test_views_in_a_notebook_keep_to_themselves(show: Show, advice: Advice) -> None:
    own = "<!doctype html><meta charset=utf-8><style>table { display: none }</style><h1>Notebook</h1>"
    look = "['font', 'color', 'margin'].map((name) => getComputedStyle(document.querySelector('h1'))[name])"
    before = show(own).evaluate(look)
    page = show(own + advice._repr_html_() * 2 + advice.profile._repr_html_())
    assert page.evaluate(look) == before
    first, second, profiled = (page.frame_locator("iframe").nth(k) for k in range(3))
    first.get_by_label("Filter columns").fill("store")
    first.get_by_role("link", name="store_code").click()
    assert [each.locator(".listing tbody tr:visible").count() for each in (first, second, profiled)] == [1, 12, 12]
