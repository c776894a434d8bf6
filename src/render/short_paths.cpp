#include "render/short_paths.hpp"

#include <algorithm>
#include <map>

namespace cuda_budget {
namespace {

constexpr auto no_slash = std::string_view::npos;

std::string short_path(std::string_view path, std::size_t folders) {
  std::size_t start = path.rfind('/');
  if (folders == 0) return std::string(path.substr(start + 1));
  for (std::size_t i = 0; i < folders && start != 0 && start != no_slash; ++i)
    start = path.rfind('/', start - 1);
  constexpr std::string_view dots = "...";
  return start != no_slash && start > dots.size() ? std::string(dots).append(path.substr(start))
                                                  : std::string(path);
}

}  // namespace

std::optional<Table> with_short_paths(Table table, std::size_t folders) {
  constexpr std::string_view separators = " :(),";
  std::map<std::string, std::string> originals;
  for (Words& row : table.rows) {
    for (std::string& cell : row) {
      for (auto slash = cell.find('/'); slash != no_slash;) {
        const std::size_t start = cell.find_last_of(separators, slash) + 1;
        const std::string path = cell.substr(start, cell.find_first_of(separators, slash) - start);
        // `a/b` may be a division, unless it ends like a file.
        const std::string shown = Path(path).extension().empty() ? path : short_path(path, folders);
        if (originals.try_emplace(shown, path).first->second != path) return std::nullopt;
        cell.replace(start, path.size(), shown);
        slash = cell.find('/', start + shown.size());
      }
    }
  }
  const auto is_whole = [](const auto& entry) { return entry.first == entry.second; };
  if (std::ranges::all_of(originals, is_whole)) return std::nullopt;
  return table;
}

}  // namespace cuda_budget
