#include "os/wildcards.hpp"

#include "os/files.hpp"
#include "support/text.hpp"

namespace cuda_budget {

std::vector<Path> expand_wildcards(const Path& pattern) {
  const Path whole = resolve(pattern);
  const std::string glob = lower(whole.filename().string());
  if (glob.find_first_of("*?") == std::string::npos) return {whole};
  std::vector<Path> found = list_folder(whole.parent_path());
  std::erase_if(found, [&](const Path& path) {
    return !is_file(path) || !glob_matches(glob, lower(path.filename().string()));
  });
  return found.empty() ? std::vector{whole} : found;
}

}  // namespace cuda_budget
