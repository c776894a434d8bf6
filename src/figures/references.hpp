// Which code refers to which variable.
#pragma once

#include <vector>

#include "figures/program.hpp"

namespace cuda_budget {

/// For each datum in `space`, the sorted names of the surviving functions that refer to it.
std::vector<Words> readers_by_datum(const Program& program, Space space);

/// For each datum, whether nvlink keeps it when it knows what host code uses.
std::vector<bool> kept_by_host_information(const Program& program);

}  // namespace cuda_budget
