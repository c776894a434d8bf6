"""Taking CudaBudget up in a project, and running it in CI."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from jsonschema import validators

from harness import (
    PREFIX,
    TOOLS,
    Json,
    Project,
    Result,
    blocks,
    cli,
    compile_files,
    messages,
    run,
    table,
    write,
)
from schemas import validate

SARIF_SCHEMA = TOOLS / "sarif/sarif-2.1.0.json"


def sarif_results(path: Path) -> list[Json]:
    """Checks the file against the standard's schema, and for what GitHub requires beyond that."""
    if not SARIF_SCHEMA.exists():
        pytest.skip("the SARIF schema is not installed; scripts/test installs it")
    schema = json.loads(SARIF_SCHEMA.read_text(encoding="utf-8-sig"))
    document = json.loads(path.read_text())
    validators.validator_for(schema)(schema).validate(document)
    (only_run,) = document["runs"]
    rules = {rule["id"]: rule for rule in only_run["tool"]["driver"]["rules"]}
    results: list[Json] = only_run["results"]
    for result in results:
        rule = rules[result["ruleId"]]
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
        assert result["partialFingerprints"]["primaryLocationLineHash"]
        region = result["locations"][0]["physicalLocation"]["region"]
        assert region.keys() == {"startLine", "startColumn", "endLine", "endColumn"}
    return results


def place_of(result: Json) -> tuple[str, int]:
    place = result["locations"][0]["physicalLocation"]
    return place["artifactLocation"]["uri"], place["region"]["startLine"]


def test_the_recipe_from_a_pass_to_growth_to_a_build_that_stops_early(project: Project) -> None:
    repository = project.source
    project.source = repository / "cpp"
    project.binary = repository / "build"
    old = "__constant__ float old_and_unread[4];\n__global__ void k(float* p) { *p = 1; }\n"
    lists = """
        add_library(host STATIC host.cpp)
        add_library(parts STATIC parts.cu)
        add_executable(app main.cpp k.cu)
        add_dependencies(app host)
        cuda_budget(app BASELINE app.json)
        cuda_budget(parts CMEM 1K)
        """
    project.define(lists, {"k.cu": old, "parts.cu": table("gain", 100), "host.cpp": ""}, rdc=False)
    (repository / ".git").mkdir()
    project.build("--target", "cuda_budget_accept").ok()

    def job() -> tuple[Result, str, list[Json]]:
        env = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary.md"}
        (repository / "summary.md").unlink(missing_ok=True)
        result = run("bash", "-ec", blocks("docs/ci.md", "sh")[0], cwd=repository, env=env)
        return (
            result,
            (repository / "summary.md").read_text(),
            sarif_results(repository / "cuda-budget.sarif"),
        )

    result, summary, alerts = job()
    assert (result.code, alerts) == (0, []), result.text
    assert "| app | pass |" in summary
    assert "| parts | pass |" in summary

    added = (
        "__constant__ float added[4096];\n__global__ void g(float* p, int i) { *p = added[i]; }\n"
    )
    write(project.source, {"k.cu": old + added})
    result, summary, (alert,) = job()
    assert result.code != 0
    assert "| app | fail |" in summary
    assert "- cpp/k.cu:3: since the baseline, `added` adds 16,384 bytes" in summary
    assert ": `added` can leave the bank" in summary
    assert place_of(alert) == ("cpp/k.cu", 3)
    validate(cli("check", project.binary, "--format", "json").json())
    cli(
        "report",
        project.binary / "cuda-budget/app.json",
        "--format",
        "sarif",
        "-o",
        "saved.sarif",
        "--source-root",
        project.source,
        cwd=repository,
    ).failed()
    (saved,) = sarif_results(repository / "saved.sarif")
    assert (place_of(saved), saved["partialFingerprints"]) == (
        ("k.cu", 3),
        alert["partialFingerprints"],
    )

    project.build("--target", "cuda_budget_accept").ok()
    write(project.source, {"k.cu": old + added + table("more", 8), "host.cpp": "#error stop"})
    result, summary, alerts = job()
    assert result.code != 0
    assert "| app | fail |" in summary
    assert "build it first" in alerts[0]["message"]["text"]

    shutil.rmtree(project.binary)
    project.binary.mkdir()
    result, summary, alerts = job()
    assert result.code != 0
    assert "no device code was seen in build" in summary
    assert alerts[0]["level"] == "error"


@pytest.mark.parametrize(
    "generator",
    ["Ninja", "Unix Makefiles", pytest.param("Ninja Multi-Config", marks=pytest.mark.full)],
)
def test_work_that_the_build_has_not_done_is_no_pass(new_project, generator: str) -> None:
    project = new_project(generator)
    # Ninja 1.11 misreads an apostrophe in a header's path, and then always has work.
    header = "it's/my size.h" if generator == "Unix Makefiles" else "my size.h"
    files = {
        "k.cu.in": f'#include "{header}"\n#include "version.h"\n#include "date.h"\n__constant__ char gain[SIZE];',
        header: "#define SIZE 8",
        "version.in": "",
    }
    # Each of the two headers is looked at again in every build, and stays as it is.
    lists = """
        set(copy ${CMAKE_COMMAND} -E copy_if_different ${CMAKE_SOURCE_DIR}/version.in)
        add_custom_target(version COMMAND ${copy} version.h BYPRODUCTS version.h)
        add_custom_command(OUTPUT always COMMAND true)
        set_source_files_properties(always PROPERTIES SYMBOLIC TRUE)
        add_custom_command(OUTPUT date.h DEPENDS always COMMAND ${copy} date.h)
        add_custom_command(OUTPUT k.cu DEPENDS k.cu.in COMMAND cp ${CMAKE_SOURCE_DIR}/k.cu.in k.cu)
        file(GLOB unused CONFIGURE_DEPENDS *.cpp)
        add_library(app STATIC ${CMAKE_BINARY_DIR}/k.cu date.h)
        add_dependencies(app version)
        target_include_directories(app PRIVATE . ${CMAKE_BINARY_DIR})
        target_compile_options(app PRIVATE "-DCOLOUR=\\"#fff\\"")
        cuda_budget(app CMEM 1K)
        """
    project.define(lists, files, rdc=False)
    expanded = "-DHERE=`pwd`" + (" -DTHERE=$(HOME)" if generator == "Unix Makefiles" else "")
    project.configure("-DCMAKE_NINJA_FORCE_RESPONSE_FILE=1", f"-DCMAKE_CUDA_FLAGS={expanded}").ok()
    project.build().ok()
    project.configure().ok()
    before = project.times("*")
    cli("check", project.binary).ok()
    assert project.times("*") == before

    def with_newer(name: str) -> str:
        file = project.source / name
        before = file.stat().st_mtime_ns
        os.utime(file, (time.time() + 1,) * 2)
        said = cli("check", project.binary).failed().out
        cli("report", project.binary).failed()
        os.utime(file, ns=(before, before))
        return said

    work = (
        "make has work left for app" if generator == "Unix Makefiles" else "Ninja has yet to make"
    )
    assert work in with_newer(header)
    assert work in with_newer("k.cu.in")
    assert "CMake's files have changed" in with_newer("CMakeLists.txt")
    cli("check", project.binary).ok()
    project.configure("-DCMAKE_CUDA_FLAGS=-G").ok()
    assert work in cli("check", project.binary).failed().out
    project.build().ok()
    project.edit("CMakeLists.txt", "k.cu date.h", "k.cu date.h main.cpp")
    project.edit("CMakeLists.txt", " CMEM 1K", "")
    project.configure().ok()
    assert work in cli("check", project.binary).failed().out


def test_each_new_or_grown_kernel_is_marked_at_its_line(tmp_path: Path) -> None:
    def check(source: str, *options: str) -> Result:
        compile_files(tmp_path, {"k.cu": source}, "-arch=sm_80", "-c", recorded=True)
        return cli("check", "k.o", "--baseline", "base.json", *options, cwd=tmp_path)

    (tmp_path / ".git").mkdir()
    old = "__global__ void same() {{}}\n__global__ void tile(int* p) {{ __shared__ int s[{}]; s[*p] = 1; *p = s[p[1]]; }}\n"
    check(old.format(4), "--accept").ok()
    new = old.format(12000) + "".join(f"__global__ void new{i}() {{}}\n" for i in range(4))
    said = (
        check(new, "--no-new", "--guard", "OCCUPANCY", "--threads", "128", "--sarif", "k.sarif")
        .failed()
        .out
    )
    # An SM of sm_80 holds three blocks of 48,000 bytes: 384 of its 2,048 threads.
    assert "kernel 'tile' has dropped from 100% to 18.8% in occupancy" in said
    marks = sorted(
        (place_of(alert), alert["ruleId"]) for alert in sarif_results(tmp_path / "k.sarif")
    )
    assert marks == [
        (("k.cu", 2), "OCCUPANCY"),
        *((("k.cu", line), "NO_NEW") for line in range(3, 7)),
    ]


def test_suggested_calls_pass_and_catch_growth(project: Project) -> None:
    deep = "__device__ int walk(int* p, int n) { return n < 2 ? *p : walk(p, n - 1) * walk(p + 1, n - 2); }\n"
    deep += "__global__ void visit(int* p) { *p = walk(p, *p); }\nvoid go() { visit<<<1, 1>>>(0); }"
    lists = "add_executable(app main.cpp a.cu b.cu)\nadd_library(host STATIC main.cpp)\n"
    project.define(lists, {"a.cu": table("gain", 10000), "b.cu": deep})
    project.build().ok()
    calls = cli("suggest", project.binary).ok().out
    assert calls.startswith("cuda_budget(app CMEM 11K ")  # A tenth more is 11,000 bytes.
    assert 'cuda_budget(app KERNELS "visit" EXEMPT ' in calls
    assert "host" not in calls
    assert cli("suggest", project.output("app")).ok().out.startswith("cuda_budget(app CMEM 11K ")
    project.define(lists + calls)
    project.build().ok()
    write(project.source, {"a.cu": table("gain", 12000)})
    assert "736 bytes over budget" in messages(project.build().failed())


@pytest.mark.parametrize(
    "generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.full)]
)
def test_a_baseline_for_each_injected_target(new_project, generator: str) -> None:
    project = new_project(generator)
    lists = "add_library(one STATIC a.cu)\nadd_executable(two main.cpp b.cu)\nadd_executable(host main.cpp)"
    project.define(
        lists, {"a.cu": table("left", 100), "b.cu": table("right", 100)}, rdc=False, find=False
    )
    project.configure(
        f"-DCMAKE_PROJECT_INCLUDE={PREFIX}/lib/cmake/CudaBudget/Inject.cmake",
        "-DCUDA_BUDGET_BASELINE_DIR=budgets",
        "-DCUDA_BUDGET_DEFAULTS=TOLERANCE;CMEM:10",
    ).ok()
    assert "build the target cuda_budget_accept" in messages(project.build().failed())
    assert project.build("--target", "cuda_budget_accept").ok().out.count("wrote") == 2
    assert sorted(os.listdir(project.source / "budgets")) == ["one.json", "two.json"]
    assert [project.report(name)["verdict"] for name in ("one", "two")] == ["pass", "pass"]
    project.build().ok()
    assert "Checking" not in project.build().ok().out

    project.edit("budgets/two.json", '"constant": 100', '"constant": 90')
    project.build().ok()
    project.edit("budgets/two.json", '"constant": 90', '"constant": 89')
    assert "two: constant memory of b.cu is 11 bytes over the baseline" in messages(
        project.build().failed()
    )
