"""The projects in tests/cases: one cause each, with the figures that plain CUDA 13.0 gives."""

import json
import re
import shutil

import pytest

from harness import CHATTER, NVCC, ROOT, assert_adds_up, by_name, cli, messages, run

CASES = ROOT / "tests/cases"
ALL_NAMES = sorted(path.parent.name for path in CASES.glob("*/expect.json"))
# These rest on ptxas's log and on 13.0's choices, so they stay out of the matrices.
CAUSES = [name for name in ALL_NAMES if name.startswith(("cause-", "error-", "runs-"))]
NAMES = [name for name in ALL_NAMES if name not in CAUSES]
ABOUT_BANKS = [name for name in NAMES if name.startswith(("bank-", "lto-"))]
ARCHS = re.compile(r"set\(CMAKE_CUDA_ARCHITECTURES .*\)")


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def load(project, name):
    shutil.copytree(CASES / name, project.source)
    return json.loads((CASES / name / "expect.json").read_text())


def holds(wanted, found):
    return all(found[key] == value for key, value in wanted.items())


def module_holds(wanted, found):
    rows = found["constant"]["symbols"]
    kernels = by_name(found["kernels"])

    def column(name, field):
        return [row[field] for row in rows if row["name"] == name]

    return (
        found["arch"] == wanted["arch"]
        and found["kind"] == wanted.get("kind", found["kind"])
        and found["constant"]["used"] == wanted.get("constant", found["constant"]["used"])
        and all(sorted(column(n, "bytes")) == v for n, v in wanted.get("symbols", {}).items())
        and all(column(n, "source") == [v] for n, v in wanted.get("sources", {}).items())
        and all(column(n, "offset") == [v] for n, v in wanted.get("offsets", {}).items())
        and all(column(n, "read_by") == [v] for n, v in wanted.get("read_by", {}).items())
        and all(holds(fields, kernels[n]) for n, fields in wanted.get("kernels", {}).items())
    )


def check_figures(expected, report):
    for entry in report["modules"]:
        # Arguments that are too large stop a compile before there is any bank.
        if entry["constant"]["used"] is not None or report["complete"]:
            assert_adds_up(entry["constant"])
    for wanted in expected.get("modules", []):
        assert any(module_holds(wanted, found) for found in report["modules"]), wanted


def check_case(project, expected):
    result = project.build()
    assert (result.code == 0) == (expected["build"] == "pass"), result.text
    said = messages(result)
    assert [text for text in expected.get("log", []) if text not in said] == [], said
    chatter = () if expected.get("toolchain_chatters") else CHATTER
    assert [text for text in (*expected.get("not_in_log", []), *chatter) if text in said] == []
    report = project.report()
    assert report["verdict"] == expected.get("verdict", expected["build"])
    check_figures(expected, report)
    if "violations" in expected:
        wanted, found = expected["violations"], report["violations"]
        assert all(any(holds(one, other) for other in found) for one in wanted), found
        assert all(any(holds(one, other) for one in wanted) for other in found), found
    if result.code != 0:
        assert not project.output("app").exists()


def on_toolkit(version):
    """The expected register counts are CUDA 13.0's, whatever toolkit the other tests use."""
    return None if f"release {version}," in run(NVCC, "--version").out else version


def cause_cases():
    also_tested_without_cmake = (
        "argument-copy",
        "block-of-512",
        "error-check",
        "large-cluster",
        "debug-only",
        "multiple-definition",
        "needs-sm80",
        "too-few-registers",
        "roles-overdrawn",
    )
    return [full(name) if name.endswith(also_tested_without_cmake) else name for name in CAUSES]


@pytest.mark.parametrize("name", NAMES + cause_cases())
def test_case(new_project, name):
    project = new_project(cuda=on_toolkit("13.0"))
    check_case(project, load(project, name))


@pytest.mark.parametrize(
    "name", [name if name in ("bank-overflow", "lto-overflow") else full(name) for name in NAMES]
)
def test_case_with_makefiles_and_newest_cmake(new_project, name):
    project = new_project("Unix Makefiles", cmake="4.4", cuda=on_toolkit("13.0"))
    check_case(project, load(project, name))
    assert (project.build().code == 0) == (project.report()["verdict"] == "pass")


def for_toolkit(expected, name, version, arch):
    """What stays true on another toolkit: all of a bank, and the kind of a kernel's violation."""
    if version == "12.0" and name == "bank-compacted":  # It cannot pack a bank.
        return {"build": "fail", "violations": [{"resource": "CMEM", "used": 72000}]}
    if name not in ABOUT_BANKS:
        if "violations" not in expected:
            return {"build": expected["build"]}
        kinds = [{"resource": v["resource"], "kernel": v["kernel"]} for v in expected["violations"]]
        return {"build": expected["build"], "violations": kinds}
    for entry in expected.get("violations", []) + expected.get("modules", []):
        if "arch" in entry:
            entry["arch"] = f"sm_{arch}"
    if version == "12.0" and name == "bank-linker-crash":
        expected["log"].remove("Floating point exception")
    return expected


def other_toolkits():
    smoke = {
        ("bank-overflow", "12.0", 61),
        ("lto-overflow", "12.0", 80),
        ("smem-overflow", "12.0", 80),
    }
    # These two show nothing unless the register allocator makes 13.0's very choices.
    portable = [name for name in NAMES if name not in ("spills-one-arch", "launch-bounds-cap")]
    for version, arch in (("12.0", 61), ("12.0", 80), ("12.9", 61), ("12.9", 120), ("13.2", 90)):
        for name in portable if arch == 80 else ABOUT_BANKS:
            if (name, version) == ("bank-library-table", "12.0"):
                continue  # That toolkit is installed without cuRAND.
            yield (
                (name, version, arch)
                if (name, version, arch) in smoke
                else full(name, version, arch)
            )
    for version in ("12.9", "13.2"):
        yield from (full(name, version, 80) for name in portable if name not in ABOUT_BANKS)


@pytest.mark.parametrize(("name", "version", "arch"), list(other_toolkits()))
def test_case_on_other_toolkit(new_project, name, version, arch):
    project = new_project(cuda=version)
    expected = for_toolkit(load(project, name), name, version, arch)
    lists = project.source / "CMakeLists.txt"
    real = "-real" if name.startswith("lto-") else ""
    text = ARCHS.sub(f"set(CMAKE_CUDA_ARCHITECTURES {arch}{real})", lists.read_text())
    lists.write_text(text.replace("-arch=sm_80", f"-arch=sm_{arch}"))
    check_case(project, expected)


def without_package():
    need_the_launcher = ("spills-one-arch",)  # Only the launcher sees ptxas's log.
    usual = {
        ("bank-overflow", "Ninja"),
        ("bank-linker-crash", "Unix Makefiles"),
        ("lto-overflow", "Ninja Multi-Config"),
        ("bank-one-file", "Ninja"),
        ("regs-cap-error", "Unix Makefiles"),
        ("bank-prebuilt-archive", "Unix Makefiles"),
    }
    for name in NAMES:
        for generator in ("Ninja", "Unix Makefiles", "Ninja Multi-Config"):
            if (name, generator) in usual:
                yield name, generator
            elif "Multi" not in generator and name not in need_the_launcher:
                yield full(name, generator)


@pytest.mark.parametrize(("name", "generator"), list(without_package()))
def test_build_folder_that_never_used_the_package(new_project, name, generator):
    project = new_project(generator, cuda=on_toolkit("13.0"))
    expected = load(project, name)
    lists = project.source / "CMakeLists.txt"
    rule = re.search(r"cuda_budget\(app(.*)\)", lists.read_text())[1].split()
    lists.write_text(re.sub(r"(?m)^(cuda_budget|find_package)\(.*", "", lists.read_text()))
    built = project.build().code == 0
    before = project.times("*")

    shown = cli("report", project.binary, "--format", "json")
    assert shown.code == (0 if built else 1), shown.text
    check_figures(expected, shown.json())
    flags = ["--" + word.lower().replace("_", "-") if word[0].isalpha() else word for word in rule]
    checked = cli("check", project.binary, *flags, "--format", "json").json()
    assert checked["verdict"] == expected["build"]
    for wanted in expected.get("violations", []):
        assert any(holds(wanted, found) for found in checked["violations"]), checked["violations"]
    if name == "bank-one-file":
        assert checked["violations"][0]["used"] == 68000
    assert project.times("*") == before
