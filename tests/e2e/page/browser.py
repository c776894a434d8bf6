"""Drives an installed Chromium or Firefox, with no window, through Selenium."""

from __future__ import annotations

import json
import os
import shutil
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement

from harness import TOOLS

PATIENCE_SECONDS = 120
HEIGHT = 900
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
    "--hide-scrollbars",
    "--disable-features=BackForwardCache,RenderDocument",  # They make each load slower.
]
# Firefox's driver turns off its updates and telemetry. With no names to look up, the rest fails too.
FIREFOX_PREFERENCES: dict[str, int | bool] = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "general.smoothScroll": False,
}
# The second frame starts only when the first has been laid out and painted.
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# The page's policy refuses every request, so an attempt shows as a violation of it.
WATCH = """() => {
  const note = (window.problems = []).push.bind(window.problems);
  addEventListener("error", (event) => note(String(event.message)));
  addEventListener("unhandledrejection", (event) => note(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => note(`refused ${event.effectiveDirective}`));
}"""


@dataclass(frozen=True)
class Browser:
    name: str
    program: str
    driver: str


def find_browser(name: str = "chromium") -> Browser | None:
    """Takes `chromium` or `firefox`, and finds it only if its driver is installed too."""

    def first(*programs: str | Path) -> str | None:
        return next(filter(None, (shutil.which(program) for program in programs if program)), None)

    if name == "firefox":
        program = first("firefox-esr", "firefox")
        driver = first(TOOLS / "geckodriver/bin/geckodriver", "geckodriver")
    else:
        chosen = os.environ.get("CUDA_BUDGET_BROWSER", "")
        program = first(chosen, "chromium", "chromium-browser", "google-chrome")
        driver = first("chromedriver")
    return Browser(name, program, driver) if program and driver else None


def missing(name: str = "chromium") -> str:
    return f"{name} and {'geckodriver' if name == 'firefox' else 'chromedriver'} are not both on the PATH"


class Tab:
    """One page. Whatever acts on it returns once the result is painted."""

    def __init__(self, driver: WebDriver) -> None:
        self._driver = driver
        self._earlier_problems: list[str] = []
        self._viewport = (0, 0, 0.0)
        self._loads = 0
        driver.set_script_timeout(PATIENCE_SECONDS)
        driver.script.add_preload_script(WATCH)

    def take_problems(self) -> list[str]:
        """The exceptions and refused requests since the last call."""
        found = self._earlier_problems + self.evaluate("window.problems?.splice(0) ?? []")
        self._earlier_problems = []
        return list(found)

    def resize(self, width: int, height: int = HEIGHT, scale: float = 1) -> None:
        if self._viewport != (width, height, scale):
            self._viewport = (width, height, scale)
            self._driver.browsing_context.set_viewport(
                context=self._driver.current_window_handle,
                viewport={"width": width, "height": height},
                device_pixel_ratio=scale,
            )
            self.evaluate(PAINTED)

    def open(self, page: Path, route: str = "", *, width: int = 1280) -> None:
        self.load(f"{page.resolve().as_uri()}#{route}", width=width)

    def load(self, address: str, *, width: int = 1280) -> None:
        self._earlier_problems = self.take_problems()
        if self._driver.name == "firefox":  # Its driver may not wait if the route stays the same.
            self._driver.get("about:blank")
        self.resize(width)
        # A change of route alone would not load the page anew, so each load has its own query.
        self._loads += 1
        self._driver.get(urlsplit(address)._replace(query=str(self._loads)).geturl())
        self.evaluate(PAINTED)

    def address(self) -> str:
        return str(self.evaluate("location.href"))

    def reload(self) -> None:
        self._earlier_problems = self.take_problems()
        self._driver.refresh()
        self.evaluate(PAINTED)

    def go(self, steps: int) -> None:
        """Goes back or forward among the routes of this page."""
        self.evaluate(
            f"new Promise(done => {{ addEventListener('popstate', done); history.go({steps}) }})"
            f".then(() => {PAINTED})"
        )

    def change_route(self, route: str) -> None:
        """Edits the address of the page that is open."""
        self.evaluate(f"(location.hash = {json.dumps(route)}, {PAINTED})")

    def evaluate(self, expression: str) -> Any:
        return self._driver.execute_script(f"return {expression}")

    def each(self, selector: str, expression: str) -> list[Any]:
        """`expression` of every matching element `e`."""
        matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{matches}.map(e => {expression})"))

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "e.textContent")

    def boxes(self, selector: str) -> list[dict[str, float]]:
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def focus(self, selector: str) -> None:
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")

    def has_focus(self, selector: str) -> bool:
        return bool(self.evaluate(f"document.activeElement.matches({json.dumps(selector)})"))

    def is_uncovered(self, selector: str) -> bool:
        """Whether the element's first line is on the screen, with nothing over it."""
        script = """{
          const box = e.getClientRects()[0];
          return e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + Math.min(8, box.height / 2)));
        }"""
        return bool(self.each(selector, script)[0])

    def _in_view(self, selector: str) -> WebElement:
        element = self._driver.find_element(By.CSS_SELECTOR, selector)
        self._driver.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", element)
        return element

    def _act(self, actions: ActionChains) -> None:
        actions.perform()
        self.evaluate(PAINTED)

    def point_at(self, selector: str) -> None:
        self._act(ActionChains(self._driver, duration=0).move_to_element(self._in_view(selector)))

    def click(self, selector: str) -> None:
        self._act(ActionChains(self._driver, duration=0).click(self._in_view(selector)))

    def choose(self, selector: str, value: str) -> None:
        """Picks an option of a list."""
        self._in_view(selector).find_element(
            By.CSS_SELECTOR, f"[value={json.dumps(value)}]"
        ).click()
        self.evaluate(PAINTED)

    def press(self, chord: str) -> None:
        """Takes Selenium's names of keys, as in `SHIFT+TAB` or `CONTROL+v`."""
        *held, key = [getattr(Keys, name, name) for name in chord.split("+")]
        actions = ActionChains(self._driver)
        for modifier in held:
            actions.key_down(modifier)
        actions.send_keys(key)
        for modifier in held:
            actions.key_up(modifier)
        self._act(actions)

    def type(self, text: str) -> None:
        self._act(ActionChains(self._driver).send_keys(text))

    def search(self, text: str, table: str = ".data-table") -> None:
        """Replaces what the table's search box holds."""
        self.click(f"{table} input")
        self.press("CONTROL+a")
        self.type(text)

    def screenshot(self, file: Path) -> None:
        context = self._driver.current_window_handle
        file.write_bytes(
            b64decode(self._driver.browsing_context.capture_screenshot(context=context))
        )


def start(browser: Browser, dark: bool) -> WebDriver:
    """Selenium is given both programs, so it looks for nothing and downloads nothing."""
    if browser.name == "firefox":
        firefox = webdriver.FirefoxOptions()
        firefox.binary_location = browser.program
        firefox.enable_bidi = True
        firefox.add_argument("-headless")
        firefox.set_preference("layout.css.prefers-color-scheme.content-override", 0 if dark else 1)
        for name, value in FIREFOX_PREFERENCES.items():
            firefox.set_preference(name, value)
        return webdriver.Firefox(firefox, webdriver.FirefoxService(browser.driver))
    chromium = webdriver.ChromeOptions()
    chromium.binary_location = browser.program
    chromium.enable_bidi = True
    for flag in [*CHROMIUM_FLAGS, f"--blink-settings=preferredColorScheme={0 if dark else 1}"]:
        chromium.add_argument(flag)
    if os.geteuid() == 0:
        chromium.add_argument("--no-sandbox")  # It refuses to run as root with its sandbox on.
    return webdriver.Chrome(chromium, webdriver.ChromeService(browser.driver))


@contextmanager
def open_browser(browser: Browser, *, dark: bool = False) -> Iterator[Tab]:
    """`dark` is the system's theme."""
    with start(browser, dark) as driver:
        yield Tab(driver)
