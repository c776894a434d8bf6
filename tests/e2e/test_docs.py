"""The examples in the manual run, and say what the manual says."""

import json
import re
import shutil

import pytest

from harness import (
    CHURN,
    PREFIX,
    ROOT,
    Project,
    blocks,
    compile_files,
    messages,
    shell,
    table,
    words_of,
)

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def inline_examples(page, start):
    return re.findall(rf"`({start}[^`]*)`", (ROOT / page).read_text())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A project with the CMake examples of the reference and of the page on baselines."""
    project = Project(tmp_path_factory.mktemp("docs"))
    project.binary = project.source / "build"
    gemm = "namespace ops { template <int N> __global__ void gemm(float* v, int n) { *v = churn<N>(v, n); }\ntemplate __global__ void gemm<20>(float*, int); }\n"
    lists = "add_executable(app main.cpp a.cu b.cu)\nadd_executable(tool main.cpp a.cu)\n"
    lists += blocks("docs/reference/cmake.md", "cmake")[0] + "".join(
        blocks("docs/baselines.md", "cmake")
    )
    files = {"a.cu": table("gain", 100), "b.cu": CHURN.replace("#pragma once", "") + gemm}
    project.define(lists, files, archs="90", find=False)
    compile_files(project.source, files, "-arch=sm_90", "-dc")
    project.build("--target", "cuda_budget_accept").ok()
    project.build().ok()
    shutil.copy(project.output("app"), project.source)
    return project


def test_cmake_examples(built):
    assert [built.report(name)["verdict"] for name in ("app", "tool")] == ["pass", "pass"]
    limits = {gauge["resource"]: gauge["limit"] for gauge in built.report()["modules"][0]["gauges"]}
    assert (limits["CMEM"], limits["STACK"], limits["OCCUPANCY"]) == (61440, 256, 50)


def test_command_examples(built):
    script = blocks("docs/reference/command-line.md", "sh")[0] + blocks("docs/ci.md", "sh")[0]
    said = shell(script, built.source).ok().out
    assert "a.cu:1" in said
    assert "No change.\n" in said
    assert "| app | pass |" in (built.source / "summary.md").read_text()
    assert json.loads((built.source / "cuda-budget.sarif").read_text())["runs"][0]["results"] == []


def test_size_examples(built: Project) -> None:
    assert "Device code of app" in shell(blocks("docs/size.md", "sh")[0], built.source).ok().out


def test_commands_that_write_pages(built):
    commands = inline_examples("docs/html-summary.md", r"cuda-budget \w+ ")
    assert len(commands) == 3
    for command in commands:
        shell(re.sub(r"PATH\.\.\.|OLD|NEW", "app", command), built.source).ok()
        assert '"schema_version": 1' in (built.source / command.split()[-1]).read_text()


def test_project_that_cannot_be_edited_and_whose_link_fails(project):
    files = {"a.cu": table("left", 40000), "b.cu": table("right", 30000)}
    project.define("add_executable(app main.cpp a.cu b.cu)", files, find=False)
    shell("cmake -B plain && cmake --build plain", project.source).failed()
    said = shell(blocks("README.md", "sh")[-1].replace("path/to/build", "plain"), project.source)
    assert "70,000 used" in said.failed().out

    inject = blocks("docs/install.md", "sh")[-1].replace("PREFIX", str(PREFIX))
    said = shell(inject + "cmake --build build", project.source)
    assert "70,000 used; budget 61,440" in said.failed().err


def test_launcher_settings(project):
    files = {"a.cu": table("gain", 100), "Makefile": "a.o:\n\t$(NVCC) -c a.cu\n"}
    project.define("add_library(parts STATIC a.cu)", files, find=False)
    (option,) = inline_examples("docs/install.md", "-DCMAKE_CUDA_COMPILER_LAUNCHER")
    (make,) = inline_examples("docs/install.md", "make ")
    shell(f"cmake -B build {option}; cmake --build build; {make}", project.source).ok()
    records = sorted(path.name for path in project.source.rglob("*.budget.json"))
    assert records == ["a.cu.o.budget.json", "a.o.budget.json"]


def test_the_failure_in_the_readme_is_the_examples(new_project):
    project = new_project()
    project.source = ROOT / "example-project"
    assert blocks("README.md", "cmake")[0] in (project.source / "CMakeLists.txt").read_text()
    project.build().ok()
    for index, option in enumerate(("-DOVER_REGISTERS=ON", "-DOVER_BUDGET=ON")):
        project.configure("-DOVER_REGISTERS=OFF", option).ok()
        said = words_of(messages(project.build().failed()))
        for part in blocks("README.md", "text")[index].split("\n...\n"):
            assert words_of(part) in said


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\(([^)#]+)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path
        if not target.exists() or (
            anchor and f"#-{anchor}\n" not in target.read_text().lower().replace(" ", "-")
        ):
            broken.append((path, anchor))
    assert broken == []
