// Usage: compare_with_driver REPORT CUBIN
//
// Loads the cubin on the GPU that is present, and holds each kernel of the report against the
// driver. It opens the driver at run time, so that it builds on machines that have none.
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>

#include "figures/occupancy.hpp"
#include "stored/json.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

template <class Signature, class... Arguments>
CUresult try_driver(const char* name, Arguments... arguments) {
  static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
  void* function = library == nullptr ? nullptr : ::dlsym(library, name);
  if (function == nullptr) fail("there is no CUDA driver with {} on this machine", name);
  return reinterpret_cast<Signature*>(function)(arguments...);
}

void require(CUresult result, const char* name) {
  if (result != CUDA_SUCCESS) fail("{} failed with error {}", name, static_cast<int>(result));
}

#define DRIVER(name, ...) require(try_driver<decltype(name)>(#name, __VA_ARGS__), #name)

Size attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  DRIVER(cuFuncGetAttribute, &value, which, function);
  return static_cast<Size>(value);
}

class Comparison {
 public:
  void check(const Kernel& kernel, const std::string& what, std::optional<Size> ours,
             Size drivers) {
    ++figures_;
    if (ours == drivers) return;
    ++disagreements_;
    fmt::print("{}: {}: ours {}, the driver's {}\n", kernel.name, what, to_text({ours}), drivers);
  }

  void check_kernel(const Kernel& kernel, CUfunction function, const ArchLimits& limits) {
    check(kernel, "registers", kernel.registers, attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS));
    check(kernel, "shared", kernel.shared,
          attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
    check(kernel, "stack", kernel.stack, attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
    const Size largest = attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    check(kernel, "largest block", kernel.max_threads_per_block, largest);
    const Size most_dynamic = limits.shared_per_block - kernel.shared.value_or(0);
    DRIVER(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           static_cast<int>(most_dynamic));
    for (const Size dynamic : {Size{0}, Size{5000}, std::min<Size>(70000, most_dynamic),
                               most_dynamic, most_dynamic + 1}) {
      // Past __launch_bounds__ the driver still counts blocks, though none can launch.
      for (Size threads = 32; threads <= kernel.launch_bound.value_or(1024); threads += 32) {
        int blocks = 0;
        DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function,
               static_cast<int>(threads), dynamic);
        check(kernel, fmt::format("blocks of {} with {} dynamic bytes", threads, dynamic),
              resident_blocks(limits, demand_of(kernel, dynamic).value_or(Demand{}), threads),
              static_cast<Size>(blocks));
      }
    }
  }

  [[nodiscard]] Size figures() const { return figures_; }
  [[nodiscard]] Size disagreements() const { return disagreements_; }

 private:
  Size figures_ = 0;
  Size disagreements_ = 0;
};

int compare_with_driver(const char* report_file, const char* cubin_file) {
  CUdevice device = 0;
  CUcontext context = nullptr;
  CUmodule loaded = nullptr;
  std::array<char, 256> gpu{};
  DRIVER(cuInit, 0U);
  DRIVER(cuDeviceGet, &device, 0);
  DRIVER(cuDeviceGetName, gpu.data(), static_cast<int>(gpu.size()), device);
  DRIVER(cuDevicePrimaryCtxRetain, &context, device);
  DRIVER(cuCtxSetCurrent, context);
  DRIVER(cuModuleLoad, &loaded, cubin_file);

  const Report report = parse_report(read_file(report_file), report_file);
  const Module& module = report.modules.at(0);
  const ArchLimits* limits = limits_of(module.arch);
  if (limits == nullptr) fail("the limits of {} are not known", module.arch.name());
  Comparison comparison;
  for (const Kernel& kernel : module.kernels) {
    CUfunction function = nullptr;
    DRIVER(cuModuleGetFunction, &function, loaded, kernel.mangled.c_str());
    comparison.check_kernel(kernel, function, *limits);
  }
  fmt::print("{}, {} on {}: {}, {}, {}\n", to_text(module.id), name_of(module.kind), gpu.data(),
             counted(module.kernels.size(), "kernel"), counted(comparison.figures(), "figure"),
             counted(comparison.disagreements(), "disagreement"));
  return comparison.disagreements() == 0 && !module.kernels.empty() ? 0 : 1;
}

}  // namespace
}  // namespace cuda_budget

int main(int argc, char** argv) {
  try {
    if (argc == 3) return cuda_budget::compare_with_driver(argv[1], argv[2]);
    std::fputs("Usage: compare_with_driver REPORT CUBIN\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 2;
}
