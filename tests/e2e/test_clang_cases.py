"""The projects in tests/cases, built by Clang. Figures come from cuobjdump, ptxas and nvlink."""

import re

import pytest

from clangs import CLANG_19, CLANG_22, CLANG_22_FOR_SEPARABLE, QUIET, assert_equals_cuobjdump
from harness import cli, messages
from test_cases import ABOUT_BANKS, ALL_NAMES, CASES, check_case, check_figures, full, load

ONLY_FOR_NVCC = {
    "arch-dropped-link",  # Its fault is a -gencode that the device link does not get.
    "cause-large-cluster",  # Clang 22 refuses a cluster of 16 blocks.
    "cause-partial-lto",  # CMake has device LTO only for nvcc.
    "lto-over-budget",
    "lto-overflow",
}
LEFT_OUT = {
    ("cause-argument-copy", 22),  # This release makes no copy.
    ("cause-spills-to-shared", 19),  # The case needs CUDA 13.
}
# test_errors.py and test_launches.py have Clang's forms of these two kinds.
NAMES = [
    name
    for name in ALL_NAMES
    if name not in ONLY_FOR_NVCC and not name.startswith(("error-", "runs-"))
]
# The words of the cases' messages that hold only for nvcc, or for the nvlink of CUDA 13.
NVCC_WORDS = ("__maxnreg__", "Floating point exception")


def port(project, clang):
    """Puts Clang's options in the place of nvcc's, and drops GPUs that CUDA 12.4 does not know."""
    lists = project.source / "CMakeLists.txt"
    text = re.sub(r" 1\d\d-real", "", lists.read_text())
    own_compile = (
        f"{' '.join(QUIET)} {clang.flags} --cuda-path={clang.toolkit} -O3 -fPIC -fgpu-rdc -c"
    )
    for old, new in {
        "--extended-lambda": "",
        "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills,-Werror>": '"$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-Xcuda-ptxas --warn-on-spills -Xcuda-ptxas -Werror>"',
        "-arch=sm_80 -dc": f"--offload-arch=sm_80 {own_compile}",
    }.items():
        text = text.replace(old, new)
    lists.write_text(text)
    # Clang declares the device's operator new only there.
    for source in project.source.glob("*.cu"):
        if " new " in source.read_text():
            source.write_text(source.read_text() + "#include <new>\n")


def for_clang(expected, name):
    """What stays true of a case: all of a bank, and the kind and the words of other violations."""
    for key in ("violations", "modules"):
        if key in expected:
            expected[key] = [
                e for e in expected[key] if not re.match(r"sm_1\d\d", e.get("arch", ""))
            ]
    expected["log"] = [text for text in expected.get("log", []) if text not in NVCC_WORDS]
    if name == "bank-compacted":  # Only nvcc tells nvlink what the host uses, which packing needs.
        return {"build": "fail", "violations": [{"resource": "CMEM", "used": 72000}]}
    if name == "cause-argument-copy":  # Clang keeps the copy unless its callee is inlined.
        expected["log"] = ["a copy of argument 1", "tried: __forceinline__"]
    if name == "bank-layout":  # Clang orders a file's variables in its own way.
        del expected["modules"][0]["offsets"]
    if name == "smem-overflow":  # The nvlink of CUDA 12.4 does not check this limit.
        return {"build": "pass"}
    if name == "spills-one-arch":  # This rests on the choices of one register allocator.
        return None
    if name not in ABOUT_BANKS:
        expected.pop("modules", None)
        expected["log"] = [text for text in expected["log"] if not re.fullmatch(r"[\d,]+", text)]
        for violation in expected.get("violations", []):
            violation.pop("used", None)
    return expected


def refused_figures(said):
    """The totals in the errors of ptxas and nvlink."""
    totals = re.findall(r"uses too much .* \((0x\w+) bytes", said)
    totals += re.findall(r"with regcount of (\d+)", said)
    totals += re.findall(r"error .* (\d+) bytes spill stores", said)
    return {int(total, 0) for total in totals}


def clang_cases():
    usual = {
        ("bank-overflow", "Ninja"),
        ("bank-one-file", "Ninja"),
        ("regs-from-callee", "Unix Makefiles"),
    }
    for name in NAMES:
        if (name, 19) not in LEFT_OUT:
            for generator in ("Ninja", "Unix Makefiles"):
                values = (name, generator, CLANG_19)
                yield values if (name, generator) in usual else full(*values)
        if (name, 22) not in LEFT_OUT:
            is_separable = "COMPILATION ON" in (CASES / name / "CMakeLists.txt").read_text()
            yield full(name, "Ninja", CLANG_22_FOR_SEPARABLE if is_separable else CLANG_22)


@pytest.mark.parametrize(("name", "generator", "clang"), list(clang_cases()), ids=str)
def test_case(new_project, name, generator, clang):
    project = clang.use_in(new_project(generator, cmake=clang.cmake))
    expected = for_clang(load(project, name), name)
    port(project, clang)
    if expected:
        check_case(project, expected)

    project.configure("-DCUDA_BUDGET_MODE=WARN").ok()
    result = project.build()
    report = project.report()
    if result.code == 0:
        assert_equals_cuobjdump(report, project.output("app"))
    elif name not in ("literals-overflow", "size-out-of-reach"):  # These errors give no total.
        refused = refused_figures(messages(result))
        assert refused, result.text
        assert refused == {violation["used"] for violation in report["violations"]}


@pytest.mark.parametrize(
    ("name", "generator"),
    [
        ("bank-overflow", "Unix Makefiles"),
        full("bank-overflow", "Ninja"),
        full("bank-overflow", "Ninja Multi-Config"),
        full("bank-at-budget", "Ninja"),
        full("bank-at-budget", "Unix Makefiles"),
        full("bank-one-file", "Ninja"),
        full("bank-per-file", "Ninja"),
    ],
)
def test_build_folder_that_never_used_the_package(new_project, name, generator):
    project = CLANG_19.use_in(new_project(generator, cmake=CLANG_19.cmake))
    expected = load(project, name)
    lists = project.source / "CMakeLists.txt"
    lists.write_text(re.sub(r"(?m)^(cuda_budget|find_package)\(.*", "", lists.read_text()))
    built = project.build()
    before = project.times("*")

    shown = cli("report", project.binary, "--format", "json")
    assert (shown.code == 0) == (built.code == 0), shown.text
    report = shown.json()
    check_figures(expected, report)
    assert {violation["used"] for violation in report["violations"]} == refused_figures(built.text)
    assert not report.get("warnings")
    assert project.times("*") == before
    if built.code == 0:
        assert_equals_cuobjdump(report, project.output("app"))
