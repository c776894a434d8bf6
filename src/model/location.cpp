#include "model/location.hpp"

#include "os/system.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

std::optional<std::string> below(const Path& root, const std::string& path) {
  if (root.empty()) return std::nullopt;
  const std::string prefix = (root / "").string();
  const bool matches =
      on_windows ? lower(path).starts_with(lower(prefix)) : path.starts_with(prefix);
  if (!matches) return std::nullopt;
  return path.substr(prefix.size());
}

}  // namespace

Location Roots::stored(const Location& location) const {
  const auto in_source = below(source, location.file);
  const auto in_build = below(build, location.file);
  if (in_build && (!in_source || in_build->size() < in_source->size())) {
    return {*in_build, location.line, true};
  }
  return in_source ? Location{*in_source, location.line} : location;
}

}  // namespace cuda_budget
