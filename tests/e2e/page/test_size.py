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
