// A form of JSON in which each distinct value is written once. The report on a large library
// repeats most of its names and kernels for each architecture, and packs to about a sixth.
#pragma once

#include <string>
#include <string_view>

namespace cuda_budget {

/// Returns a JSON list of the distinct values, of which the last is the whole document. A list or
/// an object is a list of places in it, which all lie earlier. Its first is -1 for a list, and for
/// an object the place of the list of its keys.
std::string packed_json(std::string_view json);

}  // namespace cuda_budget
