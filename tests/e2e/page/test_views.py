"""Each view shows what the report holds."""

import json
from urllib.parse import urlencode

import pytest

from harness import NVCC, ROOT
from page.sample import HOSTILE, SERVICES, VARIANTS, VIEWS, cuda_budget, expect, html_of, shown

KERNEL_NAMES = ".kernel .name"
CELLS = "[...e.cells].map(cell => cell.textContent)"


def kernel_of(module, name):
    return next(kernel for kernel in module["kernels"] if kernel["name"] == name)


def test_the_watch_on_errors_and_requests_sees_them(tab, page, tmp_path):
    # Firefox does not hold local files to the page's policy, so this asks for a data address.
    faults = "<script src='data:,'></script><script>oops()</script>"
    (tmp_path / "bad.html").write_text(page.read_text() + faults)
    tab.open(tmp_path / "bad.html")
    error, request = sorted(set(tab.take_problems()))
    assert "oops is not defined" in error
    assert request.startswith("refused script-src")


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


def test_a_warning_is_marked_wherever_its_kernel_is_shown(tab, built):
    (finding,) = json.loads((built / "passing/app.json").read_text())["findings"]
    tab.open(built / "passing/index.html")
    assert tab.texts(".finding.warn h3") == [finding["headline"]]
    assert tab.texts("#targets a") == ["Overview", "▲app", "✓a_tool"]
    tab.click(".finding footer a")
    assert tab.texts(".kernel button:has(.warn)") == ["▲search"]
    assert tab.texts(".kernel-detail > header .badge") == ["▲Stack: warning"]
    assert "\n".join(tab.texts(".advice p")) == "\n".join(n["text"] for n in finding["notes"])


def test_a_target_that_is_not_measured_says_why_and_shows_no_figure(tab, page):
    tab.open(page)
    (reason,) = tab.texts("[data-target=unbuilt] .notice")
    assert "built" in reason
    assert tab.texts("[data-target=unbuilt] .gauge") == []
    assert "1 is not measured" in tab.texts(".hero p")[0]
    tab.open(page, "target=unbuilt&view=kernels")
    assert tab.texts(".notice")[0] == f"There is no report for 'unbuilt': {reason}."


def test_each_configuration_has_its_own_verdict_and_figures(
    tab, configurations, configurations_page
):
    tab.open(configurations_page)
    assert tab.texts("h1") == ["1 of 8 targets fails"]
    titles = {
        f"{name} ({config})" for name in ("app", *SERVICES) for config in ("Debug", "Release")
    }
    assert set(tab.texts(".target h3")) == titles
    assert tab.texts(".target:has(> header .fail) h3") == ["app (Release)"]
    figures = []
    for config in ("Debug", "Release"):
        report = json.loads((configurations.binary / f"cuda-budget/{config}/app.json").read_text())
        tab.open(configurations_page, f"target=app&config={config}")
        tab.click("[data-arch=sm_90] [data-resource=REGS]")
        assert tab.texts("h1") == [f"app ({config})"]
        figures.append(kernel_of(report["modules"][1], "filter")["registers"])
        assert tab.texts(".breakdown[data-resource=REGS] strong") == [shown(figures[-1])]
    assert figures[0] <= 64 < figures[1]


def test_gauges_equal_the_report(tab, page, app):
    tab.open(page, "target=app")
    assert len(app["modules"]) == 2
    for module in app["modules"]:
        assert len(module["gauges"]) == 13
        for gauge in module["gauges"]:
            tile = f"[data-arch={module['arch']}] [data-resource={gauge['resource']}]"
            used = "unbounded" if gauge.get("unbounded") else shown(gauge["used"])
            assert tab.texts(f"{tile} strong")[0].rstrip("%") == used
            limits = [text.split()[-1].rstrip("%") for text in tab.texts(f"{tile} .limits span")]
            assert limits[0] == ("budget" if gauge["limit"] is None else shown(gauge["limit"]))
            assert limits[1:] == [shown(n) for n in [gauge["hardware_limit"]] if n is not None]
    assert tab.texts("[data-resource=CMEM] .delta") == ["+24,800"] * 2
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
    assert extents(".block[data-control]") == [
        s[key] for s in symbols for key in ("offset", "bytes")
    ]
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
    assert sorted(names("repeat")) == ["bias", "bias", "gain", "gain", "weights"]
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
    tab.load(tab.address())
    assert tab.texts("#symbol h3") == ["forgotten"]


def test_kernel_figures_equal_the_report(tab, page, app):
    fields = {
        "REGS": "registers",
        "SMEM": "shared",
        "PARAMS": "params",
        "THREADS": "max_threads_per_block",
    }
    figures = "[...e.querySelectorAll('td')].map(td => [td.dataset.figure, td.textContent])"

    def rows():
        return dict(zip(tab.texts(KERNEL_NAMES), map(dict, tab.each(".row", figures)), strict=True))

    tab.open(page, "target=app&view=kernels")
    ranges = rows()
    assert set(ranges) == {"heavy", "search", "light<img>", "added"}
    for name, row in ranges.items():
        for resource, field in fields.items():
            each = sorted({kernel_of(module, name)[field] for module in app["modules"]})
            assert row[resource] == "\N{EN DASH}".join(map(shown, each))
    for module in app["modules"]:
        tab.click(f"[data-control='Architecture:{module['arch']}']")
        for name, row in rows().items():
            kernel = kernel_of(module, name)
            for resource, field in fields.items():
                assert row[resource] == shown(kernel[field])
            assert row["OCCUPANCY"] == shown(kernel["occupancy"]["percent"]) + "%"
            assert row["STACK"] == ("▲unbounded" if name == "search" else shown(kernel["stack"]))
    tab.click("[data-control='Architecture:all']")
    tab.choose("[data-control=Columns]", "REGS")
    assert rows()["heavy"] == {
        f"REGS:{module['arch']}": shown(kernel_of(module, "heavy")["registers"])
        for module in app["modules"]
    }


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


def test_an_opened_kernel_shows_its_chains_and_next_step(tab, page, app):
    tab.open(page, "target=app&view=kernels&q=heavy")
    tab.click(".kernel button")
    tab.click(".by-arch [data-arch=sm_90]")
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
        tab.change_route(route)
        assert any("'gone'" in text for text in tab.texts(".notice"))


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


def test_a_diff_of_symbols_counts_their_copies(tab, diff_page):
    tab.open(diff_page)
    symbols = [row[:6] for row in tab.each("[data-table=symbol] .row", CELLS)]
    archs = ("sm_80", "sm_90")
    assert symbols == [
        *(
            ["gain", arch, "grown, 2 copies of 16,000 bytes", "8,000", "32,000", "+24,000"]
            for arch in archs
        ),
        *(["bias", arch, "new, 2 copies of 400 bytes", "0", "800", "+800"] for arch in archs),
    ]


def test_a_diff_of_kernels_and_modules(tab, built, diff_page):
    sides = ("diff", built / "passing/app.json", built / "failing/app.json")
    diff = json.loads(cuda_budget(*sides, "--format", "json"))
    tab.open(diff_page)
    for noun in ("module", "kernel"):
        changes = " ".join(tab.texts(f"[data-table={noun}] .change"))
        figures = [f for e in diff[f"{noun}s"] if e["change"] == "changed" for f in e["figures"]]
        assert figures
        for figure in figures:
            assert f"{shown(figure['before'])}→{shown(figure['after'])}" in changes
    rows = tab.each("[data-table=kernel] .row", f"[e.querySelector('.name').textContent, {CELLS}]")
    kinds = {name: cells[2] for name, cells in rows}
    assert (kinds["heavy"], kinds["added"], kinds["dropped"]) == ("changed", "new", "removed")
    # Shared memory is GAINS / 4 floats.
    assert "1,000→4,000+3,000" in dict(rows)["heavy"][3]
    assert "not measured" not in tab.texts("main")[0]


def test_a_changed_kernel_leads_to_that_architecture(tab, page):
    tab.open(page, "target=app&view=changes&kernel-q=heavy+sm_90")
    tab.click("[data-table=kernel] .row a")
    assert tab.texts(".signature, .kernel-detail h3") == ["heavy(float*)", "On sm_90"]


def test_what_is_not_measured_is_not_zero(tab, built, tmp_path):
    # Nothing leads from a copied binary to its log, so a callee's spills are only a lower bound.
    tab.open(html_of(tmp_path, "report", built / "passing/app"), "view=kernels&q=search")
    assert tab.texts("[data-figure^=SPILLS]") == ["≥0"]

    folder = tmp_path / "ptx"
    folder.mkdir()
    page = html_of(folder, "report", ROOT / "tests/binaries/caller.ptx")
    tab.open(page, "view=kernels")
    assert "spill stores" in tab.texts("main")[0].split("Not measured in any kernel:")[1]
    assert tab.texts("[data-figure^=SPILLS]") == []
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
    tab.open(page)
    for route, selector, plain in (
        ({}, ".target h3", "app"),
        ({**target, "symbol": f"{name}gain"}, "#symbol h3", "gain"),
        ({**target, "view": "bank"}, ".place", "tables.cuh:3"),
        ({**target, "kernel": f"{name}heavy"}, ".breakdown .name", "heavy"),
        *(({**target, "view": view}, "h1", "app") for view in VIEWS),
    ):
        tab.change_route(urlencode(route))
        assert name + plain in tab.texts(selector)
        assert tab.each("img, script", "e.tagName") == ["SCRIPT", "SCRIPT"]


def test_a_target_that_is_gone_leaves_the_page(tab, built):
    lists = built / "source/CMakeLists.txt"
    lines = lists.read_text().splitlines()
    lists.write_text("\n".join(line for line in lines if "a_tool" not in line))
    expect("cmake", "--build", built / "build", status=1)
    tab.open(built / "build/cuda-budget/index.html")
    assert tab.texts(".target h3") == ["app", "unbuilt"]
