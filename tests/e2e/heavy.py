"""Kernels that need many registers."""


def heavy_body(count: object = 48) -> str:
    """Its third line fills `count` registers, all of which are live at once."""
    return f"""  float v[{count}], s = 0;
#pragma unroll
  for (int i = 0; i < {count}; ++i) v[i] = ((volatile float*)p)[i * 32 + threadIdx.x];
#pragma unroll
  for (int i = {count} - 1; i >= 0; --i) s = s * v[i] + v[i * 7 % {count}] + ((volatile float*)p)[i];
  *p = s;
"""


def heavy_kernel(count: object = 48, head: str = "__global__ void k") -> str:
    """Its fourth line fills the registers."""
    return f"{head}(float* p) {{\n{heavy_body(count)}}}\n"
