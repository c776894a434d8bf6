"""Rows and columns can be told apart, and everything can be seen and pressed, also on a phone."""

import re
from pathlib import Path

import pytest

from harness import Json, cli
from page.browser import Tab
from page.sample import SERVICES, VIEWS

WIDTHS = (1280, 390)
IS_WHOLLY_SHOWN = """{
  const { left, right } = e.getBoundingClientRect();
  return left >= 0 && right <= innerWidth && right > left && e.scrollWidth <= Math.ceil(right - left) + 1;
}"""


def on_every_page(tab: Tab, selector: str, expression: str) -> list[str]:
    found = tab.each(selector, expression)
    while tab.texts("[data-control=next]:enabled"):
        tab.click("[data-control=next]")
        found += tab.each(selector, expression)
    return found


def test_no_two_kernels_of_a_library_read_the_same(
    tab: Tab, curand_page: Path, curand: Json
) -> None:
    tab.open(curand_page, "view=kernels")
    cells = on_every_page(tab, ".kernel", f"(() => {IS_WHOLLY_SHOWN})() && e.innerText")
    assert all(cells)
    assert len(cells) >= len({k["mangled"] for m in curand["modules"] for k in m["kernels"]}) > 200
    # A reader cannot go by a checksum.
    assert len({re.sub(r" #\w+", "", cell) for cell in cells}) == len(cells)


def test_why_accepts_a_name_as_it_is_shown(tab: Tab, curand_page: Path, libcurand: Path) -> None:
    tab.open(curand_page, "view=kernels")
    tab.click(".kernel button:has(.checksum)")
    (name,) = tab.texts("[aria-expanded=true] .name")
    (mangled,) = tab.texts(".whole-name .muted")
    found = cli("why", name, libcurand, "--format", "json").ok().json()
    assert {k["mangled"] for m in found["modules"] for k in m["kernels"]} == {mangled}


@pytest.mark.parametrize("route", ["", "&spread=REGS"])
def test_every_heading_stays_on_the_screen(tab: Tab, curand_page: Path, route: str) -> None:
    tab.open(curand_page, f"view=kernels{route}")
    tab.point_at(".row:last-child")
    keys = tab.each("thead button", "e.dataset.sort")
    assert "REGS" in keys
    assert ("REGS:sm_120" in keys) == bool(route)
    assert all(tab.is_uncovered(f"[data-sort='{key}']") for key in keys)
    assert tab.texts(".stacked") == []


def test_the_files_of_a_library_differ_and_open_their_own_kernels(
    tab: Tab, curand_page: Path, curand: Json
) -> None:
    tab.open(curand_page, "view=files")
    rows = on_every_page(tab, ".row", "e.cells[0].innerText + e.cells[1].innerText")
    assert len(set(rows)) == len(rows) == sum(len(m["units"]) for m in curand["modules"])
    tab.click("[data-control='Architecture:sm_90']")
    counts = tab.texts("[data-title=Kernels]")
    for row in (counts.index(count) for count in set(counts) - {"0"}):
        tab.click(f".row:nth-child({row + 1}) [data-title=Kernels] a")
        assert tab.texts(".tally") == [f"{counts[row]} kernels"]
        tab.go(-1)
    tab.go(1)
    tab.click("[data-control='all files']")
    assert tab.texts(".tally") == [f"{sum(map(int, counts))} kernels"]


def test_a_files_bytes_open_its_own_symbols(tab: Tab, page: Path) -> None:
    tab.open(page, "target=app&view=files&q=app.cu+sm_90")
    tab.click("[data-title='Constant bytes'] a")
    assert set(tab.texts(".row a[data-control]")) == {"gain", "bias", "weights", "table<img>"}


@pytest.mark.parametrize("width", [*WIDTHS, 800])
def test_the_top_bar_shows_the_whole_current_target(
    tab: Tab, configurations_page: Path, page: Path, width: int
) -> None:
    current = "#targets [aria-current]"
    for shown_page, route, title in (
        (page, "target=a_tool", "a_tool"),
        (configurations_page, f"target={SERVICES[-1]}&config=Debug", f"{SERVICES[-1]} (Debug)"),
    ):
        tab.open(shown_page, f"{route}&view=kernels", width=width)
        assert tab.texts(current) == [f"✓{title}"]
        assert tab.each(current, IS_WHOLLY_SHOWN) == [True]
        assert tab.is_uncovered(current)
    tab.choose("#bar select", "0")
    assert tab.texts(f"{current}, .tabs [aria-current]") == ["✕app (Release)", "Kernels"]


def test_a_phone_shows_every_figure_of_a_diff(tab: Tab, diff_page: Path) -> None:
    tab.open(diff_page, width=390)
    assert "+24,000" in tab.texts("[data-table=symbol] .delta")
    assert all(tab.each(".delta, .change, td.number", IS_WHOLLY_SHOWN))
    labels = tab.each("[data-table=symbol] td.number", "getComputedStyle(e, '::before').content")
    assert "none" not in labels


@pytest.mark.parametrize("width", WIDTHS)
def test_every_symbol_of_the_map_is_large_enough_to_press(
    tab: Tab, page: Path, app: Json, width: int
) -> None:
    tab.open(page, "target=app&view=bank", width=width)
    boxes = tab.boxes(".map button")
    assert min(min(box["width"], box["height"]) for box in boxes) >= 24
    opened = set()
    for control in tab.each(".map button", "CSS.escape(e.dataset.control)"):
        tab.click(f"[data-control={control}]")
        opened.update(tab.texts("#symbol h3"))
    assert opened == {symbol["name"] for symbol in app["modules"][0]["constant"]["symbols"]}


def test_no_view_is_wider_than_a_phone(tab: Tab, page: Path, curand_page: Path) -> None:
    views = [f"view={view}" for view in VIEWS]
    for shown_page, target, routes in (
        (page, "target=app&", ["kernel=heavy", "symbol=flags", *views]),
        (curand_page, "", ["view=kernels&spread=REGS", *views]),
    ):
        tab.open(shown_page, width=360)
        for route in routes:
            assert tab.evaluate("document.documentElement.scrollWidth") <= 360, tab.address()
            tab.change_route(target + route)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, tab.address()
