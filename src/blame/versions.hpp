// The source files as they were at any commit. A version holds what differs from the disk, so the
// work tree is the empty one.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "blame/git.hpp"
#include "experiment/variant.hpp"

namespace cuda_budget {

class Versions {
 public:
  /// `read` holds the real paths of the files that the code reads today. Those that Git ignores,
  /// and those below `generated`, are taken as they are today in every version.
  Versions(Git git, const std::set<Path>& read, const Path& generated);

  [[nodiscard]] const Git& git() const { return git_; }
  /// An empty `commit` stands for the work tree.
  const FileTexts& at(const std::string& commit);
  /// Returns the commits of a line of descent that changed a file which the code reads today.
  [[nodiscard]] std::set<std::string> touching(const Words& line) const;
  /// Returns the names that a file has had, newest first.
  const std::vector<Path>& earlier_names(const Path& file);

 private:
  void add_differences(const Git& git, const std::string& commit, FileTexts& version);
  void find_untracked(const Path& generated);

  Git git_;
  std::set<Path> read_;
  Words pathspecs_;
  std::vector<Path> untracked_;
  std::map<std::string, FileTexts> versions_{{"", {}}};
  std::map<Path, std::vector<Path>> names_;
};

}  // namespace cuda_budget
