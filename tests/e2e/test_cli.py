"""cuda-budget on each kind of file, in each format, and on damaged input."""

import json
import os
import pty
import re
import shutil
import struct
import subprocess

import pytest

from harness import (
    CLI,
    NVCC,
    ROOT,
    assert_adds_up,
    by_name,
    cli,
    compile_files,
    module,
    reader,
    report_of,
    run,
    sizes,
    table,
    toolkit,
    write,
)
from schemas import validate

FILES = {
    "shared.cuh": "#pragma once\ninline __constant__ char both[300];\n",
    "a.cu": table("left", 1000) + reader("a", "both", "shared.cuh"),
    "b.cu": table("right", 2001) + reader("b", "both", "shared.cuh"),
    "main.cpp": "int main() {}",
}
LINKED = [("both", 300), ("both", 300), ("left", 1000), ("right", 2001)]


def make_binaries(folder, nvcc):
    flags = ("-arch=sm_80", "-Xcompiler=-fPIC")
    compile_files(folder, FILES, *flags, "-dc", recorded=True, nvcc=nvcc)
    compile_files(folder, {"solo.cu": table("solo", 77)}, *flags, "-c", nvcc=nvcc)
    run(nvcc, *flags, "-dlink", "a.o", "b.o", "-o", "link.o", cwd=folder).ok()
    run(nvcc, *flags, "-shared", "b.o", "solo.o", "a.o", "-o", "libx.so", cwd=folder).ok()
    run(
        nvcc,
        *flags,
        "-nodlink",
        "b.o",
        "a.o",
        "link.o",
        "solo.o",
        "main.cpp",
        "-o",
        "app",
        cwd=folder,
    ).ok()
    run("strip", "app", "-o", "stripped", cwd=folder).ok()
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = make_binaries(tmp_path_factory.mktemp("built"), NVCC)
    run("ar", "qc", "libplain.a", "a.o", "b.o", cwd=folder).ok()
    run("ar", "qcT", "libthin.a", "a.o", "b.o", cwd=folder).ok()
    run("ar", "qc", "libresolved.a", "a.o", "b.o", "link.o", cwd=folder).ok()
    for kind in ("cubin", "fatbin", "ptx"):
        run(NVCC, "-arch=sm_80", f"-{kind}", "solo.cu", cwd=folder).ok()
    return folder


def banks(report):
    for entry in report["modules"]:
        assert_adds_up(entry["constant"])
    return [(entry["kind"], sizes(entry["constant"])) for entry in report["modules"]]


SOLO = ("whole-program", [("solo", 77)])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("app", [("rdc", LINKED), SOLO]),
        ("stripped", [("rdc", LINKED), SOLO]),
        ("libx.so", [("rdc", LINKED), SOLO]),
        ("libplain.a", [("unlinked", LINKED)]),
        ("libthin.a", [("unlinked", LINKED)]),
        ("libresolved.a", [("rdc", LINKED)]),
        ("a.o b.o link.o", [("rdc", LINKED)]),
        ("--link libplain.a solo.o", [("rdc", LINKED), SOLO]),
        ("solo.cubin", [SOLO]),
        ("solo.fatbin", [SOLO]),
        ("solo.ptx", [SOLO]),
        ("a.o.budget.json", [("unlinked", [("both", 300), ("left", 1000)])]),
    ],
)
def test_each_kind_of_input(built, arguments, expected):
    report = report_of(*arguments.split(), cwd=built)
    assert banks(report) == expected
    validate(report)


def test_binaries_of_cuda_12_with_lz4_and_the_older_cubins(tmp_path, needs):
    make_binaries(tmp_path, needs(toolkit("12.0")))
    for name in ("app", "stripped"):
        report = report_of(name, cwd=tmp_path)
        assert (banks(report), report["toolkit"]) == ([("rdc", LINKED), SOLO], "12.0")


def test_records_match_their_schema(built):
    validate(json.loads((built / "a.o.budget.json").read_text()))


def test_saved_report_reads_back_whole(built):
    cli(
        "check",
        "app",
        "--cmem",
        "1K",
        "--regs",
        "4",
        "--format",
        "json",
        "-o",
        "saved.json",
        cwd=built,
    ).failed()
    assert (
        cli("report", "saved.json", "--format", "json", cwd=built).out
        == (built / "saved.json").read_text()
    )
    cli("check", "saved.json", "--cmem", "4K", cwd=built).ok()


@pytest.mark.parametrize("path", sorted((ROOT / "tests/stored").glob("*/*.json")), ids=str)
def test_files_of_every_released_format_open_whole(path):
    stored = json.loads(path.read_text())
    if stored["kind"] == "baseline":
        assert (
            "No change."
            in cli("diff", path, path.parent.with_name("version-1") / "report.json").ok().out
        )
    else:
        assert report_of(path)["modules"] == stored["modules"] != []


@pytest.mark.full
def test_more_sections_than_an_elf_header_can_count(tmp_path):
    kernels = 1700
    body = "(.param .u64 p) { .reg .b64 a; .reg .b32 x; .shared .b32 t[%d]; ld.param.u64 a, [p]; ld.volatile.shared.b32 x, [t]; st.global.b32 [a], x; ret; }"
    names = []
    for part in range(10):
        text = ".version 8.0\n.target sm_80\n.address_size 64\n"
        text += "\n".join(f".visible .entry k{part}_{n}{body % (n + 1)}" for n in range(kernels))
        names.append(f"part{part}.cubin")
        (tmp_path / "part.ptx").write_text(text)
        run(
            NVCC.resolve().parent / "ptxas",
            "-c",
            "-arch=sm_80",
            "part.ptx",
            "-o",
            names[-1],
            cwd=tmp_path,
        ).ok()
    run(
        NVCC.resolve().parent / "nvlink", "-arch=sm_80", *names, "-o", "all.cubin", cwd=tmp_path
    ).ok()
    assert struct.unpack_from("<H", (tmp_path / "all.cubin").read_bytes(), 60) == (0,)  # e_shnum
    found = {
        k["name"]: k["shared"] for k in module(report_of("all.cubin", cwd=tmp_path))["kernels"]
    }
    assert found == {f"k{part}_{n}": 4 * (n + 1) for part in range(10) for n in range(kernels)}


def test_no_device_code(built):
    result = cli("report", "/bin/sh").ok()
    assert result.out == "No device code seen in /bin/sh.\n"
    assert "CMEM was not measured" in cli("check", "/bin/sh", "--cmem", "1K").failed().out


def test_link_is_modelled_without_nvcc(built):
    text = cli("report", "--link", "a.o", "b.o", cwd=built, env={"CUDACXX": "absent"}).ok().out
    assert "modelled from its inputs, because no nvcc was found" in text
    assert re.search(r"3,601 +total", text)


def test_why(built):
    text = cli("why", "both", "--link", "a.o", "b.o", cwd=built).ok().out
    assert re.search(r"300 +0 +shared.cuh:2 +a.cu +a, b", text)
    assert "(a dead copy)" in text
    assert "that frees 300 bytes" in text
    text = cli("why", "read_l*", "a.o", cwd=built).ok().out
    assert f"{built}/a.cu:2: note: it is defined here" in text
    assert re.search(r"8 +1: char\*", text)
    assert cli("why", "absent", "app", cwd=built).code == 2


def test_sorting_filtering_and_long_names(tmp_path):
    source = "template <class, int N> __global__ void k(char* v) { __shared__ char t[N]; t[*v] = 1; __syncthreads(); *v = t[1]; }\n"
    tag = "a_very_long_name_" * 3
    source += f"template <int> struct {tag} {{}};\ntemplate <class...> struct pack {{}};\n"
    source += "".join(
        f"template __global__ void k<pack<{tag}<0>, {tag}<{n}>, {tag}<0>>, {n}>(char*);\n"
        for n in range(100, 112)
    )
    compile_files(
        tmp_path,
        {"k.cu": source},
        "-c",
        "-gencode=arch=compute_80,code=sm_80",
        "-gencode=arch=compute_90,code=sm_90",
    )
    rows = (
        cli("report", "k.o", "--sort", "shared", "--archs", "90", cwd=tmp_path)
        .ok()
        .out.split("Kernels by shared\n")[1]
        .splitlines()[1:]
    )
    assert [row.split()[1] for row in rows[:10]] == [str(n) for n in range(111, 101, -1)]
    assert rows[10].strip() == "(2 other kernels; see --top)"
    assert max(map(len, rows)) < 140
    assert len({row.split("sm_90")[1] for row in rows[:10]}) == 10
    assert [
        len(m["kernels"])
        for m in report_of("k.o", "--kernels", "k<*, 105>", cwd=tmp_path)["modules"]
    ] == [1, 1]


def on_terminal(*arguments, cwd, env):
    ours, theirs = pty.openpty()
    subprocess.run(
        [CLI, *arguments],
        stdout=theirs,
        cwd=cwd,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env,
        check=False,
    )
    text = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return text


def test_colour_only_on_a_terminal(built):
    arguments = ("check", "solo.o", "--cmem", "1")
    assert b"\033[1;31merror:" in on_terminal(*arguments, cwd=built, env={})
    assert b"\033" not in on_terminal(*arguments, cwd=built, env={"NO_COLOR": "1"})
    assert "\033" not in cli(*arguments, cwd=built).out


def test_closed_pipe_and_full_disk(built):
    read_end, write_end = os.pipe()
    os.close(read_end)
    for keep_ignoring in (False, True):
        done = subprocess.run(
            [CLI, "report", "app"],
            stdout=write_end,
            stderr=subprocess.PIPE,
            cwd=built,
            restore_signals=not keep_ignoring,
            check=False,
        )
        assert done.stderr == b""
    os.close(write_end)
    full = cli("report", "app", "-o", "/dev/full", cwd=built)
    assert (full.code, "No space left" in full.err) == (2, True)


def test_markdown_and_sarif_keep_names_as_text(tmp_path):
    name = "[x](y)|*<b>`#1 \033.cu"
    write(
        tmp_path, {"k.cu": f'#line 1 "{name}"\n'.replace("\033", "") + table("under_score_", 500)}
    )
    run(NVCC, "-arch=sm_80", "-G", "-c", "k.cu", cwd=tmp_path).ok()
    name += ".o"
    shutil.move(tmp_path / "k.o", tmp_path / name)
    markdown = cli("check", name, "--cmem", "1", "--format", "markdown", cwd=tmp_path).failed().out
    assert "| 500 | 100% | `under_score_` |" in markdown
    rest = re.sub(r"`\w+`", "", markdown)
    assert not any(raw in rest for raw in ("[x]", "|*", "<b>", "`", "\033"))
    assert "\033" not in cli("report", name, cwd=tmp_path).ok().out

    sarif = cli("check", name, "--cmem", "1", "--format", "sarif", cwd=tmp_path).json()
    (result,) = sarif["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (sarif["version"], result["level"], result["ruleId"]) == ("2.1.0", "error", "CMEM")
    assert place["artifactLocation"]["uri"] == "%5Bx%5D%28y%29%7C%2A%3Cb%3E%60%231%20.cu"
    assert place["region"]["startLine"] == 1
    assert result["ruleId"] in [rule["id"] for rule in sarif["runs"][0]["tool"]["driver"]["rules"]]


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "frobnicate",
        "report",
        "report absent.o",
        "report main.cpp",
        "report app --format pdf",
        "check app --cmem 60Q",
        "check app --cmem=",
        "diff app",
        "report app --archs 86",
    ],
)
def test_bad_usage_exits_with_2(built, arguments):
    result = cli(*arguments.split(), cwd=built)
    assert (result.code, result.out, result.err != "") == (2, "", True)


def test_help_and_version():
    assert re.fullmatch(r"cuda-budget \d+\.\d+\.\d+\n", cli("--version").ok().out)
    text = cli("check", "--help").ok().out
    assert all(
        word in text
        for word in ("Examples:", "--dynamic-smem", "--warn-only", "--tolerance", "--literals")
    )


def patched(data, offset, layout, value):
    start = data.index(b"\x50\xed\x55\xba") + offset
    return data[:start] + struct.pack(layout, value) + data[start + struct.calcsize(layout) :]


ENTRY = 16
DAMAGE = {
    "truncated": lambda data: data[: len(data) // 2],
    "fatbin version 7": lambda data: patched(data, 4, "<H", 7),
    "kind 64": lambda data: patched(data, ENTRY, "<H", 64),
    "compression": lambda data: patched(data, ENTRY + 0x28, "<Q", 0x4011),
    "over the limit of 1,073,741,824": lambda data: patched(data, ENTRY + 0x38, "<Q", 1 << 40),
    "not enough memory": lambda data: patched(data, ENTRY + 0x38, "<Q", 1 << 30),
    "damaged": lambda data: patched(data, ENTRY + 0x10, "<I", 50),
}


@pytest.mark.parametrize("complaint", DAMAGE)
def test_damaged_object_is_refused_within_a_memory_cap(built, tmp_path, complaint):
    (tmp_path / "bad.o").write_bytes(DAMAGE[complaint]((built / "a.o").read_bytes()))
    result = run("sh", "-c", f"ulimit -v 262144; exec {CLI} check bad.o --cmem 60K", cwd=tmp_path)
    assert (result.code, complaint in result.err, "bad.o" in result.err) == (2, True, True), (
        result.err
    )


def test_name_and_nesting_limits_within_a_memory_cap(tmp_path):
    write(tmp_path, {"long.ptx": f".version 8.0\n.target sm_80\n.const .b8 {'n' * 2_000_000}[1];"})
    write(tmp_path, {"deep.json": '{"a":' + "[" * 5_000_000})
    for name, complaint in (("long.ptx", "longer than the limit"), ("deep.json", "nests deeper")):
        result = run("sh", "-c", f"ulimit -v 262144; exec {CLI} report {name}", cwd=tmp_path)
        assert (result.code, complaint in result.err) == (2, True), result.err


def test_short_name_that_stands_for_gigabytes(tmp_path):
    def earlier(n):
        return "S" + "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[n] + "_"

    # k(P<int, int>, P<P<int, int>, P<int, int>>, ...): each argument is twice the one before.
    name = "_Z1k1PIiiE" + "".join(f"S_I{earlier(n)}{earlier(n)}E" for n in range(35))
    write(tmp_path, {"k.ptx": f".version 8.0\n.target sm_80\n.entry {name}() {{ ret; }}"})
    command = f"ulimit -v 262144; ulimit -t 60; exec {CLI} report k.ptx --format json"
    (kernel,) = module(run("sh", "-c", command, cwd=tmp_path).json())["kernels"]
    assert re.fullmatch(r"k<\.\.\.#\w{8}>", kernel["name"])


def test_accepting_keeps_a_baseline_link_and_permissions(built, tmp_path):
    write(tmp_path, {"kept/app.json": ""})
    (tmp_path / "kept/app.json").chmod(0o660)
    (tmp_path / "app.json").symlink_to("kept/app.json")
    cli("check", built / "app", "--baseline", "app.json", "--accept", cwd=tmp_path).ok()
    assert (tmp_path / "app.json").is_symlink()
    assert json.loads((tmp_path / "kept/app.json").read_text())["kind"] == "baseline"
    assert (tmp_path / "kept/app.json").stat().st_mode & 0o777 == 0o660


def test_unreadable_input_fails_the_budget_of_a_library(project):
    project.define(
        "add_library(app OBJECT k.cu)\ncuda_budget(app CMEM 60K)", {"k.cu": table("a", 8)}
    ).build().ok()
    target = next(project.binary.rglob("k.cu.o"))
    target.write_bytes(DAMAGE["fatbin version 7"](target.read_bytes()))
    project.edit("CMakeLists.txt", "60K", "59K")
    said = (
        cli("gate", "check", project.binary / "CMakeFiles/cuda-budget/single-config/app.plan")
        .failed()
        .err
    )
    assert "CMEM was not measured" in said
    assert "fatbin version 7" in said


def test_build_folder_with_several_targets(project):
    lists = "add_library(parts STATIC a.cu)\nadd_executable(app main.cpp b.cu)\ntarget_link_libraries(app parts)\nadd_library(spare STATIC b.cu)"
    project.define(lists, FILES, find=False).build().ok()
    report = report_of(project.binary)
    assert [(m["part"], m["kind"]) for m in report["modules"]] == [
        ("app", "rdc"),
        ("spare", "unlinked"),
    ]
    assert (
        by_name(module(report_of(project.binary, "--target", "app"))["constant"]["symbols"])[
            "left"
        ]["library"]
        == "parts"
    )
    assert "a.cu:1" in cli("why", "left", project.binary).ok().out


def test_json_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.write(b'{"schema_version": 1, "kind": "report", ')
        file.truncate(2**30 + 1)
    said = cli("report", tmp_path / "huge.json")
    assert said.code == 2
    assert "huge.json: it is larger than the limit of 1,073,741,824 bytes" in said.err


def test_large_json_is_read_or_its_damage_named(tmp_path):
    report = (ROOT / "tests/stored/version-1/report.json").read_text().rstrip().removesuffix("}")
    for ending, code in (("0]}", 0), ("0 0]}", 2)):
        (tmp_path / "r.json").write_text(f'{report}, "later": [{"0," * 1_100_000}{ending}')
        said = cli("diff", tmp_path / "r.json", ROOT / "tests/stored/version-1/report.json")
        assert said.code == code
    assert "unexpected number literal" in said.err
