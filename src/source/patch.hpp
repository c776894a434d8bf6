// Unified diffs, as `git apply` takes them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "source/edit.hpp"

namespace cuda_budget {

/// Returns the text with the edits, all of which must be for its file. It throws if they overlap,
/// or do not lie within it.
std::string edited(std::string_view text, std::vector<Edit> edits);

/// Returns the edits as a diff with paths relative to `root`, or nothing if a file lies outside it.
std::string patch_of(const std::vector<Edit>& edits, const Path& root,
                     const std::function<std::string(const Path&)>& read = read_file);

/// Whole lines that take the place of others. Either text may be empty.
struct ChangedLines {
  std::string file;
  std::uint64_t line =
      1;  ///< The first line of `before`, or the one that `after` goes in front of.
  std::string before;
  std::string after;
  std::string following = {};  ///< The unchanged line that comes next.
  bool operator==(const ChangedLines&) const = default;
};

/// Reads a patch that patch_of() wrote.
std::vector<ChangedLines> changes_in(std::string_view patch);

/// Returns the change as an edit of `text`. It throws if the text does not have those lines.
Edit edit_for(const ChangedLines& change, const Path& file, std::string_view text);

}  // namespace cuda_budget
