"""No view states something false, or hides what is worst."""

import copy
import json

import pytest

from harness import LAUNCHER, NVCC, cli, compile_files, run
from page.sample import html_of

LONG = "a_table_" + "with_a_very_long_name_" * 4
CELLS = "[...e.cells].map(cell => cell.textContent)"


def reading(kernel, size):
    return (
        f"static __constant__ char lut[{size}];\n"
        f"__global__ void {kernel}(char* v) {{ *v = lut[*v]; }}\n"
    )


@pytest.fixture(scope="module")
def namesakes(tmp_path_factory):
    """Two unrelated statics share a name, and only one of them grows."""
    folder = tmp_path_factory.mktemp("namesakes")
    long = f"__constant__ char {LONG}[4000];\n__global__ void c(char* v) {{ *v = {LONG}[*v]; }}\n"
    files = {"a.cu": reading("a", 1000) + long, "b.cu": reading("b", 2000)}
    objects = compile_files(folder, files, "-arch=sm_80", "-dc", recorded=True)
    cli("report", "--link", *objects, "--format", "json", "-o", "old.json", cwd=folder).ok()
    (folder / "b.cu").write_text(reading("b", 3000))
    run(LAUNCHER, NVCC, "-arch=sm_80", "-dc", "b.cu", cwd=folder).ok()
    rules = ("--cmem", "1K", "--fatbin", "1K", "--threads", 1024, "--dynamic-smem", "200K")
    for form in ("json", "html"):
        output = ("--format", form, "-o", f"new.{form}")
        cli("check", "--link", *objects, *rules, *output, cwd=folder).failed()
    return folder


def page_with(page, folder, reports):
    """The page, with other reports in place of its own."""
    start, rest = page.read_text().split('id="data">')
    text, end = rest.split("</script>", 1)
    data = json.dumps(json.loads(text) | {"reports": reports, "pending": []})
    data = data.replace("<", "\\u003c")
    (folder / "edited.html").write_text(f'{start}id="data">{data}</script>{end}')
    return folder / "edited.html"


def test_statics_that_share_a_name_stay_apart(tab, namesakes, tmp_path):
    tab.open(namesakes / "new.html", "symbol=lut")
    assert sorted(tab.texts("#symbol dd:first-of-type")) == ["1,000", "3,000"]
    tab.open(html_of(tmp_path, "diff", namesakes / "old.json", namesakes / "new.json"))
    ((name, _, _, before, after, *_),) = tab.each("[data-table=symbol] .row", CELLS)
    assert (name, before, after) == ("lut", "2,000", "3,000")


def test_a_shortened_symbol_is_a_link_and_can_be_searched_for(tab, namesakes):
    tab.open(namesakes / "new.html")
    shown = tab.texts(".finding td a")[0]
    assert "#" in shown
    tab.click(".finding td a")
    assert tab.texts("#symbol h3") == [LONG]
    tab.search(shown)
    assert len(tab.texts(".row")) == 1


def test_fatbin_has_a_gauge(tab, namesakes):
    (gauge,) = json.loads((namesakes / "new.json").read_text())["gauges"]
    tab.open(namesakes / "new.html")
    tile = ".gauge.fail[data-resource=FATBIN]"
    assert tab.texts(f"{tile} strong, {tile} .limits") == [f"{gauge['used']:,}", "budget 1,024"]


def test_an_occupancy_of_zero_is_shown(tab, namesakes):
    tab.open(namesakes / "new.html", "view=kernels")
    assert tab.texts("[data-figure=OCCUPANCY]") == ["0%"] * 3


def test_growth_in_size_alone_is_a_change(tab, page, app, tmp_path):
    app["history"] |= {"modules": [], "kernels": [], "size": {"before": 1, "after": 9, "rows": []}}
    tab.open(page_with(page, tmp_path, [app]))
    assert tab.texts(".history a") == [
        "The size of the device code changed since the last passing build"
    ]


def test_a_broken_build_comes_first_and_is_compared_with_nothing(tab, page, app, tmp_path):
    broken = copy.deepcopy(app) | {"target": "broken", "complete": False, "history": None}
    broken["findings"] = [app["findings"][0] | {"headline": "no link", "module": None}]
    broken["modules"] = broken["violations"] = []
    tab.open(page_with(page, tmp_path, [app, broken]))
    assert tab.texts(".finding h3")[0] == "no link"
    assert tab.texts(".target h3") == ["broken", "app"]
    assert tab.texts(".history")[0] == "The build stopped, so nothing was compared."


def test_a_numbered_name_is_searched_for_as_one_word(tab, curand_page):
    tab.open(curand_page, "view=files&q=fatbin+9")
    assert {name.split(" (")[1] for name in tab.texts(".row .name")} == {"fatbin 9)"}


def test_choosing_an_architecture_keeps_the_page_and_the_open_kernel(tab, curand_page):
    tab.open(curand_page, "view=kernels&page=3")
    tab.click("[data-control='Architecture:sm_80']")
    assert tab.texts(".pager span")[0].startswith("101")
    tab.click(".kernel button")
    opened = tab.texts(".signature")
    tab.click("[data-control='Architecture:sm_120']")
    assert tab.texts(".signature") == opened != []


def test_pressing_a_block_on_a_phone_shows_its_card(tab, page):
    tab.open(page, "target=app&view=bank", width=390)
    tab.resize(390, 600)
    tab.click("button.block")
    assert tab.is_uncovered("#symbol h3")


def test_a_huge_report_is_packed_and_reads_the_same(tab, curand, curand_page, tmp_path):
    tab.open(curand_page, "view=kernels")
    first = tab.each(".row", CELLS)[0][1:]
    copies = 20_000_000 // len(json.dumps(curand)) + 1
    modules = [
        module | {"id": f"{n}{module['id']}"} for n in range(copies) for module in curand["modules"]
    ]
    (tmp_path / "huge.json").write_text(json.dumps(curand | {"modules": modules}))
    page = html_of(tmp_path, "report", tmp_path / "huge.json")
    assert page.stat().st_size < 4_000_000
    tab.open(page, "view=kernels")
    assert tab.each(".row", CELLS)[0][1:] == first
