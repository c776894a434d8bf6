"""Every input of a target is measured, shown to hold no device code, or a gap."""

import re

import pytest

from harness import NVCC, PREFIX, cli, compile_files, messages, report_of, run, table, write

FULL = pytest.mark.full
INJECT = f"-DCMAKE_PROJECT_INCLUDE={PREFIX}/lib/cmake/CudaBudget/Inject.cmake"
CALLS_BIG = "void run_big(char*);\nint main() { run_big(nullptr); }\n"


def with_library(project, lists, link="k", rule="CMEM 1K", size=40000, files=None):
    lists += f"""
add_executable(app main.cpp own.cu)
target_link_libraries(app PRIVATE {link})
cuda_budget(app {rule})
"""
    sources = {"k.cu": table("big", size), "own.cu": table("small", 16), "main.cpp": CALLS_BIG}
    return project.define(lists, sources | (files or {}), rdc=False)


def test_shared_library_counts_after_a_fresh_configure(new_project):
    project = new_project(detect=True)
    with_library(
        project,
        "add_subdirectory(sub)",
        files={"sub/CMakeLists.txt": "add_library(k SHARED ../k.cu)"},
    )
    assert "40,000" in project.build().failed().text
    project.configure(
        "--fresh",
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={PREFIX}",
        f"-DCMAKE_CUDA_COMPILER={NVCC}",
        "-DCMAKE_BUILD_TYPE=Release",
    ).ok()
    assert "40,000" in project.build().failed().text


@pytest.mark.parametrize("generator", ["Ninja", pytest.param("Unix Makefiles", marks=FULL)])
def test_shared_library_that_changes_with_no_new_link(new_project, generator):
    project = with_library(new_project(generator), "add_library(k SHARED k.cu)", size=16)
    project.configure("-DCMAKE_LINK_DEPENDS_NO_SHARED=ON").ok()
    project.build().ok()
    assert "cuda-budget" not in project.build().ok().text
    write(project.source, {"k.cu": table("big", 40000)})
    assert "40,000" in project.build().failed().text


def test_response_file_that_ninja_has_deleted(project):
    with_library(project, "add_library(k SHARED k.cu)", rule="BASELINE base.json", size=16)
    project.configure("-DCMAKE_NINJA_FORCE_RESPONSE_FILE=1").ok()
    project.build("--target", "app_budget_accept").ok()
    write(project.source, {"k.cu": table("big", 40000)})
    assert "39,984" in project.build().failed().text


@pytest.mark.parametrize("link", ["$<TARGET_LINKER_FILE:k>", "-L${CMAKE_BINARY_DIR} -Wl,-lk"])
def test_shared_library_by_another_spelling(project, link):
    lists = (
        "add_library(k SHARED k.cu)\nset_target_properties(k PROPERTIES VERSION 1.2.3 SOVERSION 1)"
    )
    with_library(project, lists, link, rule="CMEM 1K)\nadd_dependencies(app k")
    assert "40,000" in project.build().failed().text


def test_library_named_like_one_of_nvidias(project):
    with_library(project, "add_library(cufft_static STATIC k.cu)", "cufft_static")
    assert "40,000" in project.build().failed().text


def test_code_hidden_by_host_lto_is_a_gap_until_it_is_linked(project):
    lists = """
add_library(o OBJECT k.cu)
target_compile_options(o PRIVATE -Xcompiler=-flto)
add_library(lib STATIC own.cu $<TARGET_OBJECTS:o>)
cuda_budget(lib CMEM 1K)
"""
    said = messages(with_library(project, lists, "o").build("--", "-k0").failed())
    assert "lib: CMEM was not measured" in said
    assert "liblib.a(k.cu.o)" in said
    assert "40,000 used" in said


def test_precompiled_header_is_no_gap(project):
    lists = "add_library(k OBJECT k.cu main.cpp)\ntarget_precompile_headers(k PRIVATE <stddef.h>)\ncuda_budget(k CMEM 1K)"
    assert (
        "k: ok" in project.define(lists, {"k.cu": table("k", 16)}).build("--target", "k").ok().text
    )


def test_entries_of_an_unknown_kind_do_not_hide_machine_code(project):
    project.define(
        "add_executable(app main.cpp k.cu)\ncuda_budget(app CMEM 1K)", {"k.cu": table("k", 200)}
    )
    project.configure("-DCMAKE_CUDA_FLAGS=--relocatable-ptx").ok()
    assert "200 of 1,024" in project.build().ok().text


def test_tile_ir_is_portable_code_with_no_figures_for_its_kernels(tmp_path):
    """CUDA 13.3 gives its entries the kind 128. Their content is never read, so PTX stands in."""
    write(tmp_path, {"k.cu": table("k", 100)})
    run(NVCC, "-arch=compute_100", "-fatbin", "k.cu", cwd=tmp_path).ok()
    fatbin = (tmp_path / "k.fatbin").read_bytes()
    (tmp_path / "k.fatbin").write_bytes(fatbin[:16] + bytes([128]) + fatbin[17:])
    cli("check", "k.fatbin", "--cmem", "1K", "--runs-on", "100", "120", cwd=tmp_path).ok()
    assert "tile_100" in cli("check", "k.fatbin", "--runs-on", "90", cwd=tmp_path).failed().out
    assert "only Tile IR" in cli("check", "k.fatbin", "--regs", "64", cwd=tmp_path).failed().out


def test_objects_that_stand_alone(tmp_path):
    compile_files(
        tmp_path, {"k.cu": table("k", 100), "late.cu": table("late", 4000)}, "-arch=sm_80", "-dc"
    )
    run(NVCC, "-arch=sm_80", "-r", "k.o", "-o", "joined.o", cwd=tmp_path).ok()
    assert [m["constant"]["used"] for m in report_of(tmp_path / "joined.o")["modules"]] == [100]

    run(NVCC, "-arch=sm_80", "-dlink", "k.o", "-o", "link.o", cwd=tmp_path).ok()
    beside_a_link = report_of("link.o", "k.o", "late.o", cwd=tmp_path)["modules"]
    assert [(m["kind"], m["constant"]["used"]) for m in beside_a_link] == [
        ("rdc", 100),
        ("unlinked", 4000),
    ]

    (tmp_path / "cut.cu.o").write_bytes((tmp_path / "k.o").read_bytes()[:3])
    run("ar", "rc", "lib.a", "k.o", "cut.cu.o", cwd=tmp_path).ok()
    assert "cut.cu.o" in cli("check", "lib.a", "--cmem", "1K", cwd=tmp_path).failed().err


def test_glob_matches_the_whole_of_a_long_name(tmp_path):
    policies = [f"a_long_and_descriptive_policy_{n}" for n in range(40)]
    source = (
        "".join(f"struct {name};\n" for name in policies)
        + f"""
template <class...> struct Gemm;
template <class, int N> __global__ void run(int* p) {{ __shared__ int s[N]; s[*p] = 1; __syncthreads(); *p = s[p[1]]; }}
void go() {{ run<Gemm<int>, 4><<<1, 1>>>(nullptr); run<Gemm<{", ".join(policies)}>, 8000><<<1, 1>>>(nullptr); }}
"""
    )
    compile_files(tmp_path, {"k.cu": source}, "-c")

    def check(glob, **env):
        return cli("check", "k.o", "--kernels", glob, "--smem", "1K", cwd=tmp_path, env=env)

    assert "32,000" in check("run<Gemm<*policy_39>, 8000>").failed().out
    check("run<Gemm<int*").ok()
    assert "c++filt" in check("run<Gemm<int*", PATH=str(tmp_path)).failed().out
    assert "32,000" in cli("why", "*policy_39*", "k.o", cwd=tmp_path).ok().out

    for said in (cli("report", "k.o", cwd=tmp_path).out, check("*").out):
        (shown,) = re.findall(r"run<Gemm<a_long_and_descriptive.* #\w{7}", said)
        assert "32,000" in cli("why", shown, "k.o", cwd=tmp_path).ok().out
        assert "32,000" in check(shown).failed().out

    compile_files(tmp_path, {"new.cu": source.replace("s[N]", "s[N + 1]")}, "-c")
    narrowed = ["diff", "k.o", "new.o", "--format", "json", "--kernels", "run<Gemm<*policy_39>, *"]
    (changed,) = cli(*narrowed, cwd=tmp_path).json()["kernels"]
    assert "32004" in str(changed["figures"])


def test_inject_covers_what_ends_up_with_device_code(project):
    lists = """
        find_package(CUDAToolkit REQUIRED)
        add_custom_command(OUTPUT k.o COMMAND ${CMAKE_CUDA_COMPILER} -arch=sm_80 -c ${CMAKE_SOURCE_DIR}/k.cu -o k.o)
        add_executable(app calls.cpp k.o)
        target_link_libraries(app CUDA::cudart_static)
        add_library(shaders OBJECT own.cu)
        set_target_properties(shaders PROPERTIES CUDA_PTX_COMPILATION ON)
        add_library(host_only STATIC main.cpp)
        """
    files = {"k.cu": table("big", 40000), "own.cu": table("small", 16), "calls.cpp": CALLS_BIG}
    project.define(lists, files, rdc=False, find=False)
    project.configure(INJECT, "-DCUDA_BUDGET_DEFAULTS=CMEM;1K;REGS;128").ok()
    said = messages(project.build("--", "-k0").failed())
    assert ("40,000" in said, "shaders: ok" in said, "host_only" in said) == (True, True, False)

    said = project.configure("-DCUDA_BUDGET_SKIP_TARGETS=a?p;typo").ok().err
    assert '"typo" matches no target' in said
    project.build().ok()
    page = project.page_data()
    assert ([report["target"] for report in page["reports"]], page["pending"]) == (["shaders"], [])
    project.configure("-DCUDA_BUDGET_SKIP_TARGETS=", "-DCUDA_BUDGET_TARGETS=host*").ok()
    assert "nothing was measured" in project.build().ok().text


@FULL
def test_inject_leaves_optix_working_but_fails_on_an_unreadable_file(new_project):
    lists = """
        add_library(rays OBJECT k.cu)
        set_target_properties(rays PROPERTIES CUDA_OPTIX_COMPILATION ON)
        add_library(broken STATIC EXCLUDE_FROM_ALL main.cpp cut.o)
        """
    project = new_project(cmake="4.4").define(
        lists,
        {"k.cu": table("k", 16), "cut.o": "\x7fEL"},
        archs="80-virtual",
        rdc=False,
        find=False,
    )
    project.configure(INJECT, "-DCUDA_BUDGET_DEFAULTS=REGS;128").ok()
    project.build().ok()
    assert "cut.o" in messages(project.build("--target", "broken").failed())
