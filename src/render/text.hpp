// For the terminal. Locations are absolute, so that editors can jump to them from the build folder.
#pragma once

#include <functional>
#include <string>

#include "render/sections.hpp"

namespace cuda_budget {

struct TextStyle {
  /// Turns a stored location into the one to print. Without it, locations are printed as stored.
  std::function<Location(const Location&)> locate;
  bool colour = false;
  /// Writes `C:\src\k.cu(12)`, which Visual Studio jumps to, in place of `C:/src/k.cu:12`.
  bool visual_studio = false;
};

/// Returns the place in the form that editors jump to.
std::string jumpable(const Location& location, const TextStyle& style);

/// The first `in_full` findings with their details, then headlines, then a count.
std::string findings_text(const std::vector<Finding>& findings, const TextStyle& style,
                          std::size_t in_full);
std::string sections_text(const Sections& sections, const TextStyle& style);
/// Returns the fullest resources, and what has changed since the baseline if that let it pass.
std::string main_figures(const Report& report);
/// The one line of a passing build.
std::string summary_line(const Report& report);

/// "app: constant memory is ... [CMEM, sm_80 sm_90]".
std::string tagged_headline(const Finding& finding);

/// Gives "12 of 14 launches read".
std::string launches_read_text(const LaunchCount& count);

}  // namespace cuda_budget
