// One of the two files of each program in launches.txt. NAME is `first` or `second`.
#include <cstdio>

#define TEXT_OF(name) #name
#define TEXT(name) TEXT_OF(name)
#define JOINED(a, b) a##b
#define LAUNCHER(name) JOINED(launch_, name)

__global__ void NAME(int* result) { *result = 1; }

// Prints the kernel's name if it does not run.
void LAUNCHER(NAME)() {
  int* on_device = nullptr;
  int result = 0;
  cudaMalloc(&on_device, sizeof result);
  cudaMemset(on_device, 0, sizeof result);
  NAME<<<1, 1>>>(on_device);
  const cudaError_t error = cudaGetLastError();
  cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
  if (result != 1) std::printf("%s %s\n", TEXT(NAME), cudaGetErrorName(error));
}

#ifdef WITH_MAIN
void launch_second();
int main() {
  launch_first();
  launch_second();
}
#endif
