"""A running build adds reports to the end of its summary, and the page shows them as any other."""

from pathlib import Path

import pytest

from harness import Project, cli, table
from page.browser import Tab

# An eighth of the targets may be added before the summary is written whole again.
IDLE_TARGETS = 14
LONG = "a_namespace_with_a_name_so_long_that_no_table_has_room_for_it"
BLUR = f"""
namespace {LONG} {{
template <int N> __global__ void blur_with_a_wide_window(float* v) {{ *v = N; }}
template __global__ void blur_with_a_wide_window<7>(float*);
}}
"""


@pytest.fixture(scope="module")
def added_to(tmp_path_factory: pytest.TempPathFactory) -> Project:
    """The whole summary has `first` with 1,500 bytes. Additions bring `second`, and fail `first`."""
    lists = f"""
        foreach(name first second)
          add_library(${{name}} STATIC ${{name}}.cu)
          cuda_budget(${{name}} CMEM 2K WARN_AT 50%)
        endforeach()
        foreach(n RANGE 1 {IDLE_TARGETS})
          add_library(idle${{n}} STATIC first.cu)
          cuda_budget(idle${{n}} CMEM 2K)
        endforeach()
        """
    files = {"first.cu": table("gain", 1500), "second.cu": table("bias", 1600) + BLUR}
    project = Project(tmp_path_factory.mktemp("additions"))
    project.define(lists, files, archs="80-real", rdc=False, languages="CUDA")
    project.build("--target", "first").ok()
    project.build("--target", "second").ok()
    project.edit("first.cu", "1500", "2100")
    project.build("--target", "first").failed()
    return project


@pytest.fixture
def summary(added_to: Project) -> Path:
    page = added_to.binary / "cuda-budget/index.html"
    assert page.read_text().count('class="addition"') == 2
    return page


def used_by_target(tab: Tab) -> list[str]:
    return tab.texts(".target:has(.gauge) :is(h3, [data-resource=CMEM] strong)")


def test_an_addition_replaces_what_was_shown_of_its_target(tab: Tab, summary: Path) -> None:
    tab.open(summary)
    assert tab.texts("h1") == [f"1 of {IDLE_TARGETS + 2} targets fails"]
    assert used_by_target(tab) == ["first", "2,100", "second", "1,600"]


def test_an_addition_brings_its_short_names(tab: Tab, added_to: Project, summary: Path) -> None:
    tab.open(summary, "target=second&view=kernels&q=blur")
    (name,) = tab.texts(".kernel .name")
    assert name.startswith("blur_with_a_wide_window<7> #")
    cli("why", name, added_to.binary / "libsecond.a").ok()


def test_an_addition_that_is_still_being_written_is_left_out(
    tab: Tab, summary: Path, tmp_path: Path
) -> None:
    (tmp_path / "cut.html").write_bytes(summary.read_bytes()[:-100])
    tab.open(tmp_path / "cut.html")
    assert used_by_target(tab) == ["second", "1,600", "first", "1,500"]
