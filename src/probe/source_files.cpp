#include "probe/source_files.hpp"

#include <algorithm>
#include <memory>

#include "compiler/options.hpp"
#include "compiler/toolkit.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

bool is_project_root(const Path& folder) {
  return std::ranges::any_of(list_folder(folder), [](const Path& entry) {
    const std::string name = lower(entry.filename().string());
    return name == ".git" || name.starts_with("license") || name.starts_with("licence") ||
           name.starts_with("copying");
  });
}

bool lies_in_a_project(Path folder) {
  while (folder.has_relative_path() && !is_project_root(folder)) folder = folder.parent_path();
  return folder.has_relative_path();
}

/// A project's examples use it as a library, though they lie in its tree.
bool is_example_of(const Path& home, const Path& tree) {
  const std::string relative = home.lexically_relative(tree).string();
  const std::string first = lower(split(relative, '/').front());
  return first == "example" || first == "examples" || first == "samples";
}

class OwnerFinder {
 public:
  OwnerFinder(Roots roots, const Compile* compile) : roots_(std::move(roots)) {
    if (compile == nullptr) return;
    compiled_folder_ = compile->source.parent_path();
    const Words& flags = compile->invocation.flags;
    for (std::size_t i = 0; i < flags.size(); ++i) {
      const OptionMatch match = match_option(flags[i], compile->invocation.driver);
      if (match.option == nullptr || match.option->short_name != "-isystem") continue;
      const std::string value = match.value.value_or(i + 1 < flags.size() ? flags[i + 1] : "");
      system_folders_.push_back(resolve(value, compile->invocation.command.folder));
    }
  }

  Owner owner_of(const std::string& file) {
    const auto [known, is_new] = owners_.try_emplace(file);
    if (is_new) known->second = owner_of_folder(Path(file).parent_path());
    return known->second;
  }

 private:
  [[nodiscard]] Owner owner_of_folder(const Path& start) const {
    // With no command, the source tree stands in for the folder of the compiled file.
    const Path& home = compiled_folder_.empty() ? roots_.source : compiled_folder_;
    Owner owner = Owner::user;
    Path folder = start;
    for (; folder.has_relative_path() && !home.is_within(folder); folder = folder.parent_path()) {
      if (holds_cuda_headers(folder)) return Owner::toolkit;
      if (folder.filename() == "_deps" || is_project_root(folder)) owner = Owner::library;
    }
    const bool is_system = std::ranges::any_of(system_folders_, [&](const Path& system) {
      return start.is_within(system) && !home.is_within(system);
    });
    // `folder` is now the nearest one that the file shares with the compiled file.
    const bool at_home = start.is_within(home) || start.is_within(roots_.source) ||
                         start.is_within(roots_.build) || lies_in_a_project(folder);
    return is_system || !at_home || is_example_of(home, folder) ? Owner::library : owner;
  }

  Roots roots_;
  Path compiled_folder_;
  std::vector<Path> system_folders_;
  std::map<std::string, Owner> owners_;
};

}  // namespace

OwnerOf owners_for(const Roots& roots, const Compile* compile) {
  return [finder = std::make_shared<OwnerFinder>(roots, compile)](const std::string& file) {
    return finder->owner_of(file);
  };
}

std::optional<std::string> SourceFiles::text_of(const Location& at) {
  constexpr std::size_t longest = 160;
  const auto [lines, is_new] = lines_.try_emplace(at.file);
  if (is_new && is_file(at.file)) {
    try {
      const std::string text = read_file(at.file);
      for (const std::string_view line : split(text, '\n')) lines->second.emplace_back(trim(line));
    } catch (const Error& error) {
      trace("a line goes without its text: {}", error.what());
    }
  }
  if (!at.line || *at.line - 1 >= lines->second.size()) return std::nullopt;
  const std::string& line = lines->second[*at.line - 1];
  if (line.size() <= longest) return line;
  std::size_t end = longest;
  while (end > 0 && (static_cast<unsigned char>(line[end]) & 0xC0U) == 0x80)
    --end;  // This keeps UTF-8 letters whole.
  return line.substr(0, end) + "...";
}

void SourceFiles::finish(WhereRow& row) {
  if (!row.at.empty()) row.text = text_of(row.at.front());
  for (Location& at : row.at) at = stored(at);
  if (row.held_at) row.held_at = stored(*row.held_at);
  if (row.because_at) row.because_at = stored(*row.because_at);
}

}  // namespace cuda_budget
