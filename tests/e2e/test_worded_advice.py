"""Advice that has no figure to promise is applied by hand here, and must then meet the budget."""

import pytest

from harness import cli, compile_files

LAUNCH = "template <class F> __global__ void each(F f) { f(); }\nstruct Big { float v[200]; };\n"
NAMES = [f"a{n}" for n in range(12)]
CHANGES = {
    "dynamic shared memory": (
        ("--smem", "1K"),
        "__global__ void k(int* p) { __shared__ int s[4000]; s[*p] = 1; __syncthreads(); *p = s[p[1]]; }",
        "__global__ void k(int* p) { extern __shared__ int s[]; s[*p] = 1; __syncthreads(); *p = s[p[1]]; }",
    ),
    "capture a pointer": (
        ("--params", "64"),
        LAUNCH + "void run(Big b, float* p) { each<<<1, 1>>>([=] __device__ { *p = b.v[1]; }); }",
        LAUNCH + "void run(Big* b, float* p) { each<<<1, 1>>>([=] __device__ { *p = b->v[1]; }); }",
    ),
    "One pointer to a struct": (
        ("--params", "64"),
        f"__global__ void k(long* {', long* '.join(NAMES)}) {{ *a0 = *a11; }}",
        f"struct All {{ long *{', *'.join(NAMES)}; }};\n__global__ void k(All* all) {{ *all->a0 = *all->a11; }}",
    ),
    "Turn the recursion into a loop": (
        ("--stack", "1K"),
        "__device__ int f(int* p, int n) { return n < 2 ? *p : f(p, n - 1) * f(p + 1, n - 2); }\n"
        "__global__ void k(int* p) { *p = f(p, *p); }",
        "__device__ int f(int* p, int n) { int r = 1; while (n-- > 0) r *= p[n]; return r; }\n"
        "__global__ void k(int* p) { *p = f(p, *p); }",
    ),
}


@pytest.mark.parametrize("advice", CHANGES)
def test_following_the_advice_meets_the_budget(tmp_path, advice):
    rule, before, after = CHANGES[advice]

    def check(source):
        flags = ("-arch=sm_80", "--extended-lambda", "-c")
        compile_files(tmp_path, {"k.cu": source}, *flags, recorded=True)
        return cli("check", "k.o", *rule, cwd=tmp_path)

    assert advice in check(before).failed().out
    check(after).ok()
