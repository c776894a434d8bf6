"""The launcher on its own: it must be invisible, but for its records and explanations."""

import os
import re
import signal
import subprocess
import zlib
from pathlib import Path

import pytest

from harness import (
    CHATTER,
    CHURN,
    CUOBJDUMP,
    LAUNCHER,
    NVCC,
    compile_files,
    fake_nvcc,
    module,
    record_of,
    run,
    sizes,
    table,
    write,
)

SOURCE = table("gain", 1234) + "__global__ void noisy() { int unused; }\n"


def test_same_diagnostics_and_machine_code_and_a_record(tmp_path):
    write(tmp_path, {"k.cu": SOURCE})
    flags = [
        "-gencode=arch=compute_80,code=sm_80",
        "-gencode=arch=compute_90,code=sm_90",
        "-c",
        "k.cu",
    ]
    bare = run(NVCC, *flags, "-o", "bare.o", cwd=tmp_path).ok()
    ours = run(LAUNCHER, NVCC, *flags, cwd=tmp_path).ok()
    assert "never referenced" in bare.err
    assert (ours.out, ours.err) == (bare.out, bare.err)

    def machine_code(name):
        listing = (
            run(CUOBJDUMP, "-sass", name, cwd=tmp_path, env={"PATH": str(CUOBJDUMP.parent)})
            .ok()
            .out
        )
        return [line for line in listing.splitlines() if "/*" in line]

    assert machine_code("k.o") == machine_code("bare.o") != []
    record, data = record_of(tmp_path / "k.o"), (tmp_path / "k.o").read_bytes()
    assert record["source"] == str(tmp_path / "k.cu")
    assert record["hash"] == f"crc32:{zlib.crc32(data):08x}:{len(data)}"
    assert f"release {record['toolkit']}," in run(NVCC, "--version").out
    assert sizes(module(record, "sm_90")["constant"]) == [("gain", 1234)]


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        (["-Xptxas", "-v"], {}),
        (["--ptxas-options=-O3,--verbose"], {}),
        (["--resource-usage"], {}),
        (["--options-file", "verbose.rsp"], {}),
        ([], {"NVCC_APPEND_FLAGS": "-Xptxas=-v"}),
    ],
)
def test_verbose_lines_stay_if_the_user_asked(tmp_path, flags, env):
    write(tmp_path, {"k.cu": SOURCE, "verbose.rsp": '-Xptxas "-v"'})
    said = run(LAUNCHER, NVCC, "-arch=sm_80", "-c", "k.cu", *flags, cwd=tmp_path, env=env).ok().err
    assert said.count("bytes stack frame") == 2


@pytest.mark.full
@pytest.mark.parametrize(
    "option",
    [
        "-t 2",
        "-split-compile 2",
        "-ewp",
        "-no-compress",
        "-compress-mode size",
        "-G -dopt on",
        "-Werror all-warnings",
        "-Xptxas -warn-spills",
        "-time t.csv",
    ],
)
def test_options_that_change_the_log_or_the_object(tmp_path, option):
    write(
        tmp_path,
        {
            "churn.cuh": CHURN,
            "k.cu": '#include "churn.cuh"\n__global__ void k(float* v, int n) { *v = churn<60>(v, n); }',
        },
    )
    archs = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in (80, 90)]
    command = [NVCC, *archs, "-maxrregcount=32", *option.split(), "-c", "k.cu"]
    bare = sorted(run(*command, cwd=tmp_path).ok().text.splitlines())  # -t gives any order.
    assert sorted(run(LAUNCHER, *command, cwd=tmp_path).ok().text.splitlines()) == bare
    for arch, entry in zip(archs, record_of(tmp_path / "k.o")["modules"], strict=True):
        alone = [word for word in command if word == arch or word not in archs]
        log = run(*alone, "-Xptxas=-v", cwd=tmp_path).ok().err
        (kernel,) = entry["kernels"]
        assert (
            f" {kernel['stack']} bytes stack frame, {kernel['spill_stores']} bytes spill stores"
            in log
        )


def test_register_caps_add_no_lines_of_ours(tmp_path):
    write(tmp_path, {"k.cu": "__global__ void __launch_bounds__(1024, 1) k(int* v) { *v = 1; }"})
    command = [NVCC, "-arch=sm_80", "-maxrregcount=200", "-c", "k.cu"]
    assert run(LAUNCHER, *command, cwd=tmp_path).ok().text == run(*command, cwd=tmp_path).ok().text


def test_option_files_and_several_sources(tmp_path):
    write(tmp_path, {"a b.cu": table("a", 10), "c.cu": table("c", 20), "out/keep": ""})
    write(
        tmp_path,
        {"outer.rsp": '-arch=sm_80 -optf inner.rsp "a b.cu"', "inner.rsp": "-dc -odir out c.cu"},
    )
    assert run(LAUNCHER, NVCC, "--options-file=outer.rsp", cwd=tmp_path).ok().text == ""
    for name, symbol in (("a b", ("a", 10)), ("c", ("c", 20))):
        record = record_of(tmp_path / f"out/{name}.o")
        assert record["source"] == str(tmp_path / f"{name}.cu")
        assert (module(record)["kind"], sizes(module(record)["constant"])) == ("unlinked", [symbol])


@pytest.mark.parametrize("code", ["lto_80", "compute_80"])
def test_code_for_later_links_does_not_make_them_talk(tmp_path, code):
    compile_files(
        tmp_path,
        {"k.cu": table("a", 10)},
        f"-gencode=arch=compute_80,code={code}",
        "-dc",
        recorded=True,
    )
    lto = ["-dlto"] if code == "lto_80" else []
    assert run(NVCC, "-arch=sm_80", *lto, "-dlink", "k.o", cwd=tmp_path).ok().text == ""
    record = record_of(tmp_path / "k.o")
    assert ("measured at the link" in record.get("note", "")) == bool(lto)
    assert module(record)["constant"]["used"] == (None if lto else 10)
    assert f"release {record['toolkit']}," in run(NVCC, "--version").out


@pytest.mark.parametrize(
    "recipe",
    [
        "$(NVCC) -dc a.cu && $(NVCC) -dc b.cu && ar qc libb.a b.o && $(NVCC) a.o main.cpp -L. -lb -o app",
        "$(NVCC) -rdc=true a.cu b.cu main.cpp -o app",
        "$(NVCC) -dlto a.cu b.cu main.cpp -o app",
    ],
    ids=["apart", "one command", "one lto command"],
)
def test_plain_makefile_gets_failed_links_explained(tmp_path, recipe):
    files = {
        "a.cu": table("left", 40000),
        "b.cu": table("right", 30000),
        "main.cpp": "int main() {}",
    }
    write(tmp_path, files | {"Makefile": f"app:\n\t{recipe}\n"})
    said = run("make", "-s", f"NVCC={LAUNCHER} {NVCC} -arch=sm_80", cwd=tmp_path).failed().err
    assert "0x11170 bytes" in said
    assert "70,000 used" in said
    # The folder is left out where it would make the table too wide.
    assert re.search(rf"30,000 .* right +({re.escape(str(tmp_path))}/)?b\.cu:1 ", said)
    assert not any(text in said for text in CHATTER)


@pytest.mark.parametrize("name", ["nvcc", "other"])
def test_arguments_streams_and_status_pass_through(tmp_path, name):
    program = fake_nvcc(
        tmp_path, 'printf "[%s]" "$@"; cat; printf "no newline" >&2; exit 42'
    ).rename(tmp_path / name)
    words = ["-c", "k.cu", "", "a b", '"quoted"', "$HOME", "back\\slash"]
    done = subprocess.run(
        [LAUNCHER, program, *words], input=b"in", capture_output=True, cwd=tmp_path, check=False
    )
    assert done.returncode == 42
    assert (
        done.stdout.decode().replace("[-Xptxas=-v]", "")
        == "".join(f"[{word}]" for word in words) + "in"
    )
    assert done.stderr == b"no newline"


def test_missing_program():
    for program in ("/absent/nvcc", "absent-program"):
        # A folder on the PATH that cannot be searched would make it 126, as it does for env(1).
        result = run(LAUNCHER, program, "-c", "k.cu", env={"PATH": "/usr/bin"})
        assert (result.code, program in result.err) == (127, True)


def test_death_by_signal(tmp_path):
    assert run(LAUNCHER, fake_nvcc(tmp_path, "kill -SEGV $$"), "-c", "k.cu").code == -signal.SIGSEGV


def test_a_daemon_that_the_compiler_starts_does_not_hold_us(tmp_path):
    nvcc = fake_nvcc(tmp_path, "sleep 600 >/dev/null & echo $! > daemon")
    subprocess.run([LAUNCHER, nvcc, "-c", "k.cu"], cwd=tmp_path, timeout=120, check=True)
    daemon = int((tmp_path / "daemon").read_text())
    assert Path(f"/proc/{daemon}/cmdline").read_bytes() != b""
    os.kill(daemon, signal.SIGKILL)


def test_option_file_that_includes_itself(tmp_path):
    write(tmp_path, {"loop.rsp": "@loop.rsp @loop.rsp"})
    nvcc = fake_nvcc(tmp_path, "exit 3")
    result = run("sh", "-c", f"ulimit -v 262144; exec {LAUNCHER} {nvcc} @loop.rsp", cwd=tmp_path)
    assert (result.code, "nest more than 32 deep" in result.err) == (3, True)


@pytest.mark.parametrize("by_path", [True, False])
def test_wrapper_script_with_no_interpreter_line(tmp_path, by_path):
    write(tmp_path, {"k.cu": SOURCE, "bin/nvcc": f'exec {NVCC} "$@"'})
    (tmp_path / "bin/nvcc").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    run(LAUNCHER, "bin/nvcc" if by_path else "nvcc", "-c", "k.cu", cwd=tmp_path, env=env).ok()
    assert sizes(record_of(tmp_path / "k.o")["modules"][0]["constant"]) == [("gain", 1234)]


def test_status_survives_a_parent_that_ignores_its_children(tmp_path):
    done = subprocess.run(
        [LAUNCHER, fake_nvcc(tmp_path, "exit 42"), "-c", "k.cu"],
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        check=False,
    )
    assert done.returncode == 42


@pytest.mark.parametrize("option", ["-L{}/nvcc", "-L {}/nvcc", "-iquote {}/nvcc"])
def test_folder_named_nvcc_does_not_make_another_compiler_ours(tmp_path, option):
    write(tmp_path, {"nvcc/keep": "", "host.cpp": "int x;"})
    words = option.format(tmp_path).split()
    assert run(LAUNCHER, "c++", *words, "-c", "host.cpp", cwd=tmp_path).ok().text == ""
    assert not (tmp_path / "host.o.budget.json").exists()
