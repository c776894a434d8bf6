#include <cstdio>
extern "C" __global__ void indexes(int* v) {
  int few[8], many[120];
  for (int i = 0; i < 8; ++i) few[i] = v[i];
  for (int i = 0; i < 120; ++i) many[i] = v[i + 8];
  *v = few[v[200]] + many[v[201]];
}
struct Box { int sides[4]; };
extern "C" __global__ void prints(long* v) { if (*v < 0) printf("%ld %ld\n", v[1], v[2]); }
extern "C" __global__ void waves(double* v) { *v = sin(v[1]); }
__device__ __noinline__ void grow(Box* box, int i) { box->sides[i] += 1; }
extern "C" __global__ void lends(int* v) {
  Box box;
  box = {{v[0], v[1], v[2], v[3]}};
  grow(&box, v[4]);
  *v = box.sides[0] + box.sides[3];
}
// These follow the advice that the kernels above get.
extern "C" __global__ void unrolls(int* v) {
  int few[8];
  for (int i = 0; i < 8; ++i) few[i] = v[i];
  for (int i = 0; i < 8; ++i) v[i] = few[7 - i];
}
extern "C" __global__ void turns(double* v) { *v = sinpi(v[1]) + cospi(v[2]); }
