"""A target is checked exactly when it is built."""

import json
from pathlib import Path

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

    # The failed command leaves no object, and only that one is compiled again.
    before = project.times("k.dir/*.o")
    assert len(before) == 2
    project.edit("CMakeLists.txt", "1K", "1300")
    assert "k: ok" in project.build("--target", "k").ok().text
    assert before.items() < project.times().items()

    # Between the two compiles, the objects on disk are over budget together.
    write(project.source, {"a.cu": table("a", 1100), "size.h": "#define SIZE 100"})
    assert messages(project.build("--target", "k", "-j1").ok()).count("k: ok") == 1

    # The same holds where new flags are the only reason to compile the second.
    project.edit("a.cu", "1100", "FIRST")
    project.edit("size.h", "100", "(1200 - FIRST)")
    for first in (100, 1100):
        project.configure(f"-DCMAKE_CUDA_FLAGS=-DFIRST={first}").ok()
        assert messages(project.build("--target", "k", "-j1").ok()).count("k: ok") == 1


@pytest.mark.parametrize("kind", ["STATIC", "OBJECT"])
def test_a_library_over_its_limit_leaves_nothing_to_install_or_to_come_back(project, kind):
    files = {"k.cu.orig": table("big", 100)} | BIG
    project.define(f"add_library(k {kind} k.cu)\ncuda_budget(k CMEM 1K)", files).build().failed()
    assert not list(project.binary.rglob("libk.a" if kind == "STATIC" else "k.cu.o"))
    (project.source / "k.cu.orig").replace(project.source / "k.cu")  # It keeps its older time.
    project.build("--target", "clean").ok()
    assert "100 of 1,024" in project.build().ok().text


@pytest.mark.parametrize("flags", ["qc", "qcs"])
def test_an_archive_is_checked_once_when_only_a_borrowed_object_changes(project, flags):
    lists = f"""
        set(CMAKE_CUDA_ARCHIVE_CREATE "<CMAKE_AR> {flags} <TARGET> <OBJECTS>")
        add_library(part OBJECT k.cu)
        add_library(whole STATIC $<TARGET_OBJECTS:part>)
        cuda_budget(whole CMEM 1K)
        """
    project.define(lists, {"k.cu": table("big", 16)}, rdc=False)
    assert messages(project.build().ok()).count("whole: ok") == 1
    write(project.source, BIG)
    assert "40,000" in project.build("--target", "whole").failed().text


def test_configurations_that_share_an_output_folder(new_project):
    lists = """
        add_executable(app main.cpp k.cu)
        set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_BINARY_DIR}/bin>)
        cuda_budget(app CMEM $<IF:$<CONFIG:Debug>,1K,60K>)
        """
    project = new_project("Ninja Multi-Config").define(lists, BIG, rdc=False)
    assert "40,000 of 61,440" in project.build().ok().text


def test_instrumentation_keeps_its_data(new_project):
    lists = """
        cmake_instrumentation(API_VERSION 1 DATA_VERSION 1)
        add_library(k OBJECT k.cu)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE k)
        cuda_budget(k CMEM 60K)
        cuda_budget(app CMEM 60K)
        """
    project = new_project(cmake="4.4").define(lists, BIG, rdc=False)
    assert messages(project.build("--target", "app").ok()).count(": ok") == 2
    snippets = project.binary.glob(".cmake/instrumentation/v1/data/*.json")
    seen = {
        (data["role"], data.get("target"))
        for data in map(json.loads, map(Path.read_text, snippets))
    }
    assert seen >= {("compile", "k"), ("compile", "app"), ("link", "app")}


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
