"""What a build says of the change that broke it, and of every edit."""

import json
import os

import pytest

from harness import cli, messages, reader, toolkit, write
from histories import KERNEL, commit, config, plain_registers, sources

LISTS = "file(GLOB all CONFIGURE_DEPENDS *.cu)\nadd_executable(app main.cpp ${{all}})\ncuda_budget(app {})"
SINE = "__global__ void k(float* p) { p[threadIdx.x] = sinf(p[0]) / p[threadIdx.x]; }\n"


def started(project, rule, files, *options, rdc=False):
    project.define(LISTS.format(rule), files, archs="80-real", rdc=rdc)
    commit(project.source)
    project.configure(*options).ok()
    project.build(*(["--target", "app_budget_accept"] if "BASELINE" in rule else [])).ok()
    return commit(project.source)


def test_the_daily_loop(project, tmp_path):
    started(project, "REGS 90", sources())
    narrow = plain_registers(project.source)

    write(tmp_path, {"bin/git": f"#!/bin/sh\ntouch {tmp_path}/git-ran\n"})
    (tmp_path / "bin/git").chmod(0o755)
    project.env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    write(project.source, {"config.h": config(6)})
    wide = plain_registers(project.source)
    assert f"app: grown: shade ({narrow} to {wide} registers)\n" in project.build().ok().text
    assert f"{narrow} to {wide} registers" in cli("diff", project.binary).ok().out
    project.edit("k.cu", "] + 1;", "] + 2;")
    assert "shade" not in messages(project.build().ok())
    assert (
        cli("diff", project.binary, "--format", "json").json()["other_code"][0]["name"] == "shade"
    )
    assert not (tmp_path / "git-ran").exists()
    project.env = {}

    commit(project.source)
    write(project.source, {"config.h": config(9, "second"), "helpers.h": "// Other.\n"})
    widest = plain_registers(project.source)
    said = messages(project.build().failed())
    lead = f"your edit at config.h:5 took it from {wide} to {widest} registers"
    assert f"^~~~~\n  {lead}\n" in said
    row = project.report()["violations"][0]["where"][0]
    assert (row["variable"], row["before"] < row["amount"]) == ("s", True)
    assert lead in (project.binary / "cuda-budget/index.html").read_text()
    source, failure = cli("why", "shade", project.binary, "--lines").ok().out.split(": error: ")
    assert "by source line" in source
    assert lead in failure
    tried = [line for line in said.splitlines() if ": note: tried" in line]
    assert tried and all(line in failure for line in tried)
    assert "`+ #define CHANNELS 9`" in cli("check", project.binary, "--format", "markdown").out
    result = cli("check", project.binary, "--format", "sarif").json()["runs"][0]["results"][0]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("config.h", 5)

    write(project.source, {"config.h": config(8)})
    better = plain_registers(project.source)
    assert (
        f"since the previous build: {widest} to {better} registers" in project.build().failed().text
    )


def test_why_tells_the_failure_of_a_kernel_that_fails_like_another(project):
    source = """
        template <class T> __global__ void k(T* p) { __shared__ T s[1000]; s[threadIdx.x] = *p; __syncthreads(); *p = s[1]; }
        template __global__ void k(int*);
        template __global__ void k(float*);
        """
    kernels = ("k<int>", "k<float>")
    project.define(LISTS.format("SMEM 1K"), {"k.cu": source}, archs="80-real", rdc=False)
    project.configure().ok()
    assert "likewise 1 other kernel" in project.build().failed().text
    for name, other in (kernels, kernels[::-1]):
        _, failure = cli("why", name, project.binary, "--lines").ok().out.split(": error: ")
        headline = failure.splitlines()[0]
        assert name in headline and other not in headline
        assert "4,000" in failure


def test_a_new_file_that_overflows_the_link(project):
    files = {name + ".cu": reader(name, "gain", "gain.cuh") for name in ("red", "green")}
    files["gain.cuh"] = "static __constant__ char gain[24000];\n"
    started(project, "CMEM 60K", files, rdc=True)
    culprit = commit(project.source, {"blue.cu": reader("blue", "gain", "gain.cuh")})
    commit(project.source, {"red.cu": "// Red.\n" + files["red.cu"]})
    project.build().failed()
    states = project.times("*")
    found = cli("blame", project.binary, "--format", "json").ok().json()["violations"][0]["causes"]
    assert [(c["commit"], c["at"], c["before"], c["after"]) for c in found] == [
        (culprit, "blue.cu:1", 48000, 72000)
    ]
    assert project.times("*") == states


def test_a_baseline_alone_shows_which_flag_was_dropped(new_project):
    ours = new_project()
    flags = "-DCMAKE_CUDA_FLAGS=-DKEY=secret -I/usr/include -lineinfo --use_fast_math"
    started(ours, "BASELINE base.json GUARD REGS", {"k.cu": SINE}, flags)
    kept = json.loads((ours.source / "base.json").read_text())["flags"]
    assert kept == {"*": ["-DKEY=...", "-lineinfo", "--use_fast_math", "-O3", "-DNDEBUG"]}
    fresh = new_project(folder="fresh")
    fresh.source = ours.source
    fast, exact = (plain_registers(ours.source, *f) for f in (["--use_fast_math"], []))
    said = fresh.build().failed().text
    assert f"dropping --use_fast_math took it from {fast} to {exact} registers" in said
    assert "-lineinfo" not in messages(fresh.build())


@pytest.mark.full
def test_a_macro_of_the_command_is_compared_with_the_last_pass(project):
    files = sources() | {"config.h": config("WIDTH")}
    started(project, "REGS 64", files, "-DCMAKE_CUDA_FLAGS=-DWIDTH=3")
    project.configure("-DCMAKE_CUDA_FLAGS=-DOTHER -DWIDTH=6").ok()
    assert "changing -DWIDTH=3 to -DWIDTH=6 took it" in project.build().failed().text


@pytest.mark.full
def test_the_toolkit_is_named_once_sources_and_flags_are_cleared(new_project):
    old = new_project(cuda="12.0")
    started(old, "BASELINE base.json GUARD REGS", {"k.cu": SINE})
    text = (old.source / "base.json").read_text()
    figure = next(e["registers"] for e in json.loads(text)["entries"] if "kernel" in e)
    commit(old.source, {"base.json": text.replace(f'"registers": {figure}', '"registers": 8')})
    new = new_project(folder="new")
    new.source, new.nvcc = old.source, toolkit("13.0")
    assert "going from CUDA 12.0 to 13.0 took it from 8" in new.build().failed().text


@pytest.mark.full
@pytest.mark.parametrize("lto", ["OFF", "ON"])
def test_a_callee_in_another_file(project, lto):
    callee = KERNEL.replace("__global__", "__device__ __noinline__")
    caller = """__device__ void shade(float*, int);
        __global__ void k(float* p, int n) { shade(p, n); }
        void run() { k<<<1, 1>>>(nullptr, 0); }"""
    files = sources() | {"shade.cu": callee, "k.cu": caller}
    started(project, "REGS 96", files, f"-DCMAKE_INTERPROCEDURAL_OPTIMIZATION={lto}", rdc=True)
    culprit = commit(project.source, {"config.h": config(8, "second")})
    project.build().failed()
    found = cli("blame", project.binary, "--format", "json").ok().json()["violations"][0]["causes"]
    assert [(cause["commit"], cause["at"]) for cause in found] == [(culprit, "config.h:5")]
