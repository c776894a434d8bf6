"""Launches that cannot work, against a real driver's stored answers and by applying the advice."""

import sys

import pytest

from clangs import CLANG_19
from harness import ROOT, by_name, cli, compile_files, messages, module, report_of, run, toolkit

sys.path.append(str(ROOT / "tests/gpu"))
from generated_launches import LAUNCHES, PROGRAMS, Program, claims_in, flags_for, score

ANSWERS = (ROOT / "tests/gpu/launch-answers.csv").read_text().splitlines()[1:]
CHECK = ("--launch-errors", "0")
TILE = "__global__ void tile(float* v) { extern __shared__ float s[]; s[threadIdx.x] = *v; *v = s[1]; }\n"
OPT_IN = "cudaFuncSetAttribute(tile, cudaFuncAttributeMaxDynamicSharedMemorySize, {})"


def sorted_by_driver(folder, seed, file="k.o"):
    prefix = f"{seed},"
    answers = "\n".join(row.removeprefix(prefix) for row in ANSWERS if row.startswith(prefix))
    report = cli("check", file, *CHECK, "--format", "json", cwd=folder).json()
    launches = score(Program(seed).text(), answers, claims_in(report))
    assert sum(map(len, launches.values())) == LAUNCHES
    return launches


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=[pytest.mark.full] * (n not in (0, 2))) for n in range(PROGRAMS)]
)
def test_the_answers_of_an_h200(tmp_path, needs, seed):
    flags = [*flags_for(seed, "90"), "-g", "-c"]
    compile_files(tmp_path, {"k.cu": Program(seed).text()}, *flags, nvcc=needs(toolkit("13.0")))
    launches = sorted_by_driver(tmp_path, seed)
    assert launches["false alarm"] + launches["missed"] + launches["other error"] == []
    assert launches["found"]


def test_a_launch_at_the_start_of_an_unoptimised_file_gets_its_line(tmp_path, needs):
    source = TILE + "void run(float* v) {\n  tile<<<1, 2048>>>(v);\n}\n"
    compile_files(
        tmp_path, {"k.cu": source}, "-arch=sm_80", "-g", "-c", nvcc=needs(toolkit("12.0"))
    )
    said = cli("check", "k.o", *CHECK, cwd=tmp_path).failed().out
    assert "k.cu:3:3: error" in said
    assert "cudaErrorInvalidConfiguration" in said


def test_with_no_rule_it_warns_and_the_advice_mends_it(project):
    source = TILE + "void run(float* v) {\n  tile<<<1, 128, 65536>>>(v);\n}\n"
    project.define("add_executable(app main.cpp k.cu)\ncuda_budget(app)", {"k.cu": source})
    said = messages(project.build().ok())
    assert "k.cu:3:3: warning" in said
    assert OPT_IN.format(65536).replace("tile", "kernel") in said
    project.edit("CMakeLists.txt", "(app)", "(app LAUNCH_ERRORS 0)")
    assert "k.cu:3:3: error" in messages(project.build().failed())
    project.edit("k.cu", "  tile<<<", f"  {OPT_IN.format(65536)};\n  tile<<<")
    project.build().ok()
    (launch,) = by_name(module(project.report())["kernels"])["tile"]["launches"]
    # An SM of sm_80 has 164 KiB for blocks that take 65 KiB each, and room for 2,048 threads.
    assert (launch["resident_blocks"], launch["occupancy"]) == (2, 12.5)


def test_a_kernel_whose_stub_has_another_name(tmp_path):
    source = """
        static __device__ float twice(float x) { return 2 * x; }
        template <float (*op)(float)> __global__ void apply(float* v) { *v = op(*v); }
        template <class F> __global__ void each(F f) { f(); }
        void run(float* v) {
          apply<twice><<<1, 64>>>(v);
          each<<<1, 96>>>([=] __device__() { *v = 1; });
        }
        """
    compile_files(tmp_path, {"k.cu": source}, "-arch=sm_80", "--extended-lambda", "-O2", "-c")
    kernels = module(report_of("k.o", cwd=tmp_path))["kernels"]
    assert {k["name"][:4]: k["launches"][0]["block"][0] for k in kernels} == {
        "appl": 64,
        "each": 96,
    }


def test_an_opt_in_of_another_file_counts_in_the_program(tmp_path):
    files = {
        "k.cu": TILE + "void prepare();\nint main() { prepare(); tile<<<1, 128, 65536>>>(0); }\n",
        "setup.cu": f"__global__ void tile(float*);\nvoid prepare() {{ {OPT_IN.format(65536)}; }}\n",
    }
    objects = compile_files(tmp_path, files, "-arch=sm_80", "-O2", "-dc")
    run(toolkit("13.0"), "-arch=sm_80", *objects, "-o", "app", cwd=tmp_path).ok()
    cli("check", "app", *CHECK, cwd=tmp_path).ok()
    assert report_of("app", cwd=tmp_path)["launches"] == {"found": 1, "read": 1}


@pytest.mark.parametrize(
    ("archs", "guard", "words"),
    [
        ((86, 90), "", "it works on another architecture of this build"),
        (
            (86,),
            "int n; cudaDeviceGetAttribute(&n, cudaDevAttrComputeCapabilityMajor, 0); if (n >= 9)",
            "the code looks at the GPU",
        ),
    ],
)
def test_a_launch_that_may_never_fail_is_no_error(tmp_path, archs, guard, words):
    body = f"{guard} {{ {OPT_IN.format(120000)}; tile<<<1, 128, 120000>>>(v); }}"
    flags = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
    compile_files(
        tmp_path, {"k.cu": TILE + f"void run(float* v) {{ {body} }}\n"}, *flags, "-O2", "-c"
    )
    assert words in " ".join(cli("check", "k.o", *CHECK, cwd=tmp_path).ok().text.split())


@pytest.mark.parametrize("level", [pytest.param("-O0", marks=pytest.mark.full), "-O2"])
def test_clangs_launches(tmp_path, level):
    source = (
        TILE + "void run(float* v) {\n  tile<<<1, 64>>>(v);\n  tile<<<1, dim3(64, 32)>>>(v);\n}\n"
    )
    CLANG_19.compile(tmp_path, {"k.cu": source}, "--cuda-gpu-arch=sm_80", level, "-g")
    said = cli("check", "k.o", *CHECK, cwd=tmp_path).failed().out
    assert "k.cu:4:3: error" in said
    assert "k.cu:3" not in said


ROLES = """
    __global__ void __launch_bounds__(384, 1) pipeline(float* out, const float* in) {
      if (threadIdx.x / 128 == 0) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 LOW;");
        out[threadIdx.x] = 1;
      } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 HIGH;");
        out[threadIdx.x] = 2.f * in[threadIdx.x];
      }
    }
    """


# 384 threads start with 168 registers each, so three warpgroups share 504.
@pytest.mark.parametrize(("low", "high", "fits"), [(56, 240, False), (24, 240, True)])
def test_the_roles_must_fit_the_registers_of_the_block(tmp_path, low, high, fits):
    source = ROLES.replace("LOW", str(low)).replace("HIGH", str(high))
    compile_files(tmp_path, {"k.cu": source}, "-gencode=arch=compute_90a,code=sm_90a", "-c")
    for rule in (CHECK, ("--threads", "384")):
        checked = cli("check", "k.o", *rule, cwd=tmp_path)
        assert (checked.code == 0) == fits, checked.text
        assert ("add up to 536" in checked.text) != fits


@pytest.mark.parametrize("recorded", [False, True])
def test_with_no_rule_only_the_users_own_roles_are_counted(tmp_path, recorded):
    source = ROLES.replace("LOW", "56").replace("HIGH", "240")
    flags = "-gencode=arch=compute_90a,code=sm_90a", "-c"
    compile_files(tmp_path, {"k.cu": source}, *flags, recorded=recorded)
    said = cli("report", "k.o", "--verbose", cwd=tmp_path).ok().text
    assert ("nvdisasm" in said, "add up to 536" in said) == (recorded, recorded), said


def test_tensor_memory_allows_one_block_for_each_sm(tmp_path):
    source = """
        __global__ void staged(unsigned* out) {
          __shared__ unsigned at;
          asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 256;"
                       :: "r"((unsigned)__cvta_generic_to_shared(&at)));
          *out = at;
          asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 256;" :: "r"(at));
        }
        void run(unsigned* out) { staged<<<1, 128>>>(out); }
        """
    compile_files(
        tmp_path,
        {"k.cu": source},
        "-gencode=arch=compute_100a,code=sm_100a",
        "-c",
        nvcc=toolkit("13.0"),
    )
    (kernel,) = module(report_of("k.o", cwd=tmp_path), "sm_100a")["kernels"]
    assert kernel["tensor_memory"] == 256
    assert kernel["launches"][0]["resident_blocks"] == 1
