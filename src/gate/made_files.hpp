// What `cuda-budget exec` has seen nvcc make.
//
// The launcher copies each output to the same path below a folder of the journal, since a build may
// delete its outputs before it ends. Once the build has been judged, an output that is still there
// is remembered by an empty file. So a later build that has nothing to do gets the same verdict.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/report.hpp"
#include "stored/record.hpp"

namespace cuda_budget {

/// The launcher finds the journal through this variable of the environment.
constexpr const char* journal_variable = "CUDA_BUDGET_JOURNAL";

/// Whether a build tool makes this file only to see if the compiler works.
bool only_tests_the_compiler(const Path& file);

class Journal {
 public:
  explicit Journal(Path folder) : folder_(std::move(folder)) {}
  /// There is none outside `exec`.
  static std::optional<Journal> of_this_build();

  void add(const Path& output, Record record) const;
  void add_failure(const Path& output, const Report& report) const;

  /// Returns each file to be judged, with the path at which it was made.
  [[nodiscard]] std::map<Path, Path> files() const;
  [[nodiscard]] std::vector<Report> failures() const;
  /// Drops the copies and the failures, and forgets the outputs that are gone.
  void tidy() const;

 private:
  [[nodiscard]] Path entry_of(const Path& output) const;
  /// Returns each entry with its output.
  [[nodiscard]] std::map<Path, Path> entries() const;

  Path folder_;
};

}  // namespace cuda_budget
