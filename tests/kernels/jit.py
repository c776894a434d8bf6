"""Fills the folder `cache` with five variants of one kernel, and has NVRTC write two files. It needs no GPU."""

import ctypes
import os
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def matmul(a, b, c, depth, m: tl.constexpr, n: tl.constexpr, k: tl.constexpr):
    rows, columns, steps = tl.arange(0, m), tl.arange(0, n), tl.arange(0, k)
    total = tl.zeros((m, n), dtype=tl.float32)
    for start in range(0, depth, k):
        left = tl.load(a + rows[:, None] * 4096 + start + steps[None, :])
        right = tl.load(b + (start + steps[:, None]) * 4096 + columns[None, :])
        total += tl.dot(left, right)
    tl.store(c + rows[:, None] * 4096 + columns[None, :], total)


os.environ["TRITON_CACHE_DIR"] = str(Path("cache").resolve())
types = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "depth": "i32"} | dict.fromkeys(
    "mnk", "constexpr"
)
aligned = {(index,): [["tt.divisibility", 16]] for index in range(4)}
# The fourth needs more shared memory than an H100 has, and the fifth more registers.
for m, n, k, warps, stages in (
    (64, 64, 32, 4, 2),
    (128, 128, 32, 4, 3),
    (128, 128, 64, 8, 3),
    (128, 128, 128, 8, 5),
    (256, 256, 32, 4, 2),
):
    triton.compile(
        ASTSource(matmul, types, {"m": m, "n": n, "k": k}, aligned),
        target=GPUTarget("cuda", 90, 32),
        options={"num_warps": warps, "num_stages": stages},
    )

nvrtc = ctypes.CDLL(str(next(Path(sys.prefix).glob("lib/libnvrtc.so.*"))))
program, size = ctypes.c_void_p(), ctypes.c_size_t()
source = b"__constant__ int table[100]; __global__ void k(int* p) { *p = table[*p]; }"
nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"k.cu", 0, None, None)
assert nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"-arch=sm_80")) == 0
for kind in ("CUBIN", "PTX"):
    getattr(nvrtc, f"nvrtcGet{kind}Size")(program, ctypes.byref(size))
    code = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{kind}")(program, code)
    Path(f"nvrtc.{kind.lower()}").write_bytes(code.raw)
