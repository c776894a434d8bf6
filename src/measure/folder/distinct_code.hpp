// A folder holds the same device code several times: in an object, an archive, a library and its
// installed copy. Each fatbin is told by its bytes, and counts in the file that is nearest to
// running.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "binary/device_object.hpp"
#include "model/violation.hpp"

namespace cuda_budget {

struct DistinctCode {
  struct Linked {
    Path file;
    std::vector<Path> objects;  ///< These brought some of its code, and may have records.
  };
  std::vector<Linked> linked;
  std::vector<DeviceObject> unlinked;  ///< Objects, members of archives, and bare device code.
  std::vector<Path> objects;           ///< Every object that has device code.
  std::vector<Path> host_code;         ///< These hold the launches of all the above, each once.
  std::vector<Gap> gaps;
};

/// Says from a file's name and its first bytes whether it is worth opening.
bool may_hold_device_code(const Path& file, std::string_view start);

DistinctCode distinct_code_in(const std::vector<Path>& files);

}  // namespace cuda_budget
