template <int N> __device__ __forceinline__ float mix(const float* in, int n) {
  float sums[N], total = 0;
  _Pragma("unroll") for (int i = 0; i < N; ++i) sums[i] = in[i];
  _Pragma("unroll 1") for (int step = 0; step < n; ++step)
    _Pragma("unroll") for (int i = 0; i < N; ++i) sums[i] = sums[i] * sums[(i + 1) % N] + 1.0f;
  _Pragma("unroll") for (int i = 0; i < N; ++i) total += sums[i];
  return total;
}
__global__ void carry(const volatile float* in, float* out, int n) {
  float held[48];
  _Pragma("unroll") for (int i = 0; i < 48; ++i) held[i] = in[threadIdx.x * 256 + i];
  float b = mix<24>((const float*)in + threadIdx.x, n);
  _Pragma("unroll") for (int i = 0; i < 48; ++i) b = b * b + held[i];
  out[threadIdx.x] = b;
}
void run() { carry<<<1, 32>>>(nullptr, nullptr, 0); }
