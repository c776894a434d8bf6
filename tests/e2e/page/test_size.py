"""The size view of the HTML page, in a real browser."""

from pathlib import Path

import pytest

from harness import cli, compile_files, run
from page.browser import Tab
from sizes import BLUR, launcher_of, stored_in

TABLE = "section:has(.treemap) tbody"


@pytest.fixture(scope="module")
def library(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("size-page")
    red = launcher_of("red", 200) + launcher_of("pink", 60).split("\n")[1]
    objects = compile_files(
        folder, {"blur.cuh": BLUR, "red.cu": red}, "-c", "-arch=sm_80", "-Xcompiler=-fPIC"
    )
    run("c++", "-shared", *objects, "-o", "<b>.so", cwd=folder).ok()
    cli("size", "<b>.so", "--format", "html", "-o", "page.html", cwd=folder).ok()
    return folder / "<b>.so"


def stored_column(tab: Tab) -> list[int]:
    return [int(text.strip("~").replace(",", "")) for text in tab.texts(f"{TABLE} td:nth-child(2)")]


def test_each_zoom_adds_up_to_the_tile_that_was_chosen(tab: Tab, library: Path) -> None:
    tab.open(library.parent / "page.html")
    assert tab.texts("h1") == ["Device code of <b>.so"]
    whole = stored_in(library)
    for name in ("sm_80", "red.cu", "blur"):
        rows = stored_column(tab)
        assert sum(rows) == whole
        areas = tab.each(".tile", "parseFloat(e.style.width) * parseFloat(e.style.height) / 1e4")
        assert areas == pytest.approx([row / whole for row in rows], abs=1e-4)
        assert tab.texts(".tile strong")[0] == name
        whole = rows[0]
        tab.click(".tile")
    assert tab.texts(".trail a") == ["All", "sm_80", "red.cu", "blur"]
    assert tab.texts(f"{TABLE} .name") == [f"blur<{n}>" for n in (200, 60)]
    assert sum(stored_column(tab)) == whole


def test_the_table_zooms_by_keyboard_and_fits_a_phone(tab: Tab, library: Path) -> None:
    tab.open(library.parent / "page.html", width=360)
    tab.evaluate(f"document.querySelector('{TABLE} a').focus()")
    tab.press("ENTER")
    assert tab.evaluate("document.activeElement.textContent") == "sm_80"
    assert tab.texts(f"{TABLE} .name") == ["red.cu"]
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_zoom_keeps_the_place_and_gives_its_total(tab: Tab, library: Path) -> None:
    tab.open(library.parent / "page.html", width=390)
    tab.resize(390, 500)
    whole = stored_column(tab)[0]
    tab.point_at(".tile")
    tab.evaluate("document.querySelector('.tile').click()")
    assert tab.evaluate("scrollY") > 0
    assert tab.is_uncovered(".trail [aria-current]")
    assert tab.is_uncovered(".tile")
    assert tab.texts(".level-total")[0].lstrip("~") == f"{whole:,} bytes stored"


def test_the_search_and_the_measure_reach_the_map_and_the_shares(tab: Tab, library: Path) -> None:
    tab.open(library.parent / "page.html", "start=kernel&q=blur<60>")
    assert tab.texts(".tile strong") == ["blur<60>"]
    tab.open(library.parent / "page.html", "measure=unpacked")
    unpacked = [int(text.replace(",", "")) for text in tab.texts(f"{TABLE} td:nth-child(4)")]
    assert unpacked != stored_column(tab)
    shares = [f"{100 * size / sum(unpacked):.0f}%" for size in unpacked[:2]]
    assert tab.texts(f"{TABLE} td:nth-child(3)")[:2] == shares
    assert tab.texts("section > h2")[:2] == ["Savings", "Where the bytes go"]
