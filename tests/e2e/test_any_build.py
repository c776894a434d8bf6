"""Builds without CMake, folders, packages and single files, held to a file of rules."""

import io
import json
import os
import shutil
import tarfile
import zipfile
import zlib

import pytest

from harness import (
    LAUNCHER,
    NVCC,
    ROOT,
    TOOLS,
    blocks,
    cli,
    compile_files,
    report_of,
    resource_usage,
    run,
    table,
    write,
)

HEAVY = """\
__global__ void heavy(float* p) {
  float v[48], s = 0;
#pragma unroll
  for (int i = 0; i < 48; ++i) v[i] = ((volatile float*)p)[i * 32 + threadIdx.x];
#pragma unroll
  for (int i = 47; i >= 0; --i) s = s * v[i] + v[i * 7 % 48] + ((volatile float*)p)[i];
  *p = s;
}
"""
RULES = {"cuda-budget.toml": '[[rule]]\ncmem = "60K"\n\n[[rule]]\nkernels = ["heavy"]\nregs = 40\n'}
WITH_NVCC = {"PATH": f"{NVCC.parent}:{os.environ['PATH']}"}
PYTHON_BUILDS = TOOLS / "python-builds/bin"


def execute(folder, *command, options=(), env=None):
    return cli("exec", *options, "--", *command, cwd=folder, env=WITH_NVCC | (env or {}))


def kernels_in(report):
    return sorted(kernel["name"] for module in report["modules"] for kernel in module["kernels"])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """An object with its record, and the archive and the library that take it."""
    folder = tmp_path_factory.mktemp("built")
    write(folder, {"k.cu": HEAVY})
    (folder / "out/temp").mkdir(parents=True)
    compile_it = (NVCC, "-arch=sm_80", "-Xcompiler=-fPIC", "-c", "k.cu", "-o", "out/temp/k.o")
    run(LAUNCHER, *compile_it, cwd=folder).ok()
    run("c++", "-shared", "out/temp/k.o", "-o", "out/ops.so", cwd=folder).ok()
    run("ar", "qc", "out/libk.a", "out/temp/k.o", cwd=folder).ok()
    shutil.copy(folder / "out/ops.so", folder / "out/installed.so")
    return folder


def test_a_makefile_is_judged_again_when_it_has_nothing_to_do(tmp_path):
    makefile = "app: k.cu\n\tnvcc -arch=sm_80 k.cu -o app\n"
    write(tmp_path, RULES | {"k.cu": HEAVY + "int main() {}\n", "Makefile": makefile})
    first = execute(tmp_path, "make")
    used = resource_usage(tmp_path / "app")[-1]["functions"]["_Z5heavyPf"]["REG"]
    for said in (first, execute(tmp_path, "make")):
        assert said.code == 1
        assert [
            t
            for t in ("cuda-budget.toml:4", f"{used} used", "k.cu:4", "tried")
            if t not in said.out
        ] == []
    cli("fix", ".", "--apply", "--allow", "assumes,trade", cwd=tmp_path, env=WITH_NVCC).ok()
    execute(tmp_path, "make").ok()


def test_a_build_that_deletes_its_folder_keeps_its_lines_and_its_page(tmp_path):
    write(tmp_path, RULES | {"k.cu": HEAVY})
    script = "mkdir -p b/c && cd b/c && nvcc -arch=sm_80 -c ../../k.cu && cd ../.. && rm -r b"
    assert "k.cu:4" in execute(tmp_path, "sh", "-c", script).failed().out
    kept = tmp_path / "cuda-budget"
    assert json.loads((kept / "report.json").read_text())["verdict"] == "fail"
    assert "heavy" in (kept / "index.html").read_text()
    assert not (tmp_path / "b").exists()
    assert "no run of nvcc was seen" in execute(tmp_path, "true").failed().out


def test_a_failed_command_gives_its_status_and_its_explanation(tmp_path):
    write(tmp_path, {"a.cu": table("left", 40000), "b.cu": table("right", 30000)})
    script = "nvcc -arch=sm_80 -dc a.cu b.cu && nvcc -arch=sm_80 -dlink a.o b.o || exit 7"
    said = execute(tmp_path, "sh", "-c", script)
    assert (said.code, said.text.count("70,000 used")) == (7, 1), said.text
    assert "70,000 used" in (tmp_path / "cuda-budget/report.json").read_text()
    assert execute(tmp_path, "no-such-program").code == 127


def test_a_device_link_counts_as_one_module_and_can_have_a_baseline(tmp_path):
    rules = {"cuda-budget.toml": '[[rule]]\nbaseline = "base.json"\n'}
    write(tmp_path, rules | {"a.cu": table("left", 400), "b.cu": table("right", 304)})
    build = ("sh", "-c", "$NVCC -arch=sm_80 -dc a.cu b.cu && $NVCC -arch=sm_80 -dlink a.o b.o")
    env = {"NVCC": str(NVCC), "PATH": "/usr/bin:/bin"}
    execute(tmp_path, *build, options=["--accept"], env=env).ok()
    write(tmp_path, {"b.cu": table("right", 320)})
    report = execute(tmp_path, *build, options=["--format", "json"], env=env).json()
    assert [(m["kind"], m["constant"]["used"]) for m in report["modules"]] == [("rdc", 720)]
    assert [violation["baseline"] for violation in report["violations"]] == [704]


def test_the_launcher_under_the_name_nvcc(tmp_path):
    write(tmp_path, {"k.cu": table("k", 16)})
    (tmp_path / "nvcc").symlink_to(LAUNCHER)
    path = f"{tmp_path}:{WITH_NVCC['PATH']}"
    run("env", "-u", "CUDACXX", f"PATH={path}", "nvcc", "-c", "k.cu", cwd=tmp_path).ok()
    assert (tmp_path / "k.o.budget.json").exists()


def test_a_folder_counts_each_kernel_once(built):
    assert kernels_in(report_of("out", cwd=built)) == ["heavy"]
    assert "k.cu:4" in cli("check", "out", "--regs", "40", cwd=built).failed().out
    sizes = [
        cli("size", path, "--format", "json", cwd=built).json()["size"]["stored"]
        for path in ("out", "out/ops.so")
    ]
    assert sizes[0] == sizes[1]


def test_a_compilation_database_gives_a_source_its_flags_and_an_object_its_lines(tmp_path):
    write(tmp_path, {"k.cu": HEAVY + "__constant__ char table[BYTES];\n"})
    command = [str(NVCC), "-DBYTES=96", "-arch=sm_80", "-c", "../k.cu", "-o", "k.o"]
    entry = {"directory": str(tmp_path / "build"), "file": "../k.cu", "arguments": command}
    write(tmp_path, {"build/compile_commands.json": json.dumps([entry])})
    (module,) = report_of("k.cu", "--archs", "90", cwd=tmp_path)["modules"]
    assert (module["arch"], module["constant"]["used"]) == ("sm_90", 96)
    check = ("check", "build/compile_commands.json", "--regs", "40")
    assert "build it first" in cli(*check, cwd=tmp_path).failed().out
    run(*command, cwd=tmp_path / "build").ok()
    assert "k.cu:4" in cli(*check, cwd=tmp_path).failed().out

    command.insert(1, f"-Xcompiler=-wrapper,touch,{tmp_path}/ran")
    write(tmp_path, {"build/compile_commands.json": json.dumps([entry])})
    assert "--trust" in cli("report", "k.cu", cwd=tmp_path).failed().err
    cli(*check, cwd=tmp_path).failed()
    assert not (tmp_path / "ran").exists()


def test_a_source_that_does_not_compile_and_bare_ptx(tmp_path):
    write(tmp_path, {"bad.cu": "__global__ void k() { missing(); }\n", "k.cu": HEAVY})
    said = cli("report", "bad.cu", cwd=tmp_path)
    assert (said.code, '"missing" is undefined' in said.out) == (1, True)
    run(NVCC, "-arch=sm_80", "-ptx", "k.cu", cwd=tmp_path).ok()
    run(NVCC, "-arch=sm_90", "-cubin", "k.ptx", cwd=tmp_path).ok()
    (kernel,) = report_of("k.ptx", "--archs", "90", cwd=tmp_path)["modules"][0]["kernels"]
    assert (
        f"REG:{kernel['registers']} "
        in run(NVCC.resolve().parent / "cuobjdump", "-res-usage", tmp_path / "k.cubin").out
    )


def tarball(members, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("kind", ["whl", "tar.xz", "conda", "deb"])
def test_a_package(built, tmp_path, kind):
    members = {"ops/__init__.py": b"", "ops/_C.so": (built / "out/ops.so").read_bytes()}
    package = tmp_path / f"ops-1.0.{kind}"
    if kind == "deb":
        (tmp_path / "data.tar.xz").write_bytes(tarball(members, "w:xz"))
        run("ar", "qc", package, "data.tar.xz", cwd=tmp_path).ok()
    elif kind == "conda":
        (tmp_path / "pkg.tar").write_bytes(tarball(members, "w"))
        run("cmake", "-E", "tar", "xf", "pkg.tar", cwd=tmp_path).ok()
        run("cmake", "-E", "tar", "cf", "pkg.tar.zst", "--zstd", "ops", cwd=tmp_path).ok()
        package.write_bytes(
            zipped({"pkg.tar.zst": (tmp_path / "pkg.tar.zst").read_bytes()}, zipfile.ZIP_STORED)
        )
    else:
        package.write_bytes(zipped(members) if kind == "whl" else tarball(members, "w:xz"))
    report = cli("check", package, "--regs", "40", "--format", "json").json()
    assert [violation["module"] for violation in report["violations"]] == [
        f"{package.name}:ops/_C.so:k.cu:sm_80"
    ]


def test_what_device_code_costs_in_a_wheel(built, tmp_path):
    wheel = tmp_path / "ops.whl"
    wheel.write_bytes(zipped({"_C.so": (built / "out/ops.so").read_bytes()}))
    run("objcopy", "-Obinary", "-j.nv_fatbin", built / "out/ops.so", tmp_path / "code").ok()
    size = cli("size", wheel, "--format", "json").json()["size"]
    assert size["package_bytes"] == wheel.stat().st_size
    assert size["packed_bytes"] == pytest.approx(
        len(zlib.compress((tmp_path / "code").read_bytes())), rel=0.02
    )


def test_a_package_stays_in_its_folder_and_within_its_limits(built, tmp_path):
    library = (built / "out/ops.so").read_bytes()
    (tmp_path / "scratch").mkdir()
    (tmp_path / "up.tar.gz").write_bytes(
        tarball({"../../../out.so": library, f"{tmp_path}/abs.so": library})
    )
    cli("report", "up.tar.gz", cwd=tmp_path, env={"TMPDIR": str(tmp_path / "scratch")}).ok()
    assert list(tmp_path.rglob("*.so")) == []
    nested = library
    for name in ("k.so", "a.tgz", "b.tgz", "c.tgz"):
        nested = tarball({name: nested})
    for content, problem in (
        (nested, "nest more than 3 deep"),
        (tarball({"k.so": library})[:2000], "cannot be unpacked"),
    ):
        (tmp_path / "bad.tgz").write_bytes(content)
        said = cli("report", "bad.tgz", cwd=tmp_path)
        assert (said.code, problem in said.err) == (2, True), said.text


def test_suggested_rules_pass_and_the_manuals_are_read(built, tmp_path):
    cli("suggest", "out", "--toml", "-o", tmp_path / "rules.toml", cwd=built).ok()
    assert (
        "registers" in cli("check", "out", "--rules", tmp_path / "rules.toml", cwd=built).ok().out
    )
    write(tmp_path, {"cuda-budget.toml": blocks("docs/other-builds.md", "toml")[0]})
    cli("check", built / "out", cwd=tmp_path).ok()


def test_the_inner_builds_of_a_superbuild(project):
    lists = f"""
        include(ExternalProject)
        ExternalProject_Add(inner SOURCE_DIR ${{CMAKE_SOURCE_DIR}}/inner INSTALL_COMMAND ""
                            CMAKE_ARGS -DCMAKE_CUDA_COMPILER={NVCC} -DCMAKE_CUDA_ARCHITECTURES=80)
        """
    inner = "cmake_minimum_required(VERSION 3.20)\nproject(inner CUDA)\nadd_library(k k.cu)\n"
    files = {"inner/CMakeLists.txt": inner, "inner/k.cu": table("k", 16)}
    project.define(lists, files, find=False).build().ok()
    assert kernels_in(report_of(project.binary)) == ["read_k"]


def test_cupys_cache(tmp_path):
    compile_files(tmp_path, {"k.cu": table("k", 16)}, "-arch=sm_80", "-cubin")
    (tmp_path / "cache").mkdir()
    (tmp_path / f"cache/{'1f' * 20}.cubin").write_bytes(
        b"a5" * 20 + (tmp_path / "k.o").read_bytes()
    )
    assert kernels_in(report_of("cache", cwd=tmp_path)) == ["read_k"]


@pytest.mark.full
def test_meson(tmp_path, needs):
    meson = needs(PYTHON_BUILDS / "meson")
    lists = "project('m', 'cuda')\nexecutable('app', 'k.cu', cuda_args: ['-arch=sm_80'])\n"
    write(tmp_path, RULES | {"meson.build": lists, "k.cu": HEAVY + "int main() {}\n"})
    said = execute(
        tmp_path,
        "sh",
        "-c",
        f"{meson} setup --buildtype release b && ninja -C b",
        env={"CUDACXX": ""},
    )
    assert (said.code, "k.cu:4" in said.out) == (1, True), said.text
    assert kernels_in(report_of("b", cwd=tmp_path)) == ["heavy"]


@pytest.mark.full
def test_a_triton_cache_and_nvrtc(tmp_path, needs):
    python = needs(TOOLS / "triton/bin/python")
    env = {"PATH": f"{WITH_NVCC['PATH']}:{python.parent}", "CONDA_PREFIX": str(python.parents[1])}
    shutil.copy(ROOT / "tests/kernels/jit.py", tmp_path)
    run(python, "jit.py", cwd=tmp_path, env=env).ok()
    check = ("check", "cache", "--spills", "0", "--launch-errors", "0", "--format", "json")
    report = cli(*check, cwd=tmp_path, env=env).json()
    assert len(set(kernels_in(report))) == 5
    found = {violation["resource"]: violation for violation in report["violations"]}
    assert "stages=5" in found["LAUNCH_ERRORS"]["kernel"]
    assert "256x256" in found["SPILLS"]["kernel"]
    assert found["SPILLS"]["where"][0]["at"][0].startswith("jit.py:")

    shutil.rmtree(tmp_path / "cache")
    write(tmp_path, {"jit.py": "# An edit moves every line.\n" + (tmp_path / "jit.py").read_text()})
    run(python, "jit.py", cwd=tmp_path, env=env).ok()
    assert kernels_in(report_of("cache", cwd=tmp_path)) == kernels_in(report)
    for name in ("nvrtc.cubin", "nvrtc.ptx"):
        assert report_of(name, cwd=tmp_path)["modules"][0]["constant"]["used"] == 400
