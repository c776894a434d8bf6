// Follows constants through a host function, along all its paths at once.
//
// Where paths meet, only what holds on all of them is kept, and the code after that is run again
// until nothing more is lost. A branch on known values goes one way only. Small callees are run in
// their caller's state, which is how a `dim3` gets its numbers in unoptimised code.
#pragma once

#include <functional>
#include <set>

#include "launches/decoder.hpp"
#include "launches/runtime_calls.hpp"

namespace cuda_budget {

/// What is known of the functions that a call can reach.
struct Callees {
  std::function<bool(const HostFunction&)> is_kernel;
  std::set<Address> wrappers = {};  ///< These are run however large they are.
  std::set<Address> asking = {};    ///< These ask about the GPU, or call one that does.
};

/// Returns nothing if the function has an instruction that cannot be decoded, or takes too long.
std::optional<Sightings> interpret(const HostFunction& function, const HostImage& image,
                                   Decoder& decoder, const Callees& callees);

}  // namespace cuda_budget
