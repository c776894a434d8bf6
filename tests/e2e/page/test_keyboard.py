"""The keyboard reaches everything soon, and the focus is never hidden or lost."""

import json
from pathlib import Path

import pytest

from harness import Json
from page.browser import Tab
from page.sample import html_of


def presses_to(tab: Tab, selector: str) -> int:
    for count in range(1, 40):
        tab.press("TAB")
        if tab.has_focus(selector):
            return count
    pytest.fail(f"Tab never reaches {selector}")


def test_the_first_row_is_near_the_search_box(tab: Tab, curand_page: Path) -> None:
    first = ".row:first-child button"
    tab.open(curand_page, "view=kernels&spread=REGS")
    tab.press("/")
    # Between them lie the list of columns, the architectures and the headings.
    assert presses_to(tab, first) == 4
    for key in ("DOWN", "ENTER"):
        tab.press("/")
        tab.press(key)
        assert tab.has_focus(first)
    tab.press("DOWN")
    tab.press("ENTER")
    assert tab.has_focus(".row:nth-child(2) [aria-expanded=true]")


def test_arrow_keys_reach_the_other_headings_and_options(tab: Tab, page: Path) -> None:
    tab.open(page, "target=app&view=kernels")
    tab.press("/")
    presses_to(tab, ".options button")
    tab.press("END")
    tab.press("ENTER")
    assert tab.texts("[aria-pressed=true]:focus") == ["sm_90"]
    assert presses_to(tab, "thead button") == 1
    tab.press("RIGHT")
    tab.press("ENTER")
    assert tab.texts("[aria-sort] :focus") == ["Registers"]


@pytest.mark.parametrize("width", [1280, 390])
def test_the_focus_never_goes_under_what_is_pinned(tab: Tab, curand_page: Path, width: int) -> None:
    tab.open(curand_page, "view=kernels&spread=REGS", width=width)
    tab.focus("[data-sort=name]")
    for _ in tab.texts("thead button"):
        assert tab.is_uncovered(":focus")
        tab.press("RIGHT")
    tab.focus(".row:last-child button")
    tab.evaluate("document.activeElement.scrollIntoView()")
    for key in ["SHIFT+TAB", "UP"] * 4:
        tab.press(key)
        assert tab.is_uncovered(":focus")


def test_the_next_page_takes_the_focus(tab: Tab, page: Path) -> None:
    tab.open(page, "target=a_tool&view=kernels&sort=name")
    tab.focus("[data-control=next]")
    tab.press("ENTER")
    assert tab.has_focus(".row:first-child")
    assert tab.is_uncovered(":focus")
    tab.press("TAB")
    assert tab.texts(":focus") == ["tile<51>"]


def test_show_more_hands_the_focus_to_what_it_shows(tab: Tab, app: Json, tmp_path: Path) -> None:
    app["findings"] = [app["findings"][1] | {"headline": f"number {n}"} for n in range(6)]
    (tmp_path / "saved.json").write_text(json.dumps(app))
    tab.open(html_of(tmp_path, "report", tmp_path / "saved.json", status=1))
    tab.focus(".more")
    tab.press("ENTER")
    assert tab.texts(".finding:focus h3") == ["number 4"]
    assert tab.is_uncovered(":focus")
    tab.reload()
    assert len(tab.texts(".finding")) == 6


@pytest.mark.parametrize("opener", ["button.block", ".thin button", ".row a"])
def test_close_hands_the_focus_back(tab: Tab, page: Path, opener: str) -> None:
    tab.open(page, "target=app&view=bank")
    presses_to(tab, opener)
    tab.press("RIGHT")
    (control,) = tab.each(":focus", "e.dataset.control")
    tab.press("ENTER")
    assert tab.has_focus(".close") or presses_to(tab, ".close") <= 2
    tab.press("ENTER")
    assert tab.texts("#symbol") == []
    assert tab.each(":focus", "e.dataset.control") == [control]
    assert tab.is_uncovered(":focus")


def test_close_has_a_place_for_the_focus_after_a_link_from_outside(tab: Tab, page: Path) -> None:
    tab.open(page, "target=app&symbol=flags")
    tab.click(".close")
    assert tab.texts("a:focus") == ["flags"]
