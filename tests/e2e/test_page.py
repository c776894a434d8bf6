"""The HTML summary, made by real builds and driven in a real browser."""

import json
from urllib.parse import urlencode

import pytest

from harness import NVCC, ROOT, compile_files
from page.browser import MISSING, find_browser, open_browser
from page.sample import HOSTILE, VARIANTS, build_twice, cuda_budget, expect

VIEWS = ("summary", "bank", "kernels", "data", "files", "size", "changes")
KERNEL_NAMES = ".kernel .name"
CELLS = "[...e.cells].map(cell => cell.textContent)"


@pytest.fixture(scope="module")
def browser():
    with open_browser(find_browser() or pytest.skip(MISSING)) as tab:
        yield tab


@pytest.fixture
def tab(browser):
    """No test may leave a console message or make a request."""
    browser.problems.clear()
    yield browser
    browser.evaluate("0")
    assert browser.problems == []


@pytest.fixture(scope="module")
def built(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    build_twice(folder)
    return folder


@pytest.fixture
def page(built):
    return built / "failing/index.html"


@pytest.fixture
def app(built):
    return json.loads((built / "failing/app.json").read_text())


def shown(figure):
    return "not measured" if figure is None else f"{round(figure, 2):,}"


def kernel_of(module, name):
    return next(kernel for kernel in module["kernels"] if kernel["name"] == name)


def html_of(folder, *arguments, status=0):
    cuda_budget(*arguments, "--format", "html", "-o", folder / "page.html", status=status)
    return folder / "page.html"


def test_the_watch_on_errors_and_requests_sees_them(browser, tmp_path):
    (tmp_path / "bad.html").write_text("<img src=missing.png><script>oops()</script>")
    browser.open(tmp_path / "bad.html")
    assert any("request for" in problem for problem in browser.problems)
    assert any("oops is not defined" in problem for problem in browser.problems)


def test_a_kernel_shows_its_source_lines_beside_their_figures(tab, tmp_path):
    source = (
        (ROOT / "tests/kernels/carry.cu")
        .read_text()
        .replace("+ i];\n  float b", "+ i]; // </script><b>\n  float b")
    )
    compile_files(tmp_path, {"k.cu": source}, "-arch=sm_80", "-c", recorded=True)
    held = source.splitlines()[10].strip()
    tab.open(
        html_of(tmp_path, "check", tmp_path / "k.o", "--regs", "64", status=1),
        "#target=k.o&kernel=carry",
    )
    assert (tab.texts(".where .number")[0], tab.texts(".where .source")[0]) == ("48", held)
    assert tab.texts(".traced .fix code") == ["__maxnreg__(64)"]
    assert "not measured" not in tab.texts("main")[0]
    tab.open(
        html_of(tmp_path, "why", "carry", tmp_path / "k.o", "--lines"), "#target=k.o&kernel=carry"
    )
    (row,) = [cells for cells in tab.each(".lines tr", CELLS) if cells[0].endswith("k.cu:11")]
    assert row[1] == "48"
    assert row[4].startswith(held)


def test_violations_come_first_with_their_advice(tab, page, app):
    tab.open(page)
    finding, warning = app["findings"]
    assert tab.texts("h1") == ["1 of 3 targets fails"]
    assert tab.texts("main h3") == [
        finding["headline"],
        warning["headline"],
        "app",
        "unbuilt",
        "a_tool",
    ]
    assert tab.texts(".target > header .badge") == ["✕Fail", "?Not measured", "✓Pass"]
    assert tab.texts(".finding.fail .note code")[0] == finding["notes"][0]["at"] == "tables.cuh:3"
    advice = "\n".join(note["text"] for note in finding["notes"])
    assert "\n".join(tab.texts(".finding.fail .note p")) == advice
    assert tab.texts(".finding.fail td:first-child") == [row[0] for row in finding["rows"]]


def test_a_green_build_shows_warnings_and_passes(tab, built):
    tab.open(built / "passing/index.html")
    assert tab.texts("h1") == ["1 of 3 targets has warnings"]
    assert tab.texts("[data-target=app] .arch-name .badge") == ["▲Warning"] * 2
    assert tab.texts("[data-target=a_tool] .badge") == ["✓Pass"] * 2
    assert tab.texts(".fail, .excess") == []


def test_gauges_equal_the_report(tab, page, app):
    tab.open(page, "target=app")
    assert len(app["modules"]) == 2
    for module in app["modules"]:
        assert len(module["gauges"]) == 12
        for gauge in module["gauges"]:
            tile = f"[data-arch={module['arch']}] [data-resource={gauge['resource']}]"
            used = "unbounded" if gauge.get("unbounded") else shown(gauge["used"])
            assert tab.texts(f"{tile} strong")[0].rstrip("%") == used
            limits = [text.split()[-1].rstrip("%") for text in tab.texts(f"{tile} .limits span")]
            assert limits[0] == ("budget" if gauge["limit"] is None else shown(gauge["limit"]))
            assert limits[1:] == [shown(n) for n in [gauge["hardware_limit"]] if n is not None]
    assert tab.texts("[data-resource=CMEM] .delta") == ["+24,000"] * 2
    assert tab.texts("[data-resource=CMEM] .badge") == ["✕over"] * 2


def test_the_map_is_to_scale(tab, page, app):
    module = app["modules"][1]
    bank = module["constant"]
    tab.open(page, urlencode({"target": "app", "view": "bank", "module": module["id"]}))
    (strip,) = tab.each(".strip", "e.getBoundingClientRect().toJSON()")

    def extents(selector):
        boxes = tab.each(selector, "e.getBoundingClientRect().toJSON()")
        pixels = [side for box in boxes for side in (box["x"] - strip["x"], box["width"])]
        return pytest.approx([side * 65536 / strip["width"] for side in pixels], abs=60)

    symbols = sorted(bank["symbols"], key=lambda symbol: symbol["offset"])
    assert extents("button.block") == [s[key] for s in symbols for key in ("offset", "bytes")]
    assert extents(".excess") == [32768, bank["used"] - 32768]
    assert extents(".limit.budget").expected[0] == pytest.approx(32768, abs=60)


def test_a_bank_past_the_hardware_limit(tab, tmp_path):
    objects = [tmp_path / f"{name}.o" for name in ("left", "right")]
    for name, file in zip(("left", "right"), objects, strict=True):
        source = file.with_suffix(".cu")
        source.write_text(
            f"__constant__ char {name}[40000];"
            f"__global__ void read_{name}(char* at) {{ *at = {name}[*at]; }}"
        )
        expect(NVCC, "-arch=sm_80", "-dc", source, "-o", file)
    tab.open(html_of(tmp_path, "check", "--link", *objects, "--cmem", "60K", status=1))
    assert tab.texts(".limit") == ["budget 61,440", "hardware limit 65,536"]
    places = tab.each(".limit, button.block", "e.offsetLeft / e.offsetParent.offsetWidth * 80000")
    assert places == pytest.approx([0, 40000, 61440, 65536], abs=250)


def test_the_map_names_copies_dead_copies_unread_symbols_and_padding(tab, page):
    tab.open(page, "target=app&view=bank")

    def names(kind):
        return tab.each(f".block.{kind}", "e.title.split(/[,:]/)[0]")

    assert names("dead") == ["weights"]
    assert names("unread") == ["forgotten"]
    assert sorted(names("repeat")) == ["gain", "gain", "weights"]
    assert set(names("padding")) == {"padding"}
    assert {"dead copy", "unread", "padding"} < set(tab.texts(".legend li"))


@pytest.mark.parametrize(
    ("button", "field"), [("symbol", "name"), ("file", "source"), ("library", "library")]
)
def test_each_grouping_adds_up(tab, page, app, button, field):
    bank = app["modules"][0]["constant"]
    sums = {}
    for symbol in bank["symbols"]:
        sums[symbol[field]] = sums.get(symbol[field], 0) + symbol["bytes"]
    tab.open(page, "target=app&view=bank")
    tab.click(f"[data-control='Group by:{button}']")
    rows = tab.each(".row", "[e.querySelector('a, strong').textContent, e.cells[1].textContent]")
    assert dict(rows) == {name: shown(size) for name, size in sums.items()}
    below = [row[:2] for row in tab.each("tfoot tr", CELLS)]
    assert below == [["Padding", shown(bank["padding"])], ["Total", shown(bank["used"])]]


def test_the_map_and_its_table_are_linked(tab, page):
    tab.open(page, "target=app&view=bank")
    tab.point_at(".row")
    assert tab.each(".block.lit", "e.title.split(',')[0]") == ["gain", "gain"]
    tab.click(".block.unread")
    assert tab.texts("#symbol h3") == ["forgotten"]
    tab.open(page, tab.evaluate("location.hash.slice(1)"))
    assert tab.texts("#symbol h3") == ["forgotten"]


def test_kernel_figures_equal_the_report(tab, page, app):
    tab.open(page, "target=app&view=kernels")
    figures = "[...e.querySelectorAll('td')].map(td => [td.dataset.figure, td.textContent])"
    rows = dict(zip(tab.texts(KERNEL_NAMES), map(dict, tab.each(".row", figures)), strict=True))
    assert set(rows) == {"heavy", "search", "light<img>"}
    fields = {
        "REGS": "registers",
        "SMEM": "shared",
        "SPILLS": "spill_stores",
        "PARAMS": "params",
        "THREADS": "max_threads_per_block",
    }
    for module in app["modules"]:
        arch = module["arch"]
        for kernel in module["kernels"]:
            row = rows[kernel["name"]]
            for resource, field in fields.items():
                assert row[f"{resource}:{arch}"] == shown(kernel[field])
            assert row[f"OCCUPANCY:{arch}"] == shown(kernel["occupancy"]["percent"]) + "%"
            stack = "▲unbounded" if kernel["name"] == "search" else shown(kernel["stack"])
            assert row[f"STACK:{arch}"] == stack


def test_sorting_and_paging(tab, page):
    names = [f"tile<{n + 1}>" for n in range(VARIANTS)]
    tab.open(page, "target=a_tool&view=kernels")
    tab.click("[data-sort=SMEM]")
    assert tab.texts(KERNEL_NAMES) == names[::-1][:50]
    tab.click(".pager button:last-child")
    assert tab.texts(KERNEL_NAMES) == names[::-1][50:]
    tab.click("[data-sort=SMEM]")
    assert tab.texts(KERNEL_NAMES) == names[:50]
    tab.open(page, "target=a_tool&view=kernels&sort=-name")
    assert tab.texts(KERNEL_NAMES) == names[::-1][:50]
    tab.open(page, "target=app&view=kernels&sort=STACK:sm_90")
    assert tab.texts(KERNEL_NAMES)[0] == "search"


def test_searching(tab, page):
    tab.open(page, "target=a_tool&view=kernels&sort=name")
    tab.press("/")
    tab.type("TILE<6* tool.cu")
    assert tab.texts(KERNEL_NAMES) == ["tile<6>", "tile<60>"]
    tab.open(page, tab.evaluate("location.hash.slice(1)"))
    assert tab.texts(".tally") == [f"2 of {VARIANTS} kernels"]
    tab.click("input")
    tab.type("absent")
    assert tab.texts("tbody") == ["No kernel matches."]


def test_an_opened_kernel_shows_its_chains_and_next_step(tab, page, app):
    tab.open(page, "target=app&view=kernels&q=heavy")
    tab.click(".kernel button")
    tab.click("[data-control='Detail for:sm_90']")
    kernel = kernel_of(app["modules"][1], "heavy")
    for resource, field in (("REGS", "register_chain"), ("SMEM", "shared_variables")):
        amounts = tab.texts(f".breakdown[data-resource={resource}] li .number")
        assert amounts == [shown(share["amount"]) for share in kernel[field]]
    assert tab.texts("[data-resource=REGS] li .name") == ["heavy", "↳ hungry"]
    occupancy, registers = kernel["occupancy"], kernel["registers"]
    assert tab.texts(".occupancy g") == [
        f"next: {shown(occupancy['next_percent'])}% at {registers - occupancy['shed_registers']}",
        f"now: {shown(occupancy['percent'])}% at {registers}",
    ]
    centre = "new DOMPoint(e.cx.baseVal.value, e.cy.baseVal.value)"
    on_curve = f"document.querySelector('.curve').isPointInStroke({centre})"
    assert tab.each(".occupancy circle", on_curve) == [True, True]

    tab.open(page, "target=app&kernel=search")
    assert tab.texts("[data-resource=STACK] h4 strong") == ["unbounded"]
    assert tab.texts("[data-resource=STACK] li .name") == ["search", "↳ walk", "↳ walkagain"]


def test_links(tab, page):
    tab.open(page)
    tab.click(".finding td a")
    assert tab.texts("#symbol h3") == ["gain"]
    tab.click("#symbol dd a")
    assert tab.texts(".signature") == ["light<img>(float*, int)"]

    # This one is on the table's second page.
    tab.open(page, urlencode({"target": "a_tool", "sort": "name", "kernel": "tile<58>"}))
    assert tab.texts(".signature") == ["tile<58>(float*)"]
    assert 0 <= tab.each(".linked", "e.getBoundingClientRect().top")[0] < 800

    for route in ("target=gone", "target=app&kernel=gone", "target=app&symbol=gone"):
        tab.open(page, route)
        assert any("'gone'" in text for text in tab.texts(".notice"))


def test_the_keyboard_reaches_symbols_and_kernels(tab, page):
    def tab_to(selector):
        for _ in range(60):
            tab.press("Tab")
            if tab.texts(f"{selector}:focus"):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab.open(page, "target=app&view=bank")
    second = tab.each("button.block", "e.title.split(',')[0]")[1]
    tab_to(".block")
    tab.press("ArrowRight")
    tab.press("Enter")
    assert tab.texts("#symbol h3") == tab.each(":focus", "e.title.split(',')[0]") == [second]
    tab.open(page, "target=app&view=kernels")
    tab_to(".kernel button")
    tab.press("Enter")
    assert tab.texts(".signature") == ["search(int*)"]


def test_units_equal_the_report(tab, page, app):
    tab.open(page, "target=app&view=files")
    fields = ("constant", "global", "kernels", "max_registers", "max_frame")
    expected = [
        [unit["source"], unit["library"], module["arch"], *(shown(unit[key]) for key in fields)]
        for module in app["modules"]
        for unit in module["units"]
    ]
    assert sorted(tab.each(".row", CELLS)) == sorted(expected)
    assert f"{HOSTILE}/physics.cu" in tab.texts(".row .name")


def test_a_diff(tab, built, tmp_path):
    sides = ("diff", built / "passing/app.json", built / "failing/app.json")
    diff = json.loads(cuda_budget(*sides, "--format", "json"))
    tab.open(html_of(tmp_path, *sides))
    symbols = [row[:2] + row[3:6] for row in tab.each("[data-table=symbol] .row", CELLS)]
    assert symbols == [["gain", arch, "8,000", "32,000", "+24,000"] for arch in ("sm_80", "sm_90")]
    assert diff["kernels"]
    for noun in ("module", "kernel"):
        changes = " ".join(tab.texts(f"[data-table={noun}] .change"))
        for entry in diff[f"{noun}s"]:
            for figure in entry["figures"]:
                assert f"{shown(figure['before'])}→{shown(figure['after'])}" in changes


def test_what_is_not_measured_is_not_zero(tab, built, tmp_path):
    # Nothing leads from a copied binary to its log, so a callee's spills are only a lower bound.
    tab.open(html_of(tmp_path, "report", built / "passing/app"), "view=kernels&q=search")
    assert tab.texts("[data-figure^=SPILLS]") == ["≥0"] * 2

    folder = tmp_path / "ptx"
    folder.mkdir()
    page = html_of(folder, "report", ROOT / "tests/binaries/caller.ptx")
    tab.open(page, "view=kernels")
    assert tab.texts("[data-figure^=SPILLS]") == ["not measured"]
    tab.open(page, "view=summary")
    assert tab.texts("[data-resource=SPILLS] .value") == ["not measured"]


def test_an_lto_object_is_not_shown_as_empty(tab, built, tmp_path):
    lto = ["-std=c++17", "-gencode=arch=compute_80,code=lto_80", "-dc"]
    expect(NVCC, *lto, built / "source/app.cu", "-o", tmp_path / "app.o")
    page = html_of(tmp_path, "report", tmp_path / "app.o")
    tab.open(page, "view=files")
    assert tab.texts(".row .number") == ["not measured"] * 5
    tab.open(page, "view=kernels")
    assert "The kernels were not measured." in tab.texts(".notice")


def test_hostile_names_stay_text(tab, built, tmp_path):
    name = f"{HOSTILE}<!--\"'&amp;@DATA@"
    text = (built / "failing/app.json").read_text()
    for plain in ("app", "gain", "heavy", "hungry", "tables.cuh:3"):
        text = text.replace(f'"{plain}"', json.dumps(name + plain))
    (tmp_path / "saved.json").write_text(text)
    page = html_of(tmp_path, "report", tmp_path / "saved.json", status=1)
    target = {"target": f"{name}app"}
    for route, selector, plain in (
        ({}, ".target h3", "app"),
        ({**target, "symbol": f"{name}gain"}, "#symbol h3", "gain"),
        ({**target, "view": "bank"}, ".place", "tables.cuh:3"),
        ({**target, "kernel": f"{name}heavy"}, ".breakdown .name", "heavy"),
        *(({**target, "view": view}, "h1", "app") for view in VIEWS),
    ):
        tab.open(page, urlencode(route))
        assert name + plain in tab.texts(selector)
        assert tab.each("img, script", "e.tagName") == ["SCRIPT", "SCRIPT"]


def test_no_view_is_wider_than_a_phone(tab, page):
    views = [f"target=app&view={view}" for view in VIEWS]
    for route in ("", "target=app&kernel=heavy", "target=app&symbol=flags", *views):
        tab.open(page, route, width=360)
        assert tab.evaluate("document.documentElement.scrollWidth") == 360, route


def test_the_theme_follows_the_system_and_the_button(tab, page):
    def is_dark():
        red = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
        return tab.evaluate(red) < 128

    for dark in (False, True):
        tab.open(page, dark=dark)
        assert is_dark() == dark
        tab.click("#theme")
        assert is_dark() != dark


def test_a_target_that_is_gone_leaves_the_page(tab, built):
    lists = built / "source/CMakeLists.txt"
    lines = lists.read_text().splitlines()
    lists.write_text("\n".join(line for line in lines if "a_tool" not in line))
    expect("cmake", "--build", built / "build", status=1)
    tab.open(built / "build/cuda-budget/index.html")
    assert tab.texts(".target h3") == ["app", "unbuilt"]
