// Finds what a build has yet to do. A build that stops early leaves the files of an earlier one in
// place, and those agree with each other, so only their sources can show that they are old.
//
// A dry run of the build tool cannot tell this: it takes every generated header to have changed.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "project/build_folder.hpp"

namespace cuda_budget {

class PendingWork {
 public:
  /// `fails` says whether work that is left fails a target, or only warns.
  PendingWork(const BuildFolder& folder, bool fails);
  [[nodiscard]] bool fails() const { return fails_; }

  /// Says why the files that the target has are out of date, if they are.
  std::optional<std::string> outdated(const std::string& config, const std::string& target);
  /// Returns the configuration that was built last. It is empty if there is only one.
  [[nodiscard]] const std::string& latest_config() const { return latest_config_; }

 private:
  using Time = std::filesystem::file_time_type;

  std::optional<Time> time_of(const Path& file);
  std::optional<std::string> outdated_target(const BuildTarget& target);
  std::optional<std::string> outdated_object(const Invocation& compile, const Path& object);
  [[nodiscard]] std::string name_of(const Path& file) const;

  const BuildFolder* folder_;
  bool fails_;
  std::map<std::pair<std::string, std::string>, const BuildTarget*> targets_;
  std::map<const BuildTarget*, std::optional<std::string>> reasons_;
  std::map<Path, std::optional<Time>> times_;
  std::map<Path, std::vector<Path>> ninja_dependencies_;  ///< By object.
  std::optional<Time> generated_;                         ///< When CMake last finished.
  std::optional<Path> changed_list_;                      ///< A file of CMake's that is newer.
  std::string latest_config_;
};

}  // namespace cuda_budget
