"""`report BUILD` gives the build's own verdict, and several reports read as one."""

import pytest

from harness import NVCC, PREFIX, cli, compile_files, report_of, table, write

FULL = pytest.mark.full


def test_each_target_is_judged_by_its_budget(project):
    lists = """
        add_library(parts STATIC a.cu)
        add_executable(app main.cpp b.cu)
        add_executable(tool main.cpp b.cu)
        add_executable(unbuilt EXCLUDE_FROM_ALL main.cpp broken.cu)
        target_link_libraries(app PRIVATE parts)
        cuda_budget(app CMEM 2K)
        cuda_budget(parts CMEM 1K)
        cuda_budget(unbuilt CMEM 1K)
        """
    project.define(
        lists, {"a.cu": table("a", 1000), "b.cu": table("b", 2000), "broken.cu": "#error"}
    )
    project.build("--", "-k0").failed()
    before = project.times("*")
    for command in ("report", "check"):
        assert (
            "app: constant memory is 952 bytes over budget"
            in cli(command, project.binary).failed().out
        )
    report = report_of(project.binary)
    assert [m["id"] for m in report["modules"]] == ["build:app:sm_80", "build:tool:sm_80"]
    assert [v["module"] for v in report["violations"]] == ["build:app:sm_80"]
    cli("report", project.binary, "--target", "tool").ok()
    assert project.times("*") == before

    # The rules are those of the last configure, also for what has not been checked since.
    project.edit("CMakeLists.txt", "app CMEM 2K", "app CMEM 3K")
    project.configure().ok()
    assert "has not finished app" in cli("report", project.binary).failed().out
    project.build().ok()
    cli("report", project.binary).ok()
    project.edit("CMakeLists.txt", "parts CMEM 1K", "parts CMEM 999")
    project.configure().ok()
    assert "parts: constant memory is 1 byte over" in cli("report", project.binary).failed().out


@pytest.mark.parametrize(
    "generator",
    [
        "Ninja",
        *(pytest.param(name, marks=FULL) for name in ("Unix Makefiles", "Ninja Multi-Config")),
    ],
)
def test_short_object_paths(new_project, generator):
    files = {"a.cu": table("a", 40000), "k.cu": table("k", 40000)}
    project = new_project(generator, "4.4").define(
        "add_executable(my.app main.cpp a.cu k.cu)", files, find=False
    )
    project.configure("-DCMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT").ok()
    project.build().failed()
    said = cli("report", project.binary)
    assert said.code == 1
    assert [text for text in ("80,000", "my.app: ", "a.cu") if text not in said.out] == []


def through_a_wrapper(new_project, files, flags, *options):
    """As Kokkos builds by default."""
    nvcc = f"exec {NVCC} -forward-unknown-to-host-compiler -arch=sm_80 {flags}"
    script = f'#!/bin/sh\ncase " $* " in *" -c "*) {nvcc} -x cu "$@";; esac\n{nvcc} "$@"\n'
    project = new_project(detect=True)
    project.define(
        f"add_executable(app {' '.join(files)})",
        files | {"wrap": script},
        find=False,
        languages="CXX",
    )
    (project.source / "wrap").chmod(0o755)
    project.configure(f"-DCMAKE_CXX_COMPILER={project.source}/wrap", *options).ok()
    return project


def test_failed_link_and_compile_through_a_wrapper(new_project):
    files = {"a.cpp": table("a", 36000), "k.cpp": table("k", 36000) + "int main() {}"}
    project = through_a_wrapper(new_project, files, "-rdc=true")
    project.build().failed()
    assert [(v["used"], v["limit"]) for v in report_of(project.binary)["violations"]] == [
        (72000, 65536)
    ]

    write(project.source, {"a.cpp": table("a", 70000)})
    next(project.binary.rglob("a.cpp.o")).unlink()
    project.build().failed()
    assert "add --trust" in cli("report", project.binary).text
    said = cli("report", project.binary, "--trust")
    assert (said.code, "70,000 used" in said.out) == (1, True)


def test_inject_and_spills_through_a_wrapper(new_project):
    frame = "__global__ void k(int* p, int n) { int a[200]; for (int i = 0; i < n; ++i) a[p[i]] = i; *p = a[n]; }\nint main() {}"
    inject = f"-DCMAKE_PROJECT_INCLUDE={PREFIX}/lib/cmake/CudaBudget/Inject.cmake"
    project = through_a_wrapper(
        new_project, {"k.cpp": frame}, "", inject, "-DCUDA_BUDGET_DEFAULTS=SPILLS;0;STACK;100"
    )
    project.build().failed()
    errors = [v for v in project.report()["violations"] if v["severity"] == "error"]
    assert [(v["resource"], v["used"]) for v in errors] == [("STACK", 800)]


def test_saved_reports_of_one_target_and_narrowing(tmp_path):
    archs = ("-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90")
    for folder, name, size in (("debug", "huge", 60000), ("release", "tiny", 100)):
        compile_files(tmp_path / folder, {"app.cu": table(name, size)}, "-c", *archs)
        cli("report", "app.o", "--format", "json", "-o", "app.json", cwd=tmp_path / folder).ok()
    both = ("debug/app.json", "release/app.json")
    assert len({m["id"] for m in report_of(*both, cwd=tmp_path)["modules"]}) == 4
    said = cli("check", *both, "--cmem", "1K", cwd=tmp_path).failed().out
    assert ("huge" in said, "tiny" in said) == (True, False)

    rule = ("--archs", "80", "--kernels", "read_huge", "--regs", "1")
    cli("check", *both, *rule, "--format", "json", "-o", "judged.json", cwd=tmp_path).failed()
    for narrowing, count in (
        (("--archs", "80"), 1),
        (("--archs", "90"), 0),
        (("--kernels", "read_tiny"), 0),
    ):
        shown = cli("report", "judged.json", *narrowing, "--format", "json", cwd=tmp_path)
        assert (shown.code, len(shown.json()["violations"]), len(shown.json()["findings"])) == (
            count,
        ) * 3
