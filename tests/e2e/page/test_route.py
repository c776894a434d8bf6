"""The address holds all state: a reload, Back or a copied address shows the same view."""

import random
from pathlib import Path
from urllib.parse import urlencode

import pytest

from harness import Json
from page.browser import Browser, Tab, open_browser
from page.sample import VIEWS, shown

REGISTERS = ".breakdown[data-resource=REGS] h4 strong"
NAMES = ".kernel .name"


def view_of(tab: Tab) -> list[object]:
    """All text, and the state of every control."""
    states = "[e.value, e.ariaPressed, e.ariaExpanded, e.ariaSort, e.ariaCurrent, e.hash]"
    return [tab.texts("#bar, main"), tab.each("input, select, button, th, a", states), is_dark(tab)]


def is_dark(tab: Tab) -> bool:
    red = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    return bool(tab.evaluate(red) < 128)


def test_a_kernel_opens_on_the_chosen_architecture(
    tab: Tab, curand_page: Path, curand: Json
) -> None:
    first, chosen = (
        {
            kernel["mangled"]: kernel["registers"]
            for module in curand["modules"]
            if module["arch"] == arch
            for kernel in module["kernels"]
        }
        for arch in ("sm_75", "sm_90")
    )
    mangled = next(name for name in chosen if first.get(name) not in (None, chosen[name]))
    tab.open(curand_page, urlencode({"view": "kernels", "q": mangled}))
    tab.click(".kernel button")
    tab.click(".by-arch [data-arch=sm_75]")
    assert tab.texts(REGISTERS) == [shown(first[mangled])]
    tab.click("[data-control='Architecture:sm_90']")
    assert tab.texts(REGISTERS) == [shown(chosen[mangled])]
    tab.click(".kernel button")
    tab.click(".kernel button")
    assert tab.texts(f".kernel-detail h3, {REGISTERS}") == ["On sm_90", shown(chosen[mangled])]


def test_a_failing_kernel_keeps_its_architecture_and_advice(
    tab: Tab, configurations_page: Path
) -> None:
    for route, way_in in (
        ("", ".finding footer a"),
        ("target=app&config=Release&view=kernels", ".kernel button"),
    ):
        tab.open(configurations_page, route)
        tab.click(way_in)
        tab.reload()
        assert tab.texts(".kernel-detail h3") == ["On sm_90"]
        assert "__maxnreg__(64)" in tab.texts(".fix header code")
    tab.click(".by-arch [data-arch=sm_75]")
    tab.reload()
    assert tab.texts(".kernel-detail h3, .advice, .fix") == ["On sm_75"]


def test_the_search_order_page_and_open_rows_are_kept(tab: Tab, page: Path) -> None:
    tab.open(page, "target=a_tool&view=kernels")
    tab.click("[data-sort=SMEM]")
    tab.search("tile")
    tab.click("[data-control=next]")
    tab.click(".row:nth-child(3) button")
    tab.click(".row:nth-child(1) button")
    assert tab.texts(NAMES) == [f"tile<{n}>" for n in range(10, 0, -1)]
    assert tab.texts(".signature") == ["tile<10>(float*)", "tile<8>(float*)"]
    view = view_of(tab)
    tab.reload()
    assert view_of(tab) == view
    tab.click(".tabs a")
    tab.go(-1)
    assert view_of(tab) == view
    tab.load(tab.address())
    assert view_of(tab) == view


@pytest.mark.parametrize("sort", ["REGS", "REGS:sm_80", "REGS:sm_90"])
def test_the_order_outlives_a_choice_of_architecture(tab: Tab, page: Path, sort: str) -> None:
    tab.open(page, f"target=app&view=kernels&sort=-{sort}")
    tab.click("[data-control='Architecture:sm_90']")
    tab.reload()
    registers = [int(text) for text in tab.texts("[data-figure=REGS]")]
    assert registers == sorted(registers) != sorted(registers, reverse=True)
    assert tab.texts("[aria-sort=ascending]") == ["Registers"]


@pytest.mark.parametrize("symbol", [".row a", "button.block", ".thin button"])
def test_the_search_outlives_pressing_a_symbol(tab: Tab, page: Path, symbol: str) -> None:
    tab.open(page, "target=app&view=bank&sort=name")
    tab.search("gain")
    tab.click(symbol)
    assert len(tab.texts("#symbol")) == 1
    for _ in range(2):
        assert tab.each("input", "e.value") == tab.texts(".row a") == ["gain"]
        assert tab.texts("[aria-sort]") == ["Symbol"]
        tab.reload()


def test_back_and_reload_return_to_the_place(tab: Tab, page: Path, browser: Browser) -> None:
    tab.open(page)
    link = "[data-target=a_tool] .views a:nth-child(2)"
    tab.point_at(link)
    top = tab.evaluate("scrollY")
    assert top > 500
    tab.click(link)
    assert tab.evaluate("scrollY") == 0
    tab.click(".row:nth-child(40) button")
    below = tab.evaluate("scrollY")
    assert below > 500
    tab.go(-1)
    assert tab.evaluate("scrollY") == top
    assert tab.has_focus(link)
    tab.go(1)
    slack = 1 if browser.name == "firefox" else 0  # Firefox may come back one pixel off.
    assert tab.evaluate("scrollY") == pytest.approx(below, abs=slack)
    tab.reload()
    assert tab.evaluate("scrollY") == pytest.approx(below, abs=slack)


def test_the_chosen_theme_is_kept(tab: Tab, page: Path) -> None:
    tab.open(page)
    assert not is_dark(tab)
    tab.click(".finding td a")
    tab.click("#theme")
    tab.click(".tabs a")
    assert is_dark(tab)
    tab.reload()
    assert is_dark(tab)
    tab.go(-2)
    assert is_dark(tab)
    tab.load(tab.address())
    assert is_dark(tab)


@pytest.mark.full
def test_the_theme_follows_the_system_until_one_is_chosen(browser: Browser, page: Path) -> None:
    with open_browser(browser, dark=True) as tab:
        tab.open(page)
        assert is_dark(tab)
        tab.click("#theme")
        assert not is_dark(tab)


@pytest.mark.parametrize("has_clipboard_object", [True, False])
def test_copy_link_copies_and_leaves_the_view(
    tab: Tab, page: Path, has_clipboard_object: bool
) -> None:
    arch = "sm_90" if has_clipboard_object else "sm_80"
    tab.open(page, "target=app&view=kernels&sort=name&q=app.cu")
    if not has_clipboard_object:  # As on a CI server without TLS.
        tab.evaluate("delete Navigator.prototype.clipboard")
    tab.click(".row:nth-child(2) button")
    tab.click(f".by-arch [data-arch={arch}]")
    before = tab.address(), tab.texts(NAMES)
    tab.click("[data-control^='link:']")
    assert tab.texts("[data-control^='link:'] .hint") == ["copied"]
    assert (tab.address(), tab.texts(NAMES)) == before
    tab.click("input")
    tab.press("CONTROL+a")
    tab.press("CONTROL+v")
    tab.load(tab.each("input", "e.value")[0])
    assert tab.texts(".signature, .kernel-detail h3") == ["heavy(float*)", f"On {arch}"]
    assert tab.texts(NAMES) == before[1]


@pytest.mark.parametrize(
    "view",
    [v if v in ("bank", "kernels") else pytest.param(v, marks=pytest.mark.full) for v in VIEWS],
)
def test_whatever_is_pressed_the_address_alone_gives_the_view(
    tab: Tab, page: Path, view: str
) -> None:
    chance = random.Random(view)
    controls = "main :is(button:enabled:not(.copy), a[href]:not(.tabs a), option), #theme"
    tab.open(page, f"target=app&view={view}")
    for _ in range(3):
        for _ in range(4):
            tab.evaluate(f"""{{
              run() {{
                const all = document.querySelectorAll("{controls}");
                const control = all[Math.floor({chance.random()} * all.length)];
                if (!control.matches("option")) return control.click();
                control.selected = true;
                control.parentNode.dispatchEvent(new Event("change"));
              }}
            }}.run()""")
        reached = view_of(tab)
        tab.load(tab.address())
        assert view_of(tab) == reached, tab.address()


def test_nonsense_in_the_address_is_ignored(tab: Tab, page: Path) -> None:
    keys = ("arch", "module", "sort", "page", "open", "spread", "group", "colour", "theme", "start")
    tab.open(page)
    for view in ("bank", "kernels", "files", "size"):
        tab.change_route(f"target=app&view={view}")
        plain = tab.texts("main")
        tab.change_route(urlencode({"target": "app", "view": view} | dict.fromkeys(keys, "-1.%:")))
        assert tab.texts("main") == plain
