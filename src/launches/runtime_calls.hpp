// What a host function is seen to tell the CUDA runtime.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "launches/known_calls.hpp"
#include "launches/machine.hpp"

namespace cuda_budget {

/// One call of the runtime, with what is certain of it on every path.
struct Sighting {
  /// The places in `values`. An extent has x, y and z.
  enum Field : std::uint8_t {
    grid = 0,
    block = 3,
    shared = 6,
    cluster = 7,  ///< It is 0 if the launch names none.
    cooperative = 10,
    other_attributes = 11,  ///< It is 0 unless one of the launch's attributes may opt in.
    opt_in = 12,            ///< The amount that was allowed just before.
    attribute = 13,
    amount = 14,
    field_count = 15,
  };

  CallRole role = CallRole::unknown;
  std::array<Value, field_count> values{};
  /// One `<<<>>>` can lead to several kernels. It leads to none if its kernel is not known.
  std::set<Address> kernels = {};
  bool has_unknown_kernel = false;
  std::uint8_t kernel_taints = 0;
  std::uint8_t branched_on = 0;
};

class Sightings {
 public:
  /// Does to the machine what a function of this role does, and notes what it was told.
  void add_call(CallRole role, const CallPath& path, Machine& machine);
  /// Gives each `<<<>>>` that is waiting its kernel.
  void add_kernel(const Value& kernel, Machine& machine);

  std::map<CallPath, Sighting> all;
  std::map<Address, Address> registered;  ///< From a stub to the text of its kernel's name.

 private:
  void note(const CallPath& path, const Sighting& sighting);
  static void set_kernel(Sighting& sighting, const Value& kernel, const Machine& machine);
};

}  // namespace cuda_budget
