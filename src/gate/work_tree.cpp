#include "gate/work_tree.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "project/build_files.hpp"
#include "project/build_folder.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

std::vector<Size> line_widths(const Path& file) {
  std::vector<Size> widths;
  try {
    const std::string text = is_file(file) ? read_file(file) : "";
    for (const std::string_view line : split(text, '\n')) {
      widths.push_back(static_cast<Size>(
          std::ranges::count_if(line, [](char c) { return c != '\r' && !continues_letter(c); })));
    }
  } catch (const Error& error) {
    trace("a region has no width: {}", error.what());
  }
  return widths;
}

}  // namespace

Repository repository_of(const Roots& roots, const std::optional<Path>& root) {
  const Path project = resolve(roots.source.empty() ? "." : roots.source);
  const Path top = real_path(root ? resolve(*root) : work_tree_of(project).value_or(project));
  const auto file_at = [roots, project](const Location& stored) {
    return resolve(roots.absolute(stored), project);
  };
  Repository repository;
  repository.locate = [file_at, top](const Location& stored) {
    const Path file = file_at(stored);
    // A source that is known only by its name, or a report from another machine, has no file here.
    if (!stored.is_absolute() && !is_file(file)) return stored;
    const Path real = real_path(file.parent_path()) / file.filename();
    return Roots{top, {}}.stored(Location{real.string(), stored.line});
  };
  repository.line_width = [file_at, known = std::make_shared<std::map<Path, std::vector<Size>>>()](
                              const Location& stored) {
    const auto [widths, is_new] = known->try_emplace(file_at(stored));
    if (is_new) widths->second = line_widths(widths->first);
    const Size index = stored.line.value_or(1) - 1;
    return index < widths->second.size() ? widths->second[index] : 0;
  };
  return repository;
}

Roots roots_around(const Path& path) {
  Path build = resolve(path);
  for (; !is_build_folder(build); build = build.parent_path()) {
    if (!build.has_relative_path()) return {};
  }
  return {cache_value(read_file(build / "CMakeCache.txt"), "CMAKE_HOME_DIRECTORY"), build};
}

}  // namespace cuda_budget
