"""Attribution of constants and static device data, in each shape of link."""

import pytest

from harness import (
    NVCC,
    assert_adds_up,
    by_name,
    cli,
    compile_files,
    messages,
    module,
    reader,
    report_of,
    resource_usage,
    run,
    sizes,
    table,
    write,
)

DECLARATIONS = {
    "tables.cuh": """
        #pragma once
        #define TABLE(name, n) __constant__ float name[n]
        extern __constant__ float defined_elsewhere[11];
        namespace {
        __constant__ float hidden[900];
        }
        template <int N>
        __constant__ int per_size[N];
        """,
    "all.cu": """
        #include "tables.cuh"
        const char* decoy = "__constant__ float by_macro[1]; }";
        TABLE(by_macro, 800);
        namespace outer::inner { __constant__ double twin[350]; }
        namespace other {
        struct Pair { int a, b; };
        __constant__ Pair
            twin[300], second[250];
        }
        __constant__ float defined_elsewhere[11];
        __global__ void use(float* v, int i) {
          static __constant__ int local[100] = {1, 2};
          *v = hidden[i] + per_size<77>[i] + by_macro[i] + outer::inner::twin[i] + other::twin[i].a +
               other::second[i].b + defined_elsewhere[i] + local[i];
        }
        void run(float* v) { cudaMemcpyToSymbol(hidden, v, 4); use<<<1, 1>>>(v, 0); }
        """,
}
LINES = {
    "(anonymous namespace)::hidden": "tables.cuh:5",
    "per_size<77>": "tables.cuh:8",
    "by_macro": "all.cu:3",
    "outer::inner::twin": "all.cu:4",
    "other::twin": "all.cu:8",
    "other::second": "all.cu:8",
    "defined_elsewhere": "all.cu:10",
    "use::local": "all.cu:12",
}


def lines_of(report):
    return {row["name"]: row["declared_at"] for row in module(report)["constant"]["symbols"]}


def test_lines_are_found_on_a_violation_and_only_then(project):
    project.define("add_executable(app main.cpp all.cu)\ncuda_budget(app CMEM 60K)", DECLARATIONS)
    spy = project.source / "nvcc"
    write(project.source, {"nvcc": f'#!/bin/sh\necho "$*" >> "{spy}.log"\nexec "{NVCC}" "$@"\n'})
    spy.chmod(0o755)
    project.nvcc, project.shared = spy, None
    project.configure().ok()
    spy.with_suffix(".log").unlink()

    project.build().ok()
    assert lines_of(project.report()) == dict.fromkeys(LINES)
    assert (
        len(spy.with_suffix(".log").read_text().splitlines()) == 2
    )  # A compile and a device link.

    project.edit("CMakeLists.txt", "60K", "1K")
    project.build().failed()
    assert lines_of(project.report()) == LINES
    assert spy.with_suffix(".log").read_text().count(" -E ") == 1


@pytest.mark.parametrize("mode", ["-dc", "-c"])
def test_debug_information_gives_lines_without_preprocessing(tmp_path, mode):
    source = "\n" + table("plain", 100) + table("own", 50, "static")
    objects = compile_files(tmp_path, {"debug.cu": "// line 1" + source}, "-arch=sm_80", "-G", mode)
    report = report_of("--link", *objects, cwd=tmp_path)
    assert lines_of(report) == {"plain": "debug.cu:2", "own": "debug.cu:8"}
    assert by_name(module(report)["kernels"])["read_plain"]["declared_at"] == "debug.cu:3"
    assert_adds_up(module(report)["constant"])


def test_copies_namesakes_and_changes_since_the_last_pass(project):
    files = {"gain.cuh": "#pragma once\nnamespace { __constant__ char gain[10000]; }\n"}
    files |= {f"{name}.cu": reader(name, "gain", "gain.cuh") for name in ("red", "green")}
    files |= {"blue.cu": "", "a/util.cu": table("left", 1000), "b/util.cu": table("right", 2000)}
    files["late.cu"] = table("late", 300)
    lists = """
        add_library(parts STATIC a/util.cu b/util.cu)
        add_executable(app main.cpp red.cu green.cu blue.cu)
        target_link_libraries(app PRIVATE parts)
        cuda_budget(app CMEM 24K)
        """
    project.define(lists, files).build().ok()
    rows = by_name(module(project.report())["constant"]["symbols"])
    assert (rows["left"]["source"], rows["right"]["source"]) == ("a/util.cu", "b/util.cu")
    assert rows["left"]["object"] == "libparts.a(util.cu.o)"

    write(
        project.source,
        {
            "blue.cu": reader("blue", "gain", "gain.cuh"),
            "a/util.cu": table("left", 1500) + table("fresh", 7),
        },
    )
    project.edit("CMakeLists.txt", "blue.cu)", "blue.cu late.cu)")
    for _ in range(2):  # A failure does not become the reference.
        said = messages(project.build().failed())
        assert (
            "33,807 used; budget 24,576; hardware limit 65,536; 10,807 more than the last passing build"
            in said
        )
        assert "gain (3 x 10,000)" in said
        assert "app: red.cu, green.cu, blue.cu (new)" in said
        assert "left (grown from 1,000)" in said
        assert "fresh (new)" in said
        assert "late (newly linked)" in said
        assert len(said[said.index(": error: ") :].splitlines()) <= 24


def test_sizes_that_differ_by_architecture(project):
    source = "#if __CUDA_ARCH__ >= 900\n#define N 5000\n#else\n#define N 3000\n#endif\n"
    source += "__constant__ char tuned[N];\n__global__ void k(char* v) { *v = tuned[*v]; }\n"
    lists = "add_executable(app main.cpp k.cu)\ncuda_budget(app CMEM 2000)\ncuda_budget(app ARCHS 80-real CMEM 3000)"
    project.define(lists, {"k.cu": source}, archs="80-real 86-real 90a-real")
    said = messages(project.build().failed())
    found = {entry["arch"]: entry["used"] for entry in project.report()["violations"]}
    assert found == {"sm_86": 3000, "sm_90a": 5000}
    assert said.count("error:") == 1
    assert "5,000 on sm_90a; 3,000 on sm_86" in said


def test_family_architecture(tmp_path):
    if "sm_100f" not in run(NVCC, "--help").out:
        pytest.skip("family architectures came with CUDA 12.9")
    flags = (
        "-gencode=arch=compute_100f,code=sm_100f",
        "-gencode=arch=compute_120a,code=sm_120a",
        "-dc",
    )
    objects = compile_files(tmp_path, {"a.cu": table("a", 101), "b.cu": table("b", 200)}, *flags)
    report = report_of("--link", *objects, cwd=tmp_path)
    assert {m["arch"]: m["constant"]["used"] for m in report["modules"]} == {
        "sm_100f": 301,
        "sm_120a": 301,
    }


@pytest.mark.parametrize("size", [1000, 40000])
def test_ptx_only_inputs_of_a_link(tmp_path, size):
    odd = "__constant__ char odd[3]; __constant__ double even[2];\n"
    objects = compile_files(
        tmp_path,
        {"a.cu": odd + table("a", size)},
        "-gencode=arch=compute_80,code=compute_80",
        "-dc",
    )
    objects += compile_files(tmp_path, {"b.cu": table("b", size)}, "-arch=sm_80", "-dc")
    run("c++", "-x", "c++", "-c", "/dev/null", "-o", "host.o", cwd=tmp_path).ok()
    linked = run(NVCC, "-arch=sm_80", "-dlink", *objects, "host.o", "-o", "link.o", cwd=tmp_path)
    bank = module(report_of("--link", *objects, "host.o", cwd=tmp_path))["constant"]
    assert sizes(bank) == [("a", size), ("b", size), ("even", 16), ("odd", 3)]
    assert by_name(bank["symbols"])["a"]["object"] == "a.o"
    assert_adds_up(bank)
    if linked.code == 0:
        assert bank["used"] == int(resource_usage(tmp_path / "link.o")[0]["common"]["CONSTANT[3]"])
    else:
        assert f"({bank['used']:#x} bytes" in linked.err


def test_ptx_alone_gives_constants_but_not_registers(tmp_path):
    compile_files(
        tmp_path, {"a.cu": table("a", 500)}, "-gencode=arch=compute_80,code=compute_80", "-c"
    )
    cli("check", "a.o", "--cmem", "500", cwd=tmp_path).ok()
    assert cli("check", "a.o", "--cmem", "499", cwd=tmp_path).code == 1
    refused = cli("check", "a.o", "--regs", "255", cwd=tmp_path)
    assert refused.code == 1
    assert "REGS was not measured" in refused.out
    assert "only PTX" in refused.out


@pytest.mark.parametrize("kind", ["STATIC", "OBJECT"])
def test_budget_on_a_library_gates_what_it_brings(project, kind):
    files = {"a.cu": table("a", 3000), "b.cu": table("b", 2000)}
    project.define(f"add_library(app {kind} a.cu b.cu)\ncuda_budget(app CMEM 4999)", files)
    project.build().failed()
    project.build().failed()
    entry = module(project.report())
    assert (entry["kind"], entry["constant"]["used"]) == ("unlinked", 5000)
    project.edit("CMakeLists.txt", "4999", "5000")
    project.build().ok()


def test_static_device_memory(project):
    files = {
        "a.cu": "__device__ char zeroed[70000]; __device__ int filled[100] = {1};\n"
        "__global__ void a(int* v) { *v = zeroed[*v] + filled[*v]; }",
        "b.cu": "#include <curand_kernel.h>\n__managed__ double shared_with_host[3];\n"
        "__global__ void b(curandState* s) { curand_init(1, 2, 3, s); }",
    }
    project.define("add_executable(app main.cpp a.cu b.cu)\ncuda_budget(app GMEM 64K)", files)
    said = messages(project.build().failed())
    bank = module(project.report())["global"]
    linked = resource_usage(next(project.binary.rglob("cmake_device_link.o")))[0]
    assert bank["used"] == int(linked["common"]["GLOBAL"])
    assert_adds_up(bank)
    rows = by_name(bank["symbols"])
    assert [rows[name]["bytes"] for name in ("zeroed", "filled", "shared_with_host")] == [
        70000,
        400,
        24,
    ]
    assert rows["precalc_xorwow_matrix"]["toolkit"]
    assert "[GMEM, sm_80]" in said
    assert "a.cu:1" in said


def test_dead_copies_of_device_data(tmp_path):
    source = "inline __device__ int filled[50] = {1}, zeroed[70]; static __device__ char own[33];\n"
    source += "__global__ void NAME(int* v) { *v = filled[*v] + zeroed[*v] + own[*v]; own[1] = 2; }"
    files = {f"{name}.cu": source.replace("NAME", name) for name in "ab"}
    objects = compile_files(tmp_path, files, "-arch=sm_80", "-dc")
    run(NVCC, "-arch=sm_80", "-dlink", *objects, "-o", "link.o", cwd=tmp_path).ok()
    run("ar", "qc", "libboth.a", *objects, cwd=tmp_path).ok()
    total = int(resource_usage(tmp_path / "link.o")[0]["common"]["GLOBAL"])
    for inputs in ([*objects, "link.o"], ["libboth.a"]):
        bank = module(report_of(*inputs, cwd=tmp_path))["global"]
        assert_adds_up(bank)
        assert sorted(row["name"] for row in bank["symbols"] if row.get("dead")) == [
            "filled",
            "zeroed",
        ]
        assert bank["used"] == total


LTO = "set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)\nadd_executable(app main.cpp a.cu b.cu)\ncuda_budget(app CMEM 1K)"
LOCAL = (
    "__global__ void inner(int* v) { static __constant__ int own[300] = {1, 2}; *v = own[*v]; }\n"
)


@pytest.mark.parametrize("size", [2000, 40000])
def test_lto_statics_go_back_to_their_files(project, size):
    files = {"gain.cuh": f"static __constant__ char gain[{size}];"}
    files |= {
        "a.cu": reader("a", "gain", "gain.cuh"),
        "b.cu": reader("b", "gain", "gain.cuh") + LOCAL,
    }
    project.define(LTO, files, archs="80-real 90-real").build().failed()
    bank = module(project.report())["constant"]
    assert sorted((row["name"], row["source"], row["declared_at"]) for row in bank["symbols"]) == [
        ("gain", "a.cu", "gain.cuh:1"),
        ("gain", "b.cu", "gain.cuh:1"),
        ("inner::own", "b.cu", "b.cu:4"),
    ]
    assert bank["used"] == 2 * size + 1200


def test_lto_probe_can_be_turned_off(project):
    project.define(LTO, {"a.cu": table("a", 40000), "b.cu": table("b", 40000)}, archs="80-real")
    project.configure("-DCUDA_BUDGET_PROBE=OFF").ok()
    said = messages(project.build().failed())
    assert "repeating the LTO link" not in said
    bank = module(project.report())["constant"]
    assert (bank["used"], bank["unattributed"]) == (80000, 80000)


def test_other_failures_pass_through_and_leave_no_stale_report(project):
    project.define(
        "add_executable(app main.cpp a.cu)\ncuda_budget(app CMEM 60K)", {"a.cu": table("a", 8)}
    )
    project.build().ok()
    for broken, complaint in (
        (
            "__device__ int gone(); __global__ void k(int* v) { *v = gone(); }",
            "Undefined reference",
        ),
        ("this is not CUDA", "error"),
    ):
        write(project.source, {"a.cu": broken})
        said = messages(project.build().failed())
        assert complaint in said
        assert "budget" not in said.replace(str(project.source), "")
        for report in (project.report(), project.page_data()["reports"][0]):
            assert (report["verdict"], report["complete"], report["modules"]) == ("fail", False, [])
    write(project.source, {"a.cu": table("a", 9)})
    project.build().ok()
    assert module(project.page_data()["reports"][0])["constant"]["used"] == 9
