// What the disk says of the source files behind a kernel: whose they are, and what their lines
// read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/invocation.hpp"
#include "experiment/variant.hpp"
#include "lines/where_rows.hpp"
#include "measure/measured.hpp"

namespace cuda_budget {

/// Returns who owns each file that `compile` includes. It may be null.
///
/// A file is the toolkit's if it lies beside or below `cuda_runtime.h`. It is a library's if it is
/// found through `-isystem`, or lies in `_deps`, in a vendored folder, or outside the project.
OwnerOf owners_for(const Roots& roots, const Compile* compile);

/// Turns the files that the compiler names into locations for a report, and reads their lines.
class SourceFiles {
 public:
  /// `changed` is read in place of the disk.
  explicit SourceFiles(const Measured& measured, FileTexts changed = {});
  SourceFiles(const SourceFiles&) = delete;
  SourceFiles& operator=(const SourceFiles&) = delete;
  ~SourceFiles() = default;

  [[nodiscard]] Location stored(const Location& at) const { return roots_.stored(at); }
  /// Returns the line as it is written, but cut short if it is very long. Only the project's own
  /// sources are read.
  std::optional<std::string> line_at(const Location& at);
  /// Returns the line without its indentation.
  std::optional<std::string> text_of(const Location& at);

  /// Returns null for a file that is not the project's, or that cannot be read.
  const Outline* outline_of(const std::string& file);
  /// Whether a patch at the source root may change the file. A generated file would be written
  /// again.
  bool is_editable(const std::string& file);
  [[nodiscard]] const VariableFinder& variables() const { return variables_; }
  /// Gives a row its source text, and makes its locations relative.
  void finish(WhereRow& row);

 private:
  Roots roots_;
  FileTexts changed_;
  std::vector<Path> readable_;
  std::map<std::string, std::optional<Outline>> outlines_;
  std::map<const Outline*, std::vector<std::string_view>> lines_;
  VariableFinder variables_{[this](const std::string& file) { return outline_of(file); }};
};

}  // namespace cuda_budget
