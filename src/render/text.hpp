// For the terminal. A message starts with an absolute path, so that an editor can jump to it from
// the build folder. Tables have short paths.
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
  std::size_t width = screen_width;
  /// It completes "to see the details, ...".
  std::string way_to_all = "add --top 0";
  /// It is set only if the text goes to a terminal, which would break a longer line anywhere.
  std::optional<std::size_t> terminal_columns = std::nullopt;
};

/// Returns the text in the colour of an ANSI code, if the style has colours.
std::string painted(const std::string& text, std::string_view code, const TextStyle& style);

/// Returns the place in the form that editors jump to.
std::string jumpable(const Location& location, const TextStyle& style,
                     const std::optional<Quote>& quote = {});

/// Whether a line of a note shows an edit: what it removes, what it adds, or a line beside that.
bool is_line_of_edit(std::string_view line);

/// The first `in_full` findings with their details, then headlines, then a count.
std::string findings_text(const std::vector<Finding>& findings, const TextStyle& style,
                          std::size_t in_full);
std::string sections_text(const Sections& sections, const TextStyle& style);
/// Returns the fullest resources, and what has changed since the baseline if that let it pass.
std::string main_figures(const Report& report);
/// The one line of a passing build.
std::string summary_line(const Report& report);

/// Advice has commands with the word BUILD_FOLDER. This puts `paths` there, so that they can be
/// pasted.
std::vector<Finding> with_paths_in_advice(std::vector<Finding> findings, const Words& paths);
/// Returns the paths as words of a command.
std::string as_arguments(const Words& paths);

/// Returns the notes, and last a note at the rule, unless the finding itself stands there.
std::vector<Note> notes_with_rule(const Finding& finding);

/// "app: constant memory is ... [CMEM, sm_80 sm_90]".
std::string tagged_headline(const Finding& finding);

/// Gives "12 of 14 launches read".
std::string launches_read_text(const LaunchCount& count);

}  // namespace cuda_budget
