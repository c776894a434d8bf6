#include "probe/source_files.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "compiler/options.hpp"
#include "compiler/toolkit.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// Returns the folders that hold the project's own files. Without a build folder, nothing names its
/// top, so the Git work trees stand in.
std::vector<Path> project_folders(const Roots& roots, const Compile* compile) {
  std::vector<Path> folders{roots.source};
  if (compile != nullptr) folders.push_back(compile->source.parent_path());
  if (!roots.build.empty()) {
    folders.push_back(roots.build);
    return folders;
  }
  if (compile != nullptr) folders.push_back(compile->invocation.command.folder);
  for (Path& folder : folders) folder = work_tree_of(folder).value_or(folder);
  return folders;
}

bool lies_in_any(const Path& path, const std::vector<Path>& folders) {
  return std::ranges::any_of(
      folders, [&](const Path& folder) { return !folder.empty() && path.is_within(folder); });
}

class OwnerFinder {
 public:
  OwnerFinder(const Roots& roots, const Compile* compile)
      : source_root_(roots.source),
        own_folders_(project_folders(roots, compile)),
        library_folders_(roots.vendored) {
    if (compile == nullptr) return;
    const Words& flags = compile->invocation.flags;
    for (std::size_t i = 0; i < flags.size(); ++i) {
      const OptionMatch match = match_option(flags[i], compile->invocation.driver);
      if (match.option == nullptr || match.option->short_name != "-isystem") continue;
      const std::string value = match.value.value_or(i + 1 < flags.size() ? flags[i + 1] : "");
      const Path system = resolve(value, compile->invocation.command.folder);
      if (!compile->source.is_within(system)) library_folders_.push_back(system);
    }
  }

  Owner owner_of(const std::string& file) {
    const auto [known, is_new] = owners_.try_emplace(file);
    if (is_new) known->second = owner_of_folder(Path(file).parent_path());
    return known->second;
  }

 private:
  [[nodiscard]] Owner owner_of_folder(const Path& start) const {
    bool is_fetched = false;
    // The project may itself lie in any folder, so the search ends where the two paths meet.
    for (Path folder = start; folder.has_relative_path() && !source_root_.is_within(folder);
         folder = folder.parent_path()) {
      if (holds_cuda_headers(folder)) return Owner::toolkit;
      is_fetched |= folder.filename() == "_deps";
    }
    const bool is_own =
        !is_fetched && !lies_in_any(start, library_folders_) && lies_in_any(start, own_folders_);
    return is_own ? Owner::user : Owner::library;
  }

  Path source_root_;
  std::vector<Path> own_folders_;
  std::vector<Path> library_folders_;
  std::map<std::string, Owner> owners_;
};

}  // namespace

OwnerOf owners_for(const Roots& roots, const Compile* compile) {
  return [finder = std::make_shared<OwnerFinder>(roots, compile)](const std::string& file) {
    return finder->owner_of(file);
  };
}

SourceFiles::SourceFiles(const Measured& measured, FileTexts changed)
    : roots_(measured.roots), changed_(std::move(changed)) {
  std::set<Path> folders;
  const auto add = [&](const Compile* compile) {
    for (const Path& folder : project_folders(roots_, compile)) folders.insert(folder);
  };
  add(nullptr);
  for (const auto& [unit, compile] : measured.provenance.compiles) {
    if (!compile.invocation.barred) add(&compile);
  }
  for (const Path& folder : folders) readable_.push_back(real_path(folder));
}

const Outline* SourceFiles::outline_of(const std::string& file) {
  const auto [known, is_new] = outlines_.try_emplace(file);
  std::optional<Outline>& outline = known->second;
  // A line table can name any file at all.
  const Path real = is_new ? real_path(file) : Path();
  if (const auto changed = changed_.find(real); changed != changed_.end()) {
    outline.emplace(file, changed->second.value_or(""));
  } else if (is_file(real) &&
             (is_named_like_source(real.filename().string()) || real.extension() == ".py") &&
             lies_in_any(real, readable_)) {
    try {
      outline.emplace(file, read_file(file));
    } catch (const Error& error) {
      trace("a file's lines go without their text: {}", error.what());
    }
  }
  return outline ? &*outline : nullptr;
}

bool SourceFiles::is_editable(const std::string& file) {
  const Path real = real_path(file);
  const bool is_generated = !roots_.build.empty() && roots_.build != roots_.source &&
                            real.is_within(real_path(roots_.build));
  return real.is_within(real_path(roots_.source)) && !is_generated &&
         !lies_in_any(file, roots_.vendored) && outline_of(file) != nullptr;
}

std::optional<std::string> SourceFiles::line_at(const Location& at) {
  constexpr std::size_t longest = 400;
  const Outline* outline = outline_of(roots_.absolute(at).string());
  if (outline == nullptr || !at.line) return std::nullopt;
  std::vector<std::string_view>& lines = lines_[outline];
  const std::string_view text = outline->text();
  if (lines.empty())
    lines = split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n');
  if (*at.line - 1 >= lines.size()) return std::nullopt;
  std::string_view line = lines[*at.line - 1];
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
      line.starts_with(byte_order_mark))
    line.remove_prefix(byte_order_mark.size());
  return start_of(line.substr(0, line.find_last_not_of(" \t\r") + 1), longest);
}

std::optional<std::string> SourceFiles::text_of(const Location& at) {
  constexpr std::size_t longest = 160;
  const std::optional<std::string> line = line_at(at);
  return line ? std::optional(start_of(trim(*line), longest)) : std::nullopt;
}

void SourceFiles::finish(WhereRow& row) {
  if (!row.at.empty()) row.text = text_of(row.at.front());
  for (Location& at : row.at) at = stored(at);
  if (row.declared_at) row.declared_at = stored(*row.declared_at);
  if (row.held_at) row.held_at = stored(*row.held_at);
  if (row.because_at) row.because_at = stored(*row.because_at);
}

}  // namespace cuda_budget
