"""A target is checked exactly when it is built."""

import pytest

from harness import messages, run, table, write

FULL = pytest.mark.full
GENERATORS = ["Ninja", "Unix Makefiles"]
BIG = {"k.cu": table("big", 40000)}


def test_exclusion_by_configuration(project):
    lists = """
        add_library(k STATIC k.cu)
        add_library(never STATIC never.cu)
        set_target_properties(k PROPERTIES EXCLUDE_FROM_ALL $<CONFIG:Debug>)
        set_target_properties(never PROPERTIES EXCLUDE_FROM_ALL $<CONFIG:Release>)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE $<$<BOOL:OFF>:never>)
        cuda_budget(k CMEM 1K)
        cuda_budget(never CMEM 1K BASELINE never.json)
        """
    project.define(lists, BIG | {"never.cu": "#error needs an optional SDK"})
    assert "40,000" in project.build().failed().text
    project.edit("CMakeLists.txt", "k CMEM 1K", "k CMEM 60K")
    project.build().ok()


def test_baseline_of_a_library_that_only_a_condition_builds(project):
    lists = """
        add_library(k STATIC EXCLUDE_FROM_ALL k.cu)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE $<$<CONFIG:Release>:k>)
        cuda_budget(k BASELINE k.json)
        """
    project.define(lists, {"k.cu": table("big", 16)}, rdc=False).build(
        "--target", "k_budget_accept"
    ).ok()
    project.build().ok()
    write(project.source, BIG)
    for _ in range(2):
        assert "39,984" in project.build().failed().text


@pytest.mark.parametrize("generator", ["Unix Makefiles", pytest.param("Ninja", marks=FULL)])
def test_a_subdirectorys_own_build(new_project, generator):
    sub = "add_library(k STATIC ../k.cu)\ncuda_budget(k CMEM 60K)"
    project = new_project(generator).define(
        "add_subdirectory(sub)", BIG | {"sub/CMakeLists.txt": sub}
    )
    command = ("ninja", "sub/all") if generator == "Ninja" else ("make", "-C", "sub")
    project.configure().ok()
    assert "k: ok" in run(*command, cwd=project.binary).ok().text
    project.edit("sub/CMakeLists.txt", "60K", "1K")
    assert "40,000" in run(*command, cwd=project.binary).failed().text


@pytest.mark.parametrize("generator", GENERATORS)
def test_object_library_is_checked_by_its_last_compile(new_project, generator):
    lists = "add_library(k OBJECT a.cu b.cu main.cpp)\ncuda_budget(k CMEM 1K)"
    files = {
        "a.cu": table("a", 600),
        "b.cu": '#include "size.h"\n' + table("b", "SIZE"),
        "size.h": "#define SIZE 600",
    }
    project = new_project(generator).define(lists, files)
    for _ in range(2):
        assert "1,200 used" in project.build("--target", "k", "-j1").failed().text

    # The objects stay as they are when the limit is raised, also the one whose command failed.
    before = project.times("*.cu.o") | {
        path.with_suffix("").with_suffix(""): time for path, time in project.times("*.held").items()
    }
    project.edit("CMakeLists.txt", "1K", "1300")
    assert "k: ok" in project.build("--target", "k").ok().text
    assert before.items() <= project.times().items()

    # Between the two compiles, the objects on disk are over budget together.
    write(project.source, {"a.cu": table("a", 1100), "size.h": "#define SIZE 100"})
    assert messages(project.build("--target", "k", "-j1").ok()).count("k: ok") == 1


@pytest.mark.parametrize("generator", GENERATORS)
def test_post_build_steps_do_not_change_the_verdict(new_project, generator):
    lists = """
        add_library(plug MODULE k.cu)
        add_custom_command(TARGET plug POST_BUILD COMMAND ${CMAKE_COMMAND} -E rename $<TARGET_FILE:plug> plug.mex)
        cuda_budget(plug CMEM 60K BASELINE plug.json)
        """
    project = new_project(generator).define(lists, {"k.cu": table("big", 16)}, rdc=False)
    project.build("--target", "plug_budget_accept").ok()
    assert "16 of 61,440" in project.build().ok().text
    write(project.source, BIG)
    assert "39,984" in project.build().failed().text


def test_mode_of_each_scope(project):
    sub = """
        add_library(lenient STATIC ../k.cu)
        add_library(strict STATIC ../k.cu)
        cuda_budget(lenient CMEM 1K BASELINE missing.json)
        function(insist target)
          set(CUDA_BUDGET_MODE ERROR)
          cuda_budget(${target} CMEM 1K)
        endfunction()
        insist(strict)
        set(CUDA_BUDGET_MODE WARN)
        """
    project.define("add_subdirectory(sub)", BIG | {"sub/CMakeLists.txt": sub})
    assert "missing.json" in project.build("--target", "lenient_budget_check").ok().text
    assert "40,000" in project.build("--target", "strict").failed().text


def test_other_launchers_keep_their_options(project):
    lists = """
        set(CMAKE_RANLIB :)
        add_library(k STATIC k.cu)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE k)
        cuda_budget(k)
        cuda_budget(app CMEM 1K)
        """
    project.define(lists, BIG, rdc=False)
    project.configure(
        "-DCMAKE_CXX_LINKER_LAUNCHER=ionice;-c;3",
        "-DCMAKE_CUDA_COMPILER_LAUNCHER=NAME=value;ionice;-c;3",
    ).ok()
    assert "k.cu:1" in messages(project.build("--target", "app").failed())
    assert len(list(project.binary.rglob("*.budget.json"))) == 1
