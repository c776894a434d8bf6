#include "inputs/folder_scan.hpp"

#include <algorithm>

#include "gate/made_files.hpp"
#include "project/build_folder.hpp"

namespace cuda_budget {

std::vector<Path> files_below(const Path& folder) {
  std::vector<Path> files;
  walk_folder(folder, [&](const Path& path, bool is_a_folder) {
    if (path.filename().string().starts_with('.') ||
        only_tests_the_compiler(path.lexically_relative(folder)))
      return false;
    if (!is_a_folder) files.push_back(path);
    return true;
  });
  std::ranges::sort(files);
  return files;
}

std::vector<Path> inner_builds_of(const Path& build) {
  std::vector<Path> builds;
  walk_folder(build, [&](const Path& path, bool is_a_folder) {
    const std::string name = path.filename().string();
    // FetchContent downloads through a build of its own, and a test may make builds in any state.
    if (!is_a_folder || name.starts_with('.') || name == "CMakeFiles" || name == "Testing" ||
        name.ends_with("-subbuild"))
      return false;
    if (is_build_folder(path) && is_file(path / "CMakeFiles/TargetDirectories.txt"))
      builds.push_back(path);
    return true;
  });
  std::ranges::sort(builds);
  return builds;
}

}  // namespace cuda_budget
