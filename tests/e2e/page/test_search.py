"""A search finds any word that a row shows, and mangled names, in every table and grouping."""

from pathlib import Path
from urllib.parse import urlencode

import pytest

from harness import Json
from page.browser import Tab
from page.sample import VARIANTS

# For each table, it types each word on the screen and returns those whose row is then missing.
WORDS_NOT_FOUND = """[...document.querySelectorAll(".data-table")].flatMap((_, i) => {
  const table = () => document.querySelectorAll(".data-table")[i];
  const rows = () => [...table().querySelectorAll("tbody > :is(.row, .nested)")];
  const search = (text) => {
    const box = table().querySelector("input");
    box.value = text;
    box.dispatchEvent(new Event("input"));
  };
  const words = new Map();
  for (const row of rows().slice(0, MOST_ROWS))
    for (const word of row.innerText.match(/[^\\s✕▲]+/g)) words.set(word, row.textContent);
  const missed = [...words].filter(([word, text]) => {
    search(word);
    return !rows().some((row) => row.textContent === text);
  });
  search("");
  return words.size > 0 ? missed : ["an empty table"];
})"""


def test_a_search_takes_words_and_globs_in_any_case(tab: Tab, page: Path) -> None:
    tab.open(page, "target=a_tool&view=kernels&sort=name")
    tab.press("/")
    tab.type("TILE<6* tool.cu")
    assert tab.texts(".kernel .name") == ["tile<6>", "tile<60>"]
    assert tab.texts(".tally") == [f"2 of {VARIANTS} kernels"]
    tab.type(" absent")
    assert tab.texts("tbody") == ["No kernel matches."]


@pytest.mark.parametrize(
    "route",
    [
        *(f"view=bank&group={group}" for group in ("symbol", "file", "library")),
        "view=data",
        "view=kernels",
        "view=kernels&spread=STACK",
        "view=files",
        "view=size",
        "view=size&start=kernel",
        "view=changes",
    ],
)
def test_every_word_on_the_screen_finds_its_row(tab: Tab, page: Path, route: str) -> None:
    tab.open(page, f"target=app&{route}")
    assert tab.texts(".row")
    assert tab.evaluate(WORDS_NOT_FOUND.replace("MOST_ROWS", "50")) == []


def test_every_word_of_a_shortened_name_finds_its_row(tab: Tab, curand_page: Path) -> None:
    tab.open(curand_page, "view=kernels")
    assert tab.texts(".row:nth-child(-n+2) .checksum")
    assert tab.evaluate(WORDS_NOT_FOUND.replace("MOST_ROWS", "2")) == []


@pytest.mark.parametrize("group", ["symbol", "file", "library"])
def test_a_mangled_name_finds_its_symbol(tab: Tab, page: Path, app: Json, group: str) -> None:
    symbols = app["modules"][0]["constant"]["symbols"]
    (mangled,) = [symbol["mangled"] for symbol in symbols if symbol["name"] == "table<img>"]
    assert "_Z5tableI3imgE" in mangled
    tab.open(page, urlencode({"target": "app", "view": "bank", "group": group, "q": mangled}))
    assert tab.texts("tbody a[data-control]") == ["table<img>"]


@pytest.mark.parametrize(
    ("route", "found"),
    [
        ("view=kernels", ["heavy"]),
        ("view=files&arch=sm_80", ["app.cu"]),
        ("view=size&start=kernel", ["heavy"]),
        ("view=size&start=template", ["heavy"]),
        ("view=changes", ["heavy", "heavy"]),
    ],
)
def test_a_mangled_name_finds_its_kernel(
    tab: Tab, page: Path, route: str, found: list[str]
) -> None:
    tab.open(page, f"target=app&{route}&q=_Z5heavyPf&kernel-q=_Z5heavyPf")
    assert tab.texts(".data-table:has(input:not(:placeholder-shown)) .row .name") == found
