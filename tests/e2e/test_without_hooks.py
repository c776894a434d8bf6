"""CUDA_BUDGET_HOOKS=OFF: the gate with no launcher, from the built files alone."""

import pytest

from harness import CLI, by_name, messages, module, report_of, sizes, table
from test_cases import NAMES, check_figures, full, holds, load, on_toolkit
from test_configure import configure, flowed

OFF = "-DCUDA_BUDGET_HOOKS=OFF"
# In these the toolchain itself fails, so there is no file to check.
NEVER_BUILT = {
    "bank-header-copies",
    "bank-linker-crash",
    "bank-one-file",
    "bank-overflow",
    "literals-overflow",
    "lto-overflow",
    "regs-cap-error",
    "size-out-of-reach",
    "smem-overflow",
}


def cases():
    usual = {("bank-over-budget", "Ninja"), ("regs-from-callee", "Unix Makefiles")}
    for name in NAMES:
        for generator in ("Ninja", "Unix Makefiles"):
            yield (name, generator) if (name, generator) in usual else full(name, generator)


@pytest.mark.parametrize(("name", "generator"), list(cases()))
def test_case(new_project, name, generator):
    project = new_project(generator, cuda=on_toolkit("13.0"))
    expected = load(project, name)
    project.configure(OFF).ok()
    result = project.build()
    assert (result.code == 0) == (expected["build"] == "pass"), result.text
    assert not list(project.binary.rglob("*.budget.json"))
    if name in NEVER_BUILT:
        assert not (project.binary / "cuda-budget/app.json").exists()
        report = report_of(project.binary)
    else:
        report = project.report()
        assert report["verdict"] == expected.get("verdict", expected["build"])
    check_figures(expected, report)
    for wanted in expected.get("violations", []):
        assert any(holds(wanted, found) for found in report["violations"]), report["violations"]


LIBRARIES = """
    add_library(kept STATIC kept.cu)
    add_library(loaded SHARED loaded.cu)
    add_executable(app main.cpp)
    target_link_libraries(app PRIVATE kept loaded)
    cuda_budget(app CMEM 1000 BASELINE app.json)
    add_subdirectory(below)
    """
SOURCES = {
    "kept.cu": table("kept", 1000),
    "loaded.cu": table("loaded", 500),
    "main.cpp": "void run_kept(char*); void run_loaded(char*);\n"
    "int main(int, char** v) { run_kept(*v); run_loaded(*v); }\n",
    "below/CMakeLists.txt": "cuda_budget(loaded CMEM 500)\n",
}


@pytest.mark.parametrize("generator", ["Ninja Multi-Config", full("Ninja"), full("Unix Makefiles")])
def test_libraries_baselines_and_edits(new_project, generator):
    project = new_project(generator).define(LIBRARIES, SOURCES)
    assert "only built files are checked" in project.configure(OFF).ok().out
    project.build("--target", "app_budget_accept").ok()
    project.build().ok()
    own, shared = project.report()["modules"]
    assert (sizes(own["constant"]), sizes(shared["constant"])) == (
        [("kept", 1000)],
        [("loaded", 500)],
    )
    assert by_name(own["constant"]["symbols"])["kept"]["library"] == "kept"
    assert messages(project.build().ok()).strip() == ""

    project.edit("below/CMakeLists.txt", "500", "499")
    assert "loaded: constant memory is 1 byte over budget" in project.build().failed().text
    project.edit("below/CMakeLists.txt", "499", "500")

    project.edit("kept.cu", "[1000]", "[1008]")
    for _ in range(2):
        said = project.build("--target", "app").failed().text
        assert "app: constant memory is 8 bytes over budget" in said
        assert "CUDA_BUDGET_HOOKS is OFF" in said
        assert not project.output("app").exists()
    project.edit("CMakeLists.txt", "CMEM 1000", "CMEM 2000")
    assert "baseline" in project.build().failed().text


@pytest.mark.full
@pytest.mark.parametrize("kind", ["STATIC", "OBJECT"])
def test_a_library_that_only_a_condition_brings_into_the_build(project, kind):
    files = {
        "below/CMakeLists.txt": f"add_library(part {kind} EXCLUDE_FROM_ALL part.cu)",
        "below/part.cu": table("part", 1000),
    }
    lists = """
        add_subdirectory(below)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE $<$<CONFIG:Release>:part>)
        cuda_budget(part CMEM 999)
        """
    project.define(lists, files, rdc=False).configure(OFF).ok()
    assert "part.cu is 1 byte over budget" in project.build().failed().text


@pytest.mark.full
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_turning_hooks_off_leaves_no_old_link_to_be_trusted(new_project, generator):
    files = {"first.cu": table("first", 1000), "second.cu": table("second", 2000)}
    lists = "add_executable(app main.cpp first.cu)\ncuda_budget(app CMEM 1500)"
    project = new_project(generator).define(lists, files, rdc=False)
    project.build().ok()
    project.edit("CMakeLists.txt", "first.cu", "second.cu")
    project.configure(OFF).ok()
    project.build().failed()
    assert sizes(module(project.report())["constant"]) == [("second", 2000)]


def test_it_is_the_default_where_a_generator_has_no_launchers(tmp_path):
    (tmp_path / "as.cmake").write_text('set(CMAKE_GENERATOR "Visual Studio 17 2022")')
    pretend = f"-DCMAKE_PROJECT_INCLUDE={tmp_path}/as.cmake"
    said = configure(tmp_path, "cuda_budget(app CMEM 1K)", pretend).ok().text
    assert "only built files are checked" in said
    assert "untested" not in said
    assert "launcher" not in (tmp_path / "build/CMakeFiles/app.dir/link.txt").read_text()
    forced = configure(tmp_path, "cuda_budget(app)", "-DCUDA_BUDGET_HOOKS=ON").failed()
    assert "ignores launchers. Set it to OFF" in flowed(forced)


def test_on_windows_it_is_the_default_and_says_once_that_it_is_untested(tmp_path):
    (tmp_path / "as.cmake").write_text("set(CMAKE_HOST_WIN32 TRUE)")
    (tmp_path / "cuda-budget.exe").symlink_to(CLI)
    pretend = f"-DCMAKE_PROJECT_INCLUDE={tmp_path}/as.cmake", f"-DCUDA_BUDGET_HOST_TOOLS={tmp_path}"
    first, second = (configure(tmp_path, "cuda_budget(app)", *pretend).ok() for _ in range(2))
    assert first.text.count("untested on Windows") == 1
    assert "untested" not in second.text
    assert "only built files are checked" in second.text
