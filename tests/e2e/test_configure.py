"""What cuda_budget() accepts. CMake and the C++ rule parser must agree on every row."""

import pytest

from harness import FIRST_LINE, PREFIX, cli, messages, run, table, write

GOOD = [
    "",
    "CMEM 61440 GMEM 0xF000 SMEM 60k STACK 60KB SPILLS 0 PARAMS 4KiB LITERALS 1.5M",
    "FATBIN 1.5G CODE 64K",
    "CMEM 90% REGS 12.5% SMEM 100% PARAMS 1% LITERALS 50%",
    "THREADS 1024 OCCUPANCY 37.5% DYNAMIC_SMEM 1K WARN_AT 90% WARN_ONLY",
    "KERNELS ops::gemm<*> other ARCHS 90 sm_90a 100f-real REGS 255",
    "BASELINE a.json TOLERANCE 0%",
]
BAD = {
    "CMEN 60K": 'unknown keyword "CMEN"',
    "CMEM 60Q": "CMEM takes a size",
    "CMEM -1": "CMEM takes a size",
    "CMEM 1.5": "CMEM takes a size",
    "CMEM 60 K": 'unknown keyword "K"',
    "CMEM": "CMEM needs a value",
    "CMEM REGS 64": "CMEM needs a value",
    "CMEM 1K CMEM 2K": "CMEM is given twice",
    "CMEM 101%": "CMEM takes a percentage",
    "STACK 50%": "STACK has no hardware limit",
    "REGS 1K": "REGS takes a whole number",
    "REGS 0": "REGS takes a whole number",
    "THREADS 1025": "THREADS takes a whole number from 1 to 1024",
    "OCCUPANCY 50": "OCCUPANCY takes a percentage",
    "KERNELS a*": "KERNELS needs a limit",
    "ARCHS 90": "ARCHS needs a limit",
    "ARCHS hopper REGS 64": "ARCHS takes architectures",
    "KERNELS a* REG 64": '"64" is a number, not a kernel name',
    "KERNELS a* CMEM 1K": "CMEM limits a whole module",
    "REGS 64 DYNAMIC_SMEM 1K": "DYNAMIC_SMEM needs THREADS or OCCUPANCY",
    "REGS 64 TOLERANCE 5%": "TOLERANCE needs BASELINE",
    "WARN_AT 90%": "WARN_AT needs a limit",
}


def configure(folder, call, *options):
    lists = f"""
        cmake_minimum_required(VERSION 3.20)
        project(sample CXX)
        find_package(CudaBudget REQUIRED)
        add_executable(app main.cpp)
        add_library(headers INTERFACE)
        {call}
        """
    write(folder, {"CMakeLists.txt": lists, "main.cpp": "int main() {}"})
    return run(
        "cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={PREFIX}", *options
    )


def flowed(result):
    return " ".join(result.err.split())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("configure")


def complaint_at_build_time(folder, arguments):
    """Hides the arguments from CMake's check, as a generator expression does."""
    hidden = arguments.replace(">", "$<ANGLE-R>").replace(" ", "$<SEMICOLON>")
    configure(folder, f'cuda_budget(app "$<1:{hidden}>")').ok()
    said = cli("gate", "check", folder / "build/CMakeFiles/cuda-budget/single-config/app.plan").err
    return said if "cuda_budget():" in said else ""


@pytest.mark.parametrize("arguments", GOOD)
def test_good_rule(folder, arguments):
    configure(folder, f"cuda_budget(app {arguments})").ok()
    assert complaint_at_build_time(folder, arguments) == ""


@pytest.mark.parametrize(("arguments", "complaint"), BAD.items())
def test_bad_rule_is_an_error_at_the_users_line(folder, arguments, complaint):
    said = flowed(configure(folder, f"cuda_budget(app {arguments})").failed())
    assert complaint in said
    assert "CMakeLists.txt:6 (cuda_budget)" in said
    assert (
        f"{folder}/CMakeLists.txt:6: error: app: cuda_budget(): {complaint}"
        in complaint_at_build_time(folder, arguments)
    )


def test_bad_number_after_a_good_rule_of_the_same_form(folder):
    calls = "cuda_budget(app THREADS 256)\ncuda_budget(app THREADS {})"
    said = flowed(configure(folder, calls.format(1025)).failed())
    assert "CMakeLists.txt:7: error: app: cuda_budget(): THREADS takes a whole number" in said
    configure(folder, calls.format(1024)).ok()


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("cuda_budget(ap CMEM 1K)", 'there is no target "ap"'),
        ("cuda_budget(headers CMEM 1K)", "is not compiled by this project"),
        ('cuda_budget(app CMEM "${UNSET}")', "CMEM needs a value"),
        ("set(CMAKE_CUDA_COMPILER_ID NVHPC)\ncuda_budget(app)", "works with nvcc and Clang only"),
        ("set(CMAKE_GENERATOR Xcode)\ncuda_budget(app)", 'the generator "Xcode" ignores launchers'),
        ("set(CUDA_BUDGET_MODE MAYBE)\ncuda_budget(app)", "must be ERROR, WARN or OFF"),
    ],
)
def test_other_mistakes(folder, call, complaint):
    assert complaint in flowed(configure(folder, call).failed())


def test_target_without_device_code_never_passes_in_silence(tmp_path):
    configure(tmp_path, "cuda_budget(app CMEM 60K)").ok()
    assert (
        "error: app: CMEM was not measured"
        in run("cmake", "--build", tmp_path / "build").failed().text
    )
    configure(tmp_path, "cuda_budget(app)").ok()
    assert (
        "warning: app: not measured: no device code"
        in run("cmake", "--build", tmp_path / "build").ok().text
    )


def test_message_cites_the_call_that_set_the_limit(project):
    lists = """
        add_executable(app main.cpp k.cu)
        # cuda_budget(app CMEM 1K)
        cuda_budget(app REGS 64)
        set(limit 1K)
        CUDA_BUDGET(
          app
          CMEM ${limit})
        cuda_budget(app SMEM 1K)
        """
    said = messages(project.define(lists, {"k.cu": table("a", 2000)}).build().failed())
    assert said.startswith(f"{project.source}/k.cu:1:19: error: app: constant memory is 976 bytes")
    assert f"{project.source}/CMakeLists.txt:{FIRST_LINE + 4}: note: the rule is here.\n" in said
