#include "prism/prism.cuh"
#include "render.hpp"

namespace prism {

__global__ void trace(float3* radiance, int side) {
  constexpr int samples = 32;
  const int pixel = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (pixel >= side * side) return;
  const float x = 2.6F * static_cast<float>(pixel % side) / static_cast<float>(side) - 1.3F;
  const float y = 2.6F * static_cast<float>(pixel / side) / static_cast<float>(side) - 1.3F;
  const float inside = 1 - x * x - y * y;
  float3 sum{};
  for (int sample = 0; sample < samples; ++sample) {
    const float wavelength = (static_cast<float>(sample) + 0.5F) / samples;
    const float light = inside > 0 ? glass_transmission(wavelength, sqrtf(inside)) : 0.1F;
    const float3 seen = sensor_response(through_haze(light, wavelength, 4 - y), wavelength);
    sum = make_float3(sum.x + seen.x / samples, sum.y + seen.y / samples, sum.z + seen.z / samples);
  }
  radiance[pixel] = sum;
}

#ifdef PRISM_BLUR
/// Averages each value with those of the next pixels, over a range of exposures.
__global__ void blur(const float* sharp, float* soft, int count) {
  constexpr int taps = 64;
  const int at = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (at >= count) return;
  const int exposures = count / taps + 1;
  float sum = 0;
  for (int limit = 1; limit <= exposures; ++limit) {
#pragma unroll
    for (int i = 0; i < taps; ++i) sum += fminf(sharp[min(at + 3 * i, count - 1)], limit);
  }
  soft[at] = sum / static_cast<float>(taps * exposures);
}
#endif

__global__ void develop(const float* radiance, unsigned char* pixels, int count) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) {
    pixels[i] = static_cast<unsigned char>(255 * __powf(__saturatef(radiance[i]), 0.45F));
  }
}

std::string render(int side, std::vector<unsigned char>& pixels) {
  constexpr int block = 256;
  const int count = 3 * side * side;
  pixels.resize(count);
  load_glass();
  load_haze();
  load_sensor();
  float3* radiance = nullptr;
  unsigned char* developed = nullptr;
  cudaMalloc(&radiance, count * sizeof(float));
  cudaMalloc(&developed, count);
  trace<<<(side * side + block - 1) / block, block>>>(radiance, side);
#ifdef PRISM_BLUR
  float* soft = nullptr;
  cudaMalloc(&soft, count * sizeof(float));
  blur<<<(count + block - 1) / block, block>>>(reinterpret_cast<float*>(radiance), soft, count);
  cudaMemcpy(radiance, soft, count * sizeof(float), cudaMemcpyDeviceToDevice);
  cudaFree(soft);
#endif
  develop<<<(count + block - 1) / block, block>>>(reinterpret_cast<float*>(radiance), developed,
                                                  count);
  cudaMemcpy(pixels.data(), developed, count, cudaMemcpyDeviceToHost);
  cudaFree(radiance);
  cudaFree(developed);
  const cudaError_t status = cudaGetLastError();
  return status == cudaSuccess ? "" : cudaGetErrorString(status);
}

}  // namespace prism
