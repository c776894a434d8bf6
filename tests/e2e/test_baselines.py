"""Baselines and diffs."""

import json
import re
import shutil

import pytest

from harness import (
    CHURN,
    cli,
    compile_files,
    messages,
    reader,
    resource_usage,
    table,
    toolkit,
    write,
)
from schemas import validate


def kernel(width):
    return f'#include "churn.cuh"\nnamespace {{ __global__ void filter(float* v, int n) {{ v[threadIdx.x] = churn<{width}>(v, n); }} }}\nvoid run(float* v) {{ filter<<<1, 1>>>(v, 1); }}\n'


def registers_in(binary):
    functions = resource_usage(binary)[0]["functions"]
    return next(int(figures["REG"]) for name, figures in functions.items() if "filter" in name)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_life_of_a_baseline(new_project, generator):
    project = new_project(generator)
    files = {"churn.cuh": CHURN, "k.cu": kernel(50), "t.cu": table("gain", 100, "static")}
    project.define(
        "add_executable(app main.cpp k.cu t.cu)\ncuda_budget(app BASELINE budgets/app.json)", files
    )
    baseline = project.source / "budgets/app.json"
    assert (
        "does not exist. To make it, build the target app_budget_accept"
        in project.build().failed().text
    )
    project.build("--target", "app_budget_accept").ok()
    project.build().ok()
    assert "cuda-budget:" not in project.build().ok().text
    validate(json.loads(baseline.read_text()))
    before = registers_in(project.output("app"))

    write(project.source, {"k.cu": kernel(70)})
    for _ in range(2):
        said = messages(project.build().failed())
    after = registers_in(project.output("app"))  # It is still there.
    assert before <= 64 < 72 < after <= 80
    assert f"{before} to {after} registers; largest block 1,024 to 768" in said
    validate(project.report())

    project.build("--target", "app_budget_accept").ok()
    project.build().ok()
    write(project.source, {"k.cu": kernel(50) + "__global__ void fresh() {}\n"})
    assert (
        "1 new kernel not in the baseline; 1 baseline figure improved" in project.build().ok().text
    )

    baseline.write_text(baseline.read_text().replace('"constant": 100', '"constant": 90'))
    assert "constant memory is 10 bytes over the baseline" in project.build().failed().text
    baseline.unlink()
    assert "does not exist" in project.build().failed().text


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versions")
    shared = {
        "churn.cuh": CHURN,
        "gain.cuh": "static __constant__ char gain[400];",
        "a.cu": reader("a", "gain", "gain.cuh"),
    }
    old = shared | {"k.cu": kernel(50) + table("wide", 100) + table("gone", 8)}
    new = shared | {"k.cu": kernel(70) + table("wide", 104) + reader("b", "gain", "gain.cuh")}
    for name, files in (("old", old), ("new", new)):
        objects = compile_files(folder / name, files, "-arch=sm_80", "-dc", recorded=True)
        cli(
            "report",
            "--link",
            *objects,
            "--format",
            "json",
            "-o",
            f"../{name}.json",
            cwd=folder / name,
        ).ok()
    cli("check", "old.json", "--baseline", "base.json", "--accept", cwd=folder).ok()
    return folder


def test_baseline_is_the_same_wherever_it_is_made(versions, tmp_path):
    shutil.copytree(versions / "old", tmp_path / "elsewhere", ignore=shutil.ignore_patterns("*.o*"))
    sources = {name: (versions / "old" / name).read_text() for name in ("k.cu", "a.cu")}
    objects = compile_files(tmp_path / "elsewhere", sources, "-arch=sm_80", "-dc", recorded=True)
    cli(
        "check",
        "--link",
        *reversed(objects),
        "--baseline",
        "base.json",
        "--accept",
        cwd=tmp_path / "elsewhere",
    ).ok()
    text = (tmp_path / "elsewhere/base.json").read_text()
    # The other was made from a saved report, which does not know the flags.
    assert (
        text.replace('"flags": {"*": ["-rdc=true"]}, ', "") == (versions / "base.json").read_text()
    )
    assert not re.search(r"[0-9a-f]{8}|/", text)
    entries = [json.loads(line.rstrip(",")) for line in text.splitlines() if '"signature"' in line]
    assert [entry["kernel"] for entry in entries] == [
        "a",
        "(anonymous namespace)::filter",
        "read_gone",
        "read_wide",
    ]


def test_tolerance(versions):
    def failing(*flags):
        report = cli(
            "check", "new.json", "--baseline", "base.json", *flags, "--format", "json", cwd=versions
        ).json()
        return sorted(violation["resource"] for violation in report["violations"])

    assert failing() == ["CMEM", "REGS"]
    assert failing("--tolerance", "77%") == ["CMEM"]  # 508 to 904 bytes is 77.95% more.
    assert failing("--tolerance", "78%") == []
    assert failing("--tolerance", "CMEM:395", "REGS:40") == ["CMEM"]
    assert failing("--guard", "OCCUPANCY", "STACK") == ["OCCUPANCY"]
    assert failing("--guard", "regs", "--kernels", "*filter", "--exempt") == []
    # A path may follow the values of --tolerance.
    cli(
        "check",
        "--tolerance",
        "77%",
        "CMEM:396",
        "new.json",
        "--baseline",
        "base.json",
        cwd=versions,
    ).ok()


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True).encode(),
        lambda text: json.dumps(
            json.loads(text) | {"added later": [1]}, separators=(",", ":")
        ).encode(),
        lambda text: ("// Reviewed.\n" + text).encode(),
    ],
    ids=["crlf", "bom", "reformatted", "one line with another field", "comment"],
)
def test_other_formatting_reads_the_same(versions, tmp_path, rewrite):
    (tmp_path / "base.json").write_bytes(rewrite((versions / "base.json").read_text()))
    results = [
        cli("check", "new.json", "--baseline", folder / "base.json", cwd=versions)
        for folder in (versions, tmp_path)
    ]
    assert results[0] == results[1]
    assert results[0].code == 1


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('  {"module"', '<<<<<<< HEAD\n  {"module"', "line 3 starts an unresolved merge conflict"),
        ('"schema_version": 2', '"schema_version": 3', "schema_version 3"),
        (
            '"registers": ',
            '"registers": -',
            "entry 5: registers: expected a number of 0 or more",
        ),
        ('"constant"', '"constants"', '"constant" is missing'),
        ("]}\n", "", "not valid JSON"),
    ],
)
def test_baseline_that_cannot_be_read(versions, tmp_path, old, new, complaint):
    (tmp_path / "base.json").write_text((versions / "base.json").read_text().replace(old, new))
    result = cli("check", versions / "new.json", "--baseline", "base.json", cwd=tmp_path)
    assert (result.code, complaint in result.err, "base.json" in result.err) == (2, True, True), (
        result.err
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf_16_is_refused_with_its_cure(versions, tmp_path, encoding):
    file = tmp_path / "base.json"
    file.write_text((versions / "base.json").read_text(), encoding=encoding)
    for words in (["check", "new.json", "--baseline", file], ["diff", file, "new.json"]):
        result = cli(*words, cwd=versions)
        assert (result.code, "not saved as UTF-8" in result.err) == (2, True), result.err


def test_a_toolkit_upgrade_is_named(tmp_path, needs):
    for version, width in (("12.0", 50), ("13.0", 70)):
        compile_files(
            tmp_path,
            {"churn.cuh": CHURN, "k.cu": kernel(width)},
            "-arch=sm_80",
            "-c",
            nvcc=needs(toolkit(version)),
        )
        result = cli(
            "check",
            "k.o",
            "--baseline",
            "base.json",
            *(["--accept"] if width == 50 else []),
            cwd=tmp_path,
        )
    assert "the toolkit changed from CUDA 12.0 to 13.0" in result.failed().out


def test_diff_tells_more_copies_from_larger_ones(versions):
    diff = cli("diff", "old.json", "new.json", "--format", "json", cwd=versions).ok().json()
    validate(diff)
    symbols = {
        s["name"]: (s["change"], s["bytes_before"], s["bytes_after"])
        for s in diff["modules"][0]["symbols"]
    }
    assert symbols == {
        "gain": ("more copies", 400, 800),
        "wide": ("grown", 100, 104),
        "gone": ("removed", 8, 0),
    }
    assert {k["name"]: k["change"] for k in diff["kernels"]} == {
        "(anonymous namespace)::filter": "changed",
        "b": "new",
        "read_gone": "removed",
    }
    text = cli("diff", "base.json", "new.json", cwd=versions).ok().out
    assert "constant memory 508 to 904 bytes (+396)" in text
    assert "more copies: 1 to 2" in text
    assert "No change." in cli("diff", "old.json", "base.json", cwd=versions).ok().out


def test_diff_of_binaries(versions):
    text = cli("diff", "old/k.o", "new/k.o", "--format", "markdown", cwd=versions).ok().out
    assert (
        f"{registers_in(versions / 'old/k.o')} to {registers_in(versions / 'new/k.o')} registers"
        in text
    )
    assert "| +4 | 100 | 104 | `wide` | grown from 100 |" in text
