// Reads the launches and opt-ins of one host file. What is not certain is unknown.
//
// Each function that calls the runtime is read by itself. Where a size or a kernel comes from its
// arguments, its callers are read too, with it inside them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/launch.hpp"

namespace cuda_budget {

/// Kernels go by the symbols of their host stubs, or by their own if `is_kernel` does not know
/// those. An empty name stands for any kernel.
struct HostLaunches {
  std::vector<std::pair<std::string, Launch>> launches;  ///< Their places have no file yet.
  Size unread = 0;  ///< The launches that are not among those, since their kernel is not known.
  std::map<std::string, OptIns> opt_ins;
  std::set<std::string> asked_about;  ///< The kernels whose needs the code asks for.
  bool asks_for_gpu = false;
};

/// Adds to `all` what `more` allows.
void merge(OptIns& all, const OptIns& more);

/// Returns nothing unless the bytes are an ELF file for x86-64 or AArch64 that has its symbols. It
/// throws if the file is damaged.
std::optional<HostLaunches> read_launches(std::string_view bytes,
                                          const std::function<bool(std::string_view)>& is_kernel);

}  // namespace cuda_budget
