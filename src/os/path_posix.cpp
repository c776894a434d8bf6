#include "os/path.hpp"

namespace cuda_budget {

Path::Path(std::string_view text) : native_(text) {}

std::string Path::string() const { return native_.native(); }

}  // namespace cuda_budget
