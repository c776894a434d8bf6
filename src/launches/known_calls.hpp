// What the functions of the CUDA runtime, and a few of the C and C++ libraries, do for their
// caller.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cuda_budget {

enum class CallRole : std::uint8_t {
  unknown,
  push_launch,  ///< `<<<>>>` calls this, and then the kernel's stub.
  pop_launch,   ///< The stub calls this, and then one of the next two with its own address.
  get_kernel,
  launch,
  launch_by_handle,
  launch_cooperative,
  launch_with_config,
  set_attribute,
  set_attribute_by_driver,
  ask_for_gpu,
  ask_for_kernel,
  register_kernel,  ///< It ties a stub to its kernel's name.
  copy,             ///< It writes as many bytes as its third argument says, to its first.
  set_bytes,
  write_handle,  ///< It writes at most 8 bytes, through its first argument.
  write_nothing,
  never_return,
};

CallRole role_of_call(std::string_view symbol);

/// Returns how many words of arguments a function can take, if its name tells. One of them is kept
/// for the address of a result, since a name does not show whether there is one.
std::optional<std::size_t> most_arguments_of(std::string_view symbol);

inline bool is_launch_call(CallRole role) {
  return role == CallRole::push_launch || role == CallRole::launch ||
         role == CallRole::launch_cooperative || role == CallRole::launch_with_config;
}

}  // namespace cuda_budget
