"""A cause is named, and advice is given, only on evidence."""

import pytest

from harness import cli, compile_files, report_of, without_columns

CLUSTER = "__global__ void __cluster_dims__(16, 1, 1) gather(float* v) { *v += 1; }\n"
CLUSTER += "void run(float* v) { gather<<<16, 32>>>(v); }\n"
OPT_IN = "void allow() { cudaFuncSetAttribute(gather, cudaFuncAttributeNonPortableClusterSizeAllowed, 1); }\n"
SPARE = "__constant__ float spare[1024];\n__global__ void k(float* v) { *v = 0; }\n"


def checked(folder, files, *rule, flags=("-arch=sm_80",), **options):
    objects = compile_files(folder, files, *flags, "-c", recorded=True, **options)
    return cli("check", *objects, *rule, cwd=folder).out


def test_an_opt_in_is_asked_for_only_where_no_host_code_makes_one(tmp_path):
    for source, warned in ((CLUSTER, True), (CLUSTER + OPT_IN, False)):
        said = checked(tmp_path, {"k.cu": source}, "--regs", "64", flags=["-arch=sm_90"])
        assert ("NonPortableClusterSizeAllowed" in said) == warned


def test_a_table_that_nothing_uses_can_be_removed(tmp_path):
    assert "Remove it" in checked(tmp_path, {"k.cu": SPARE}, "--cmem", "1K")


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        (
            {"k.cu": SPARE + "void load(float* v) { cudaMemcpyToSymbol(spare, v, 4); }"},
            ["-arch=sm_80"],
        ),
        (
            {
                "k.cu": SPARE.replace(
                    "*v = 0;", "\n#if __CUDA_ARCH__ >= 900\n*v = spare[1];\n#endif\n"
                )
            },
            [
                "-gencode=arch=compute_80,code=[sm_80,compute_80]",
                "-gencode=arch=compute_90,code=[sm_90,compute_90]",
            ],
        ),
        (
            {
                "spare.cuh": "static __constant__ float spare[1024];",
                "k.cu": '#include "spare.cuh"\n__global__ void k(float* v) { *v = 0; }',
                "reads.cu": '#include "spare.cuh"\n__global__ void reads(float* v) { *v = spare[1]; }',
            },
            ["-arch=sm_80"],
        ),
    ],
    ids=["the host", "another architecture", "another file"],
)
def test_a_table_that_something_else_uses_is_not_to_be_removed(tmp_path, files, flags):
    said = checked(tmp_path, files, "--cmem", "1K", flags=flags)
    assert "spare" in said
    assert "Remove it" not in said


def test_a_pointer_is_not_to_be_passed_by_pointer(tmp_path):
    said = checked(
        tmp_path, {"k.cu": "__global__ void k(int* a, int* b, int* c) {}"}, "--params", "16"
    )
    assert "none of its 3 arguments is larger than a pointer" in said
    assert "Pass a pointer" not in said


def test_an_ignored_launch_bound_names_the_limit_that_it_exceeds(tmp_path):
    source = "__global__ void calm() {}\n__global__ void __launch_bounds__(1024, 2) k(int* v) { *v = 1; }"
    said = checked(tmp_path, {"k.cu": source}, "--perf-warnings", "0", flags=["-arch=sm_86"])
    assert "k.cu:2: note: ptxas says" in without_columns(said)
    assert "asks for 2,048 threads in 2 blocks, but an SM of sm_86 holds 1,536 threads" in said
    kernels = report_of("k.o", cwd=tmp_path)["modules"][0]["kernels"]
    assert [len(kernel["perf_warnings"]) for kernel in kernels] == [0, 1]
    cli("check", "k.o", "--perf-warnings", "1", cwd=tmp_path).ok()
    (tmp_path / "k.o.budget.json").unlink()
    assert "not measured" in cli("check", "k.o", "--perf-warnings", "1", cwd=tmp_path).failed().out


@pytest.mark.full
def test_a_warning_that_names_no_kernel_goes_to_the_right_one(tmp_path):
    source = """
        __global__ void __launch_bounds__(384, 1) roles() { asm volatile("setmaxnreg.dec.sync.aligned.u32 40;"); }
        __global__ void __maxnreg__(16) tiny(int* v) { *v = 1; }
        """
    flags = ["-gencode=arch=compute_90a,code=sm_90a", "-rdc=true"]
    said = checked(tmp_path, {"k.cu": source}, "--perf-warnings", "0", flags=flags)
    assert "k.cu:1: note: ptxas says: 'setmaxnreg' ignored" in without_columns(said)
    assert "in relocatable code" in said
    assert "tried: __maxnreg__(24) settles that" in said


def test_debug_code_is_recognised(tmp_path):
    source = "__global__ void k(int* v) { int few[4] = {v[1], v[2]}; *v = few[0] + few[1]; }"
    said = checked(tmp_path, {"k.cu": source}, "--stack", "0", flags=["-arch=sm_80", "-G"])
    assert "tried: compiling this file without -G meets the budget" in said
