"""A build of many targets, and its one summary."""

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


def test_the_summary_shows_a_warning_of_one_target_and_then_all(warned):
    warned.build("--target", "app3").ok()
    assert [(r["target"], r["verdict"]) for r in warned.page_data()["reports"]] == [
        ("app3", "warn")
    ]
    warned.build().ok()
    whole = warned.page_data()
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
