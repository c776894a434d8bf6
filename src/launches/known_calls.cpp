#include "launches/known_calls.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "names/names.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

/// A name that ends in `*` stands for all that start with it.
const std::vector<std::pair<CallRole, std::string_view>>& names_by_role() {
  static const std::vector<std::pair<CallRole, std::string_view>> names = {
      {CallRole::push_launch, "__cudaPushCallConfiguration"},
      {CallRole::pop_launch, "__cudaPopCallConfiguration"},
      {CallRole::get_kernel, "__cudaGetKernel"},
      {CallRole::launch, "cudaLaunchKernel"},
      {CallRole::launch_by_handle, "__cudaLaunchKernel"},
      {CallRole::launch_cooperative, "cudaLaunchCooperativeKernel"},
      {CallRole::launch_with_config, "cudaLaunchKernelExC"},
      {CallRole::set_attribute, "cudaFuncSetAttribute"},
      {CallRole::set_attribute_by_driver,
       "cuFuncSetAttribute cuKernelSetAttribute cudaKernelSetAttributeForDevice"},
      {CallRole::ask_for_gpu,
       "cudaGetDeviceProperties* cudaDeviceGetAttribute cuDeviceGetAttribute "
       "cuDeviceComputeCapability"},
      {CallRole::ask_for_kernel, "cudaFuncGetAttributes cudaOccupancy*"},
      {CallRole::register_kernel, "__cudaRegisterFunction"},
      {CallRole::copy, "memcpy memmove cudaMemcpy cudaMemcpyAsync"},
      {CallRole::set_bytes, "memset"},
      {CallRole::write_handle,
       "cudaMalloc cudaMallocAsync cudaMallocHost cudaMallocManaged cudaHostAlloc cudaEventCreate* "
       "cudaEventElapsedTime* cudaStreamCreate* cudaGetDevice cudaGetDeviceCount "
       "cudaGetSymbolAddress"},
      {CallRole::write_nothing,
       "cudaFree* cudaDeviceSynchronize cudaDeviceReset cudaGetLastError "
       "cudaPeekAtLastError cudaGetError* cudaEventRecord* cudaEventSynchronize cudaEventDestroy "
       "cudaStreamSynchronize cudaStreamDestroy cudaStreamWaitEvent cudaSetDevice cudaMemset* "
       "cudaMemcpyToSymbol* cudaFuncSetCacheConfig printf fprintf __printf_chk __fprintf_chk puts "
       "fputs putchar fputc fwrite fflush strlen strcmp getenv atoi malloc calloc free rand srand "
       "clock "
       "sqrt sqrtf ceil ceilf floor floorf _Znwm _Znam _ZdlPv* _ZdaPv* __cxa_guard_* _ZNSolsE* "
       "_ZNSo9_M_insert* _ZNSo3putEc _ZNSo5flushEv _ZSt16__ostream_insert* "
       "_ZStlsISt11char_traits*"},
      {CallRole::never_return,
       "exit _exit abort __assert_fail __stack_chk_fail __cxa_throw* __cxa_rethrow _Unwind_Resume "
       "_ZSt9terminatev __clang_call_terminate"},
  };
  return names;
}

}  // namespace

CallRole role_of_call(std::string_view symbol) {
  struct Index {
    std::unordered_map<std::string_view, CallRole> whole;
    std::vector<std::pair<std::string_view, CallRole>> starts;
  };
  static const Index index = [] {
    Index all;
    for (const auto& [role, names] : names_by_role()) {
      for (const std::string_view name : split(names, ' ')) {
        if (name.ends_with('*')) all.starts.emplace_back(name.substr(0, name.size() - 1), role);
        all.whole[name] = role;
      }
    }
    return all;
  }();
  // These are the forms for a default stream of each thread.
  if (symbol.ends_with("_ptsz") || symbol.ends_with("_ptds")) symbol.remove_suffix(5);
  if (const auto found = index.whole.find(symbol); found != index.whole.end()) return found->second;
  for (const auto& [start, role] : index.starts) {
    if (symbol.starts_with(start)) return role;
  }
  return symbol.starts_with("_ZSt") && contains(symbol.substr(0, 16), "__throw_")
             ? CallRole::never_return
             : CallRole::unknown;
}

std::optional<std::size_t> most_arguments_of(std::string_view symbol) {
  if (symbol.starts_with("strto") || symbol.starts_with("__isoc23_strto")) return 4;
  // A compiler may give other arguments to its own copy of a function, which has a dot in its name.
  if (!symbol.starts_with("_Z") || contains(symbol, ".")) return std::nullopt;
  const std::string signature = readable(symbol).signature;
  const Words types = parameter_types(signature);
  const auto takes_one_word = [](const std::string& type) {
    return type.ends_with('*') || type.ends_with('&') ||
           is_among(type,
                    std::to_array<std::string_view>({"bool", "char", "int", "unsigned int", "long",
                                                     "unsigned long", "float", "double"}));
  };
  if (signature.empty() || !std::ranges::all_of(types, takes_one_word)) return std::nullopt;
  const bool may_be_member =
      symbol.starts_with("_ZN") || symbol.starts_with("_ZZ") || symbol.starts_with("_ZT");
  return types.size() + (may_be_member ? 2 : 1);
}

}  // namespace cuda_budget
