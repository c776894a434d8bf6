"""A failing kernel's source, and what stands beside it."""

import json
import re

import pytest

from harness import CUOBJDUMP, LAUNCHER, NVCC, ROOT, cli, run
from histories import commit, git

# Line 11 loads 48 values, which are used only at the end of the kernel.
SOURCE = (
    (ROOT / "tests/kernels/carry.cu")
    .read_text()
    .replace("+ i];\n  float b", "+ i]; // </script><b>\n  float b")
)
ROUTE = "target=k.o&kernel=carry"
CELLS = "[...e.cells].map(cell => cell.textContent)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The kernel misses an occupancy of 62.5% on two architectures."""
    folder = tmp_path_factory.mktemp("source")
    commit(folder, {"k.cu": SOURCE})
    archs = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in (80, 90)]
    run(LAUNCHER, NVCC, *archs, "-c", "k.cu", cwd=folder).ok()
    rule = ("--threads", 128, "--occupancy", "62.5%")
    cli("check", "k.o", *rule, "--format", "json", "-o", "k.json", cwd=folder).failed()
    cli("report", "k.json", "--format", "html", "-o", "k.html", cwd=folder).failed()
    return folder


@pytest.fixture
def report(folder):
    return json.loads((folder / "k.json").read_text())


@pytest.fixture
def opened(tab, folder, report):
    tab.open(folder / "k.html", f"{ROUTE}&module={report['findings'][0]['module']}")
    return tab


def test_the_source_reads_on_with_the_registers_of_each_line(opened, folder):
    rows = {int(cells[2]): cells for cells in opened.each(".lines [data-line]", CELLS)}
    lines = SOURCE.splitlines()
    assert list(rows) == list(range(min(rows), max(rows) + 1))
    assert all(cells[3].startswith(lines[number - 1].strip()) for number, cells in rows.items())
    listing = run(CUOBJDUMP, "-res-usage", folder / "k.o").ok().out
    most = max(map(int, re.findall(r"REG:(\d+)", listing)))
    assert rows[11][1] == "48"
    assert 48 < max(int(cells[0] or 0) for cells in rows.values()) < most
    opened.click(".where .to-source")
    assert len(opened.texts(".lines .lit")) == 1


def test_rows_of_registers_stand_under_registers(opened):
    assert opened.texts("[data-resource=REGS] .where .number")[0] == "48"
    assert opened.texts("[data-resource=OCCUPANCY] .where") == []


def test_a_step_that_misses_the_limit_is_not_advised(opened):
    (text,) = opened.texts("[data-resource=OCCUPANCY] .remedy")
    assert text.startswith("The next step is not enough for 62.5%")


def test_a_fix_has_its_diff_its_occupancy_and_a_patch_to_copy(opened, folder):
    (added, *_) = opened.texts(".fix .diff .added")
    assert "→62.5%" in opened.texts(".fix .price")[0]
    opened.evaluate("navigator.clipboard.writeText = async (text) => { window.copied = text }")
    opened.click(".fix .copy")
    assert opened.texts(".fix .hint")[0] == "copied"
    (folder / "fix.patch").write_text(opened.evaluate("window.copied"))
    git(folder, "apply", "fix.patch")
    assert added[1:] in (folder / "k.cu").read_text()
    git(folder, "checkout", "k.cu")
    opened.evaluate("new Promise(done => setTimeout(done, 1600))")
    assert opened.texts(".fix .hint")[0] == ""


def test_another_architecture_does_not_get_the_first_ones_advice(opened):
    (first,) = opened.each(".by-arch [aria-pressed=true]", "e.dataset.arch")
    assert opened.texts(".advice")
    opened.click(".by-arch [aria-pressed=false]")
    assert opened.texts(".advice") == []
    assert first in opened.texts(".kernel-detail .notice")[0]


def test_a_phone_shows_every_column_or_says_that_it_scrolls(tab, folder):
    tab.open(folder / "k.html", ROUTE, width=390)
    lefts = "[...e.cells].map(cell => cell.getBoundingClientRect().left)"
    assert len({tuple(row) for row in tab.each(".lines thead tr, .lines [data-line]", lefts)}) == 1
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    for route in (ROUTE, ""):
        tab.open(folder / "k.html", route, width=390)
        (cue,) = tab.each(".scroller", "getComputedStyle(e, '::before').content")
        assert "Scroll sideways" in cue


def test_the_change_that_caused_it_stands_beside_the_source(tab, page, tmp_path):
    report = json.loads((page.parent / "app.json").read_text())
    (finding,) = [each for each in report["findings"] if each["mangled"]]
    text = "this uncommitted edit took it from 1 to 2.\n- old\n+ new"
    finding["notes"].append({"at": "size.cuh:1", "text": text, "topic": "cause"})
    (tmp_path / "app.json").write_text(json.dumps(report))
    cli("report", "app.json", "--format", "html", "-o", "page.html", cwd=tmp_path).failed()
    tab.open(tmp_path / "page.html", f"kernel={finding['mangled']}&module={finding['module']}")
    assert tab.texts(".advice h4")[0] == "The change that caused it"
    assert tab.texts(".advice :is(.removed, .added)") == ["- old\n", "+ new\n"]
