// What the terminal and Markdown both show, before either gives it a shape.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace cuda_budget {

/// Tables fit this many columns, or fewer in a narrower terminal.
constexpr std::size_t screen_width = 120;

struct Section {
  std::string title;
  Words lines;
  Table table;
  std::vector<Note> notes;
};
using Sections = std::vector<Section>;

struct View {
  static constexpr std::size_t all_rows = std::numeric_limits<std::uint32_t>::max();

  std::size_t top = 10;            ///< rows per table; the rest are summed
  std::string sort = "registers";  ///< one of sort_keys()
  /// Spells out long names, by mangled name. That starts a program, so it is asked only for rows.
  std::function<std::map<std::string, std::string>(const std::vector<const Kernel*>&)>
      whole_names_of = {};
  std::size_t width = screen_width;
};
Words sort_keys();

/// The modules, their largest symbols and their heaviest kernels.
Sections overview_sections(const Report& report, const View& view);
/// A table of a build folder's targets and their verdicts, worst first. Other reports have none.
Sections target_sections(const Report& report);
Sections diff_sections(const Diff& diff, const View& view);

/// Whether `why` would tell of something by this name. `wanted` may be a glob or a mangled name,
/// and may leave out namespaces and template arguments.
bool answers_to(const std::string& wanted, const std::string& name, const std::string& mangled);
/// A kernel also answers to its whole name, where its own is only an outline.
bool answers_to(const std::string& wanted, const Kernel& kernel);
/// Everything about each symbol and kernel of a report that has been narrowed to them. What is the
/// same in several modules is told once, and more kernels than fit a screen become a table.
Sections why_sections(const Report& report, const std::string& wanted, const View& view = {});

}  // namespace cuda_budget
