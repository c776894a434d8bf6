"""What a build of many targets shares: rules that check several, and a summary that is added to."""

import json
import re

import pytest

from harness import table

COUNT = 24


@pytest.fixture
def warned(project):
    """Every executable links the same 2,000 bytes, and warns about them."""
    lists = f"""
        add_library(core OBJECT k.cu)
        add_library(start OBJECT main.cpp)
        foreach(n RANGE 1 {COUNT})
          add_executable(app${{n}})
          target_link_libraries(app${{n}} core start)
          cuda_budget(app${{n}} CMEM 2K WARN_AT 50%)
        endforeach()
        """
    return project.define(lists, {"k.cu": table("gain", 2000)}, rdc=False)


def parts_of_page(project):
    page = (project.binary / "cuda-budget/index.html").read_text()
    found = re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', page, re.DOTALL)
    return [json.loads(text) for text in found]


def test_each_warning_is_in_the_summary_at_once_though_it_is_seldom_rewritten(warned):
    rewrites = 0
    for n in range(1, 9):
        warned.build("--target", f"app{n}").ok()
        parts = parts_of_page(warned)
        rewrites += len(parts) == 1
        shown = {
            report["target"]: report["verdict"] for part in parts for report in part["reports"]
        }
        assert shown == {f"app{done}": "warn" for done in range(1, n + 1)}
    assert rewrites == 2  # An eighth of the targets may be added between two.
    warned.build().ok()
    (whole,) = parts_of_page(warned)
    assert (len(whole["reports"]), whole["pending"]) == (COUNT, [])


def test_one_lowered_limit_among_many_fails_until_it_is_raised(warned):
    warned.build().ok()
    assert "no work to do" in warned.build().ok().text
    warned.edit("CMakeLists.txt", "endforeach()", "endforeach()\ncuda_budget(app7 CMEM 1K)")
    for _ in range(2):
        said = warned.build().failed().text
        assert "app7: constant memory of k.cu is 976 bytes over budget" in said
        assert "app8:" not in said
    warned.edit("CMakeLists.txt", "CMEM 1K", "CMEM 3K")
    warned.build().ok()
