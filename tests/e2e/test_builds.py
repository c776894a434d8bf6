"""Real build shapes, on each CMake and generator."""

import re
import shutil

import pytest

from harness import CUOBJDUMP, NVCC, PREFIX, by_name, messages, module, run, sizes, table

GENERATORS = ("Ninja", "Ninja Multi-Config", "Unix Makefiles")
COVERING = {("3.20", "Unix Makefiles"), ("3.25", "Ninja Multi-Config"), ("4.4", "Ninja")}
MATRIX = [
    pytest.param(
        cmake, generator, marks=[] if (cmake, generator) in COVERING else [pytest.mark.full]
    )
    for cmake in ("3.20", "3.25", "4.4")
    for generator in GENERATORS
]

SHAPES = {
    "libs/CMakeLists.txt": """
        add_library(core STATIC core.cu)
        add_library(ns::core ALIAS core)
        add_library(pieces OBJECT pieces.cu)
        add_library(unwanted STATIC unwanted.cu)
        add_library(bundle INTERFACE)
        add_library(vendor STATIC IMPORTED)
        set_target_properties(vendor PROPERTIES IMPORTED_LOCATION "${CMAKE_SOURCE_DIR}/libvendor.a")
        target_link_libraries(core PRIVATE vendor)
        target_link_libraries(bundle INTERFACE $<$<CONFIG:Release>:ns::core> $<$<CONFIG:Debug>:unwanted>)
        add_library(solo STATIC solo.cu)
        set_target_properties(solo PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
        add_library(dynamic SHARED dynamic.cu)
        add_library(ns::dynamic ALIAS dynamic)
        add_library(plugin MODULE $<TARGET_OBJECTS:pieces> plugin.cu)
        add_library(resolved STATIC resolved.cu)
        set_target_properties(resolved PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
        target_link_libraries(resolved PRIVATE pieces)
        foreach(target pieces ns::dynamic plugin resolved core)
          cuda_budget(${target} CMEM 60K)
        endforeach()
        """,
    **{
        f"libs/{name}.cu": table(name, 100 + 8 * i)
        for i, name in enumerate(
            ["core", "pieces", "unwanted", "solo", "dynamic", "plugin", "resolved"]
        )
    },
    "own.cu": table("own", 16),
    "vendor.cu": table("vendor", 24),
}
SHAPE_LISTS = """
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    add_executable(app main.cpp own.cu)
    cuda_budget(app CMEM 60K SPILLS 0)
    add_executable(twin main.cpp own.cu)
    cuda_budget(twin)
    add_executable(extra EXCLUDE_FROM_ALL main.cpp own.cu)
    cuda_budget(extra CMEM 8)
    add_subdirectory(libs)
    target_link_libraries(app PRIVATE bundle solo dynamic)
    target_link_libraries(twin PRIVATE core pieces)
    """


def contents(report):
    return sorted(
        (m["kind"], m["part"], sorted(name for name, _ in sizes(m["constant"])))
        for m in report["modules"]
    )


@pytest.mark.parametrize(("cmake", "generator"), MATRIX)
def test_every_kind_of_target(new_project, cmake, generator):
    project = new_project(generator, cmake, folder="a b é", detect=True).define(SHAPE_LISTS, SHAPES)
    run(NVCC, "-arch=sm_80", "-dc", "vendor.cu", "-Xcompiler=-fPIC", cwd=project.source).ok()
    run("ar", "qcs", "libvendor.a", "vendor.o", cwd=project.source).ok()
    said = messages(project.build("--parallel", "4").ok())
    expected = {
        "app": [
            ("rdc", "", ["core", "own", "vendor"]),
            ("rdc", "dynamic", ["dynamic"]),
            ("whole-program", "libs/solo.cu", ["solo"]),
        ],
        "twin": [("rdc", "", ["core", "own", "pieces", "vendor"])],
        "pieces": [("unlinked", "", ["pieces"])],
        "core": [("unlinked", "", ["core"])],
        "dynamic": [("rdc", "", ["dynamic"])],
        "plugin": [("rdc", "", ["pieces", "plugin"])],
        "resolved": [("rdc", "", ["pieces", "resolved"])],
    }
    assert {name: contents(project.report(name)) for name in expected} == expected
    assert sorted(re.findall(r"(?m)^cuda-budget: (\w+): ok", said)) == sorted(expected)
    rows = by_name(project.report()["modules"][0]["constant"]["symbols"])
    assert (rows["core"]["source"], rows["core"]["library"]) == ("libs/core.cu", "core")
    assert rows["vendor"]["object"] == "libvendor.a(vendor.o)"
    assert sorted(report["target"] for report in project.page_data()["reports"]) == sorted(expected)
    assert not project.output("extra").exists()

    before = project.times("*")
    assert "cuda-budget:" not in project.build().ok().text
    assert {
        path: time
        for path, time in project.times("*").items()
        if path.suffix in (".o", ".json", ".html", ".stamp")
    }.items() <= before.items()
    assert (
        "extra: constant memory is 8 bytes over budget"
        in project.build("--target", "cuda_budget").failed().text
    )


LIMITED = """
    add_executable(app main.cpp a.cu b.cu)
    cuda_budget(app CMEM 3000)
    install(TARGETS app DESTINATION bin)
    """
TWO_FILES = {"a.cu": table("a", 1000), "b.cu": table("b", 2000)}


@pytest.mark.parametrize(("cmake", "generator"), MATRIX)
def test_changing_a_limit(new_project, cmake, generator):
    project = new_project(generator, cmake).define(LIMITED, TWO_FILES)
    project.build().ok()
    objects = project.times()

    project.edit("CMakeLists.txt", "3000", "2999")
    project.configure().ok()
    install = [
        project.cmake,
        "--install",
        project.binary,
        "--config",
        "Release",
        "--prefix",
        project.binary / "out",
    ]
    run(*install).failed()
    for options in (["--target", "app"], [], []):
        assert "1 byte over budget" in project.build(*options).failed().text
        assert not project.output("app").exists()
    assert project.page_data()["reports"][0]["verdict"] == "fail"

    for mode, verdict in (("WARN", "warn"), ("OFF", None)):
        project.configure(f"-DCUDA_BUDGET_MODE={mode}").ok()
        assert ("warning: app: constant memory" in project.build().ok().text) == (mode == "WARN")
        assert [report["verdict"] for report in project.page_data()["reports"]] == (
            [verdict] if verdict else []
        )
    project.configure("-DCUDA_BUDGET_MODE=ERROR").ok()
    project.build("--target", "app").failed()

    project.edit("CMakeLists.txt", "2999", "3K")
    project.build().ok()
    run(*install).ok()
    assert project.page_data()["reports"][0]["verdict"] == "pass"
    assert project.times() == objects  # No compile and no device link.


def without_what_only_logs_tell(report):
    entry = module(report)
    return entry | {
        "gauges": [gauge for gauge in entry["gauges"] if gauge["resource"] != "PERF_WARNINGS"],
        "kernels": [kernel | {"perf_warnings": None} for kernel in entry["kernels"]],
    }


def without_history(report):
    return report | {"history": None}


@pytest.mark.parametrize(
    "generator", ["Unix Makefiles", pytest.param("Ninja", marks=pytest.mark.full)]
)
def test_incremental_report_equals_a_clean_one(new_project, generator):
    lists = """
        add_library(parts STATIC a.cu gone.cu)
        add_executable(app main.cpp b.cu)
        target_link_libraries(app PRIVATE parts)
        add_executable(dropped main.cpp a.cu)
        """
    project = new_project(generator).define(lists, TWO_FILES | {"gone.cu": table("gone", 8)})
    project.build().ok()

    # Added to a finished build.
    with (project.source / "CMakeLists.txt").open("a") as file:
        file.write("cuda_budget(app CMEM 3008)\ncuda_budget(dropped)\n")
    project.build().ok()
    assert by_name(module(project.report())["constant"]["symbols"])["gone"]["source"] == "gone.cu"
    assert len(list(project.binary.rglob("*.budget.json"))) == 4

    # A source removed, one renamed, a target removed, records lost and cut short, a write left half done.
    (project.source / "b.cu").rename(project.source / "renamed.cu")
    for old, new in (
        ("b.cu", "renamed.cu"),
        (" gone.cu", ""),
        ("cuda_budget(dropped)", ""),
        ("3008", "2K"),
    ):
        project.edit("CMakeLists.txt", old, new)
    project.build().failed()
    record = next(project.binary.rglob("parts.dir/a.cu.o.budget.json"))
    record.write_text(record.read_text()[:300])
    next(project.binary.rglob("renamed.cu.o.budget.json")).unlink()
    for link in project.binary.glob("CMakeFiles/cuda-budget/links/*/*"):
        link.unlink()
    (project.binary / "cuda-budget/app.json.123.tmp").write_text("{")
    project.build().failed()
    incremental = project.report()
    assert [report["target"] for report in project.page_data()["reports"]] == ["app"]
    assert not (project.binary / "cuda-budget/dropped.json").exists()

    project.binary = project.binary.with_name("clean")
    project.build().failed()
    assert module(incremental)["kernels"][0].get("perf_warnings") is None
    assert without_what_only_logs_tell(incremental) == without_what_only_logs_tell(project.report())
    assert incremental["violations"] == [project.report()["violations"][0] | {"before": 3008}]


def test_commands_exports_and_machine_code_do_not_change(project):
    lists = """
        set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
        add_library(parts STATIC a.cu)
        add_executable(app main.cpp b.cu)
        target_link_libraries(app PRIVATE parts)
        export(TARGETS app parts FILE exported.cmake)
        """

    def outcome():
        project.build().ok()
        listing = (
            run(CUOBJDUMP, "-sass", project.output("app"), env={"PATH": str(CUOBJDUMP.parent)})
            .ok()
            .out
        )
        files = [
            (project.binary / name).read_text()
            for name in ("compile_commands.json", "exported.cmake")
        ]
        return files, [line for line in listing.splitlines() if "/*" in line]

    project.define(lists, TWO_FILES)
    before = outcome()
    project.define(lists + "cuda_budget(app CMEM 60K)\ncuda_budget(parts)", TWO_FILES)
    assert outcome() == before
    assert before[1] != []
    assert module(project.report())["constant"]["used"] == 3000
    assert "no work to do" in project.build().out


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_quotes_and_other_letters_in_paths(new_project, generator):
    files = {"it's ü/a&b.cu": table("a", 2000)}
    project = new_project(generator, folder="o'clock ß")
    project.define('add_executable(app main.cpp "it\'s ü/a&b.cu")\ncuda_budget(app CMEM 1K)', files)
    assert f"{project.source}/it's ü/a&b.cu:1" in messages(project.build().failed())
    assert module(project.report())["constant"]["symbols"][0]["declared_at"] == "it's ü/a&b.cu:1"


@pytest.mark.parametrize(
    "generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.full)]
)
def test_folders_reached_through_a_symbolic_link(new_project, tmp_path, generator):
    (tmp_path / "deep/real").mkdir(parents=True)
    (tmp_path / "link").symlink_to("deep/real")
    project = new_project(generator, folder="link").define(LIMITED.replace("3000", "2K"), TWO_FILES)
    assert "app: b.cu" in messages(project.build("--target", "app").failed())


def test_final_library_of_a_split_rdc_target(project):
    lists = """
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        add_library(bar_objects OBJECT a.cu b.cu)
        add_library(bar SHARED $<TARGET_OBJECTS:bar_objects>)
        add_library(bar_static STATIC $<TARGET_OBJECTS:bar_objects>)
        add_library(bar_final SHARED empty.cu)
        set_target_properties(bar PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS OFF CUDA_RDC_FINAL_LIBRARY bar_final)
        target_link_libraries(bar_final PUBLIC bar)
        target_link_options(bar_final PRIVATE $<DEVICE_LINK:$<TARGET_FILE:bar_static>>)
        add_dependencies(bar_final bar_static)
        cuda_budget(bar CMEM 2K)
        """
    project.define(lists, TWO_FILES | {"empty.cu": ""}).build().failed()
    entry = module(project.report("bar"))
    assert (entry["kind"], sizes(entry["constant"])) == ("rdc", [("a", 1000), ("b", 2000)])
    assert by_name(entry["constant"]["symbols"])["b"]["source"] == "b.cu"


def test_excluded_library_is_checked_when_something_builds_it(project):
    lists = """
        add_library(parts STATIC EXCLUDE_FROM_ALL a.cu)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE parts)
        cuda_budget(parts CMEM 999)
        """
    assert (
        "parts: constant memory is 1 byte over"
        in project.define(lists, TWO_FILES).build().failed().text
    )


WRAPPER = """\
#!/bin/sh
# Like Kokkos's nvcc_wrapper: C++ files go to nvcc as CUDA.
case " $* " in *" -c "*) language="-x cu" ;; esac
exec {nvcc} -forward-unknown-to-host-compiler -arch=sm_80 {rdc} $language "$@"
"""


@pytest.mark.parametrize(
    ("rdc", "size", "totals"),
    [("", 1000, [0, 1000, 2000]), ("-rdc=true", 1000, [3000]), ("-rdc=true", 64000, [66000])],
)
def test_device_code_compiled_as_cxx(project, rdc, size, totals):
    files = {
        "a.cpp": table("a", size),
        "b.cpp": table("b", 2000),
        "nvcc_wrapper": WRAPPER.format(nvcc=NVCC, rdc=rdc),
    }
    project.define(
        "add_executable(app main.cpp a.cpp b.cpp)\ncuda_budget(app CMEM 1500)",
        files,
        languages="CXX",
    )
    (project.source / "nvcc_wrapper").chmod(0o755)
    project.shared = None
    project.configure(f"-DCMAKE_CXX_COMPILER={project.source}/nvcc_wrapper").ok()
    assert "app: b.cpp" in messages(project.build().failed())
    assert sorted(entry["constant"]["used"] for entry in project.report()["modules"]) == totals


def test_inject_covers_a_project_without_an_edit(project):
    lists = """
        add_subdirectory(sub)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE parts)
        add_executable(host_only main.cpp)
        """
    files = {"sub/CMakeLists.txt": "project(sub)\nadd_library(parts STATIC ../a.cu ../b.cu)"}
    project.define(lists, TWO_FILES | files, find=False)
    project.configure(f"-DCMAKE_PROJECT_INCLUDE={PREFIX}/lib/cmake/CudaBudget/Inject.cmake").ok()
    project.build().ok()
    assert sorted(report["target"] for report in project.page_data()["reports"]) == ["app", "parts"]

    project.configure("-DCUDA_BUDGET_DEFAULTS=CMEM;2K").ok()
    said = messages(project.build("--", "-k0").failed())
    assert "app: constant memory is 952 bytes over budget" in said
    assert project.report("parts")["verdict"] == "pass"
    assert (
        "CUDA_BUDGET_DEFAULTS: unknown keyword"
        in project.configure("-DCUDA_BUDGET_DEFAULTS=CMEN;2K").failed().err
    )


def test_configuring_a_copy_leaves_the_original_alone(project, new_project):
    project.define(LIMITED, TWO_FILES).build().ok()
    copy = new_project(folder="copy").define(LIMITED.replace("3000", "4K"), TWO_FILES)
    shutil.copytree(project.binary, copy.binary)
    (copy.binary / "CMakeCache.txt").unlink()  # CMake refuses a copied cache.
    copy.configure("-GNinja", f"-DCMAKE_PREFIX_PATH={PREFIX}", f"-DCMAKE_CUDA_COMPILER={NVCC}").ok()
    assert project.output("app").exists()


def test_launcher_alone_writes_records(project):
    project.define("add_executable(app main.cpp a.cu)", TWO_FILES, find=False)
    project.configure(f"-DCMAKE_CUDA_COMPILER_LAUNCHER={PREFIX}/bin/cuda-budget-launcher").ok()
    assert messages(project.build().ok()) == ""
    assert [path.name for path in project.binary.rglob("*.budget.json")] == ["a.cu.o.budget.json"]


def test_deleted_report_comes_back_with_the_cuda_budget_target(project):
    project.define(LIMITED, TWO_FILES).build().ok()
    before = project.report()
    (project.binary / "cuda-budget/app.json").unlink()
    project.build("--target", "cuda_budget").ok()
    assert without_history(project.report()) == without_history(before)
