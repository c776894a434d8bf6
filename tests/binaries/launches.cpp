// Launches in the form that nvcc gives them. Each kernel's name says what a reader must find.
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
};
struct Attribute {
  int id, padding;
  unsigned value[16];
};
struct Config {
  dim3 grid, block;
  unsigned long shared;
  void* stream;
  Attribute* attributes;
  unsigned count;
};
using Kernel = void (*)();

extern "C" {
unsigned __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = nullptr);
int cudaLaunchKernel(Kernel, dim3, dim3, void**, unsigned long, void*);
int cudaLaunchKernelExC(const Config*, Kernel, void**);
int cudaFuncSetAttribute(Kernel, int, int);
int cudaDeviceGetAttribute(int*, int, int);
int cudaMalloc(void**, unsigned long);
void elsewhere(void* = nullptr);
void kernel_32x4(), kernel_any_x2(), kernel_96(), kernel_64_or_128(), kernel_640_in_4(),
    kernel_256(), kernel_512(), kernel_escaped(), kernel_in_struct(), kernel_in_array(),
    kernel_in_loop(), kernel_either(), kernel_guarded(), kernel_chosen(), kernel_by_case(),
    kernel_kept_later();
}
#define LAUNCH(kernel, ...) (__cudaPushCallConfiguration(__VA_ARGS__) ? (void)0 : kernel())

void constants(int n) {
  LAUNCH(kernel_32x4, n, dim3(32, 4), 100);
  LAUNCH(kernel_any_x2, 1, dim3(n, 2));
  cudaLaunchKernel(kernel_96, n, 96, nullptr, 200, nullptr);
}

void after_calls(int n) {
  void* data;
  int block = 256;
  cudaMalloc(&data, 4);
  elsewhere();
  LAUNCH(kernel_256, (n + block - 1) / block, block);
}

void with_config(int n) {
  Attribute cluster[1];
  cluster[0].id = 4;
  cluster[0].value[0] = 4;
  cluster[0].value[1] = cluster[0].value[2] = 1;
  Config config = {};
  config.grid = n;
  config.block = 640;
  config.attributes = cluster;
  config.count = 1;
  cudaLaunchKernelExC(&config, kernel_640_in_4, nullptr);
}

__attribute__((noinline)) static void wrapper(Kernel kernel, int threads, int bytes) {
  if (threads > 1024) return;
  cudaFuncSetAttribute(kernel, 8, bytes);
  LAUNCH(kernel, 1, threads, bytes);
}
void through_wrapper() {
  wrapper(kernel_64_or_128, 64, 70000);
  wrapper(kernel_64_or_128, 128, 80000);
  wrapper(kernel_guarded, 2048, 0);
}

void by_case(int n) {
  switch (n) {
    case 0:
      elsewhere();
      elsewhere();
      break;
    case 1:
      LAUNCH(kernel_by_case, 1, 32);
      break;
    case 2:
      cudaMalloc(nullptr, 1);
      break;
    case 3:
      elsewhere();
      break;
    case 4:
      cudaMalloc(nullptr, 2);
      elsewhere();
      break;
    case 5:
      LAUNCH(kernel_512, 3, 512, 8);
      elsewhere();
      break;
    case 6:
      elsewhere();
      cudaMalloc(nullptr, 3);
      break;
  }
}

// The blocks of these are not certain.
void escaped(int n) {
  int block = 2048;
  elsewhere(&block);
  LAUNCH(kernel_escaped, n, block);
}
void kept_for_later(int n) {
  int block;
  elsewhere(&block);
  block = 2048;
  elsewhere();
  LAUNCH(kernel_kept_later, n, block);
}
void in_struct(int n) {
  struct {
    int before[5], block;
  } all = {{}, 2048};
  elsewhere(&all);
  LAUNCH(kernel_in_struct, n, all.block);
}
void in_array(int n) {
  int blocks[4] = {1, 2, 2048, 3};
  blocks[n] = 32;
  LAUNCH(kernel_in_array, n, blocks[2]);
}
void in_loop(int n) {
  int block = 2048;
  for (int i = 0; i < n; ++i) block /= 2;
  LAUNCH(kernel_in_loop, n, block);
}
void either(int n) { LAUNCH(kernel_either, 1, n > 3 ? 64 : 2048); }

void chosen() {
  int major;
  cudaDeviceGetAttribute(&major, 75, 0);
  if (major >= 9) LAUNCH(kernel_chosen, 1, 128, 200000);
}
