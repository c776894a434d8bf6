// The differences between two versions of some files, as hunks that can be applied in any subset.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "blame/git.hpp"
#include "blame/least_subset.hpp"
#include "experiment/variant.hpp"

namespace cuda_budget {

struct ChangedFile {
  Path was;  ///< It differs from `path` if the file was renamed, and is empty if the file is new.
  Path path;
  std::string before;
};

/// Whole lines, each with its end, that take the place of others.
struct Hunk {
  std::size_t file = 0;  ///< Its place in Changes::files.
  /// Where the lines start, or would, before and after. The first line is 0.
  std::size_t old_line = 0;
  std::size_t new_line = 0;
  Words removed;
  Words added;
  bool operator==(const Hunk&) const = default;
};

struct Changes {
  std::vector<ChangedFile> files;
  std::vector<Hunk> hunks;  ///< Those of one file lie together, in the order of their lines.
};

/// Returns the file's text in a version, which is the disk but for `version`. All lines end in LF,
/// since Git may store a file with other line ends than it checks out.
std::optional<std::string> text_in(const FileTexts& version, const Path& file);

/// Files that are only removed are left out, since nothing that compiles afterwards reads them.
Changes changes_between(const FileTexts& before, const FileTexts& after, const Git& git);

/// Returns `before` with these hunks, which must be in order. A renamed file gets both its names.
FileTexts with_hunks(FileTexts before, const Changes& changes, const std::vector<Hunk>& hunks);

/// Returns two parts of the hunk that can be applied apart, or none if its lines cannot be paired.
std::vector<Hunk> halves_of(const Hunk& hunk);

/// Git makes one hunk of edits to neighbouring lines, though they may be unrelated. This leaves out
/// the lines that the effect does not need, and so may cut a hunk in two.
std::vector<Hunk> least_lines(std::vector<Hunk> hunks,
                              const std::function<SubsetTrial(const std::vector<Hunk>&)>& run);

/// Returns where a line of the earlier version stands in the later. The first line is 0.
std::pair<Path, std::size_t> place_after(const Changes& changes, const Path& file,
                                         std::size_t line);

/// Returns the names that are in only one of the hunk's two sides.
Words changed_names(const Hunk& hunk);

}  // namespace cuda_budget
