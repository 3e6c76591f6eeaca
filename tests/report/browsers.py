"""Chromium and Firefox behind one interface. Both start in the dark theme, which printing must not keep."""

import base64
import os
import shutil
from pathlib import Path
from typing import Any

import pypdfium2
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

PHONE, LAPTOP = 390, 1280
HEIGHT = 800
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_NOTE_FAULTS = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message ?? "a load failed"), true);
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
}"""


def _find(*names: str) -> str:
    if not (path := next(filter(None, map(shutil.which, names)), "")):
        give_up = pytest.fail if os.environ.get("ENCADVISOR_REQUIRE_SERVICES") else pytest.skip
        give_up(f"Browser tests need {names[0]} on PATH.")
    return path


def _chromium() -> webdriver.Remote:
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _find("chromium"), True
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # as root it starts only without its sandbox
    for argument in ["--headless", "--force-dark-mode", *_QUIET, *["--no-sandbox"] * is_root]:
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(_find("chromedriver")))


def _firefox() -> webdriver.Remote:
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _find("firefox-esr", "firefox"), True
    options.add_argument("--headless")
    options.set_preference("layout.css.prefers-color-scheme.content-override", 0)
    options.set_preference("network.dns.disabled", True)  # it would call its makers
    return webdriver.Firefox(options, webdriver.FirefoxService(_find("geckodriver")))


BROWSERS = {"chromium": _chromium, "firefox": _firefox}


class Browser:
    def __init__(self, name: str, folder: Path) -> None:
        self.driver, self._folder, self._n_pages = BROWSERS[name](), folder, 0
        self.driver.script.add_preload_script(_NOTE_FAULTS)

    def show(self, html: str, width: int = LAPTOP) -> None:
        self._n_pages += 1
        path = self._folder / f"{self._n_pages}.html"
        path.write_text(html, encoding="utf-8")
        self.resize(width)
        self.driver.get(path.as_uri())

    def resize(self, width: int, height: int = HEIGHT) -> None:
        """A window cannot be as narrow as a phone, but its viewport can."""
        size = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=size)

    def value(self, expression: str, *arguments: Any) -> Any:
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait_for(self, expression: str) -> None:
        WebDriverWait(self.driver, 15, 0.05).until(lambda _: self.value(expression), expression)

    def one(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector: str) -> None:
        self.value("arguments[0].scrollIntoView({block: 'center'})", element := self.one(selector))
        element.click()

    def texts(self, selector: str) -> list[str]:
        """Of the elements that are on show."""
        shown = "[...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility())"
        return self.value(f"{shown}.map((each) => each.innerText ?? each.textContent)", selector)

    def open_cards(self) -> None:
        self.value("document.querySelectorAll('details').forEach((card) => (card.open = true))")

    def copied(self, what: str) -> str:
        """Press a Copy button, and paste into a box."""
        self.click(button := f"[aria-label='Copy {what}']")
        self.wait_for(f'document.querySelector("{button}").textContent !== "Copy"')
        box = self.value("document.body.appendChild(document.createElement('textarea'))")
        box.send_keys(Keys.CONTROL, "v")
        return box.get_property("value")

    def printed(self) -> pypdfium2.PdfDocument:
        return pypdfium2.PdfDocument(base64.b64decode(self.driver.print_page()))

    @property
    def faults(self) -> list[str]:
        """The page's errors, and all that it fetched or tried to."""
        return self.value("[...faults, ...performance.getEntriesByType('resource').map((each) => each.name)]")
