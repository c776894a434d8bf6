#include "gate/libraries.hpp"

#include <algorithm>

#include "gate/marks.hpp"

#include "gate/check.hpp"
#include "gate/object_notes.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

constexpr Exit over_budget{1, 0};

/// An archive is made by several commands, which remove it, add to it and index it. The last adds
/// no object, unless the project has `ar` write the index by its flag `s`.
bool is_last_command(const Invocation& command, const Path& archive) {
  const Words& words = command.expanded.words;
  const auto named = std::ranges::find(words, archive, [&](const std::string& word) {
    return resolve(word, command.command.folder);
  });
  const bool writes_index = named != words.begin() && named != words.end() &&
                            contains(*(named - 1), "s") && !contains(*(named - 1), "/");
  return is_file(archive) &&
         (writes_index || std::ranges::all_of(command.input_files(),
                                              [&](const Path& file) { return file == archive; }));
}

Exit run_archiver(const Plan& plan, const Path& archive, const Invocation& command,
                  const std::function<Exit()>& run_command) {
  if (command.input_files().size() > 1) mark_unchecked(plan);
  const Exit exit = run_command();
  if (!exit.ok() || !is_last_command(command, archive)) return exit;
  return is_checked(plan) || check_as_it_is_made(plan) ? exit : over_budget;
}

/// A fault of ours must not fail a compile. It only leaves the check to the stamp.
bool quietly(const std::function<bool()>& step) {
  try {
    return step();
  } catch (const std::exception& error) {
    trace("an object library is left to its stamp: {}", error.what());
    return false;
  }
}

Exit run_compile(const Plan& plan, const Invocation& compile,
                 const std::function<Exit()>& run_command) {
  std::optional<std::string> outdated_options;
  const bool restored = quietly([&] {
    if (restore_held(compile)) return true;
    outdated_options = retract_note(compile);
    return false;
  });
  if (const Exit exit = restored ? Exit{} : run_command(); !exit.ok()) return exit;
  const bool is_whole = quietly([&] {
    if (!restored) write_note(compile);
    return has_all_objects(plan, outdated_options);
  });
  if (!is_whole || check_as_it_is_made(plan)) return {};
  hold_back(compile.linked_file());
  return over_budget;
}

}  // namespace

std::optional<Plan> plan_of_library(const Wiring& wiring, const Invocation& command) {
  std::vector<Plan> plans = wired_plans(wiring);
  for (Plan& plan : plans) {
    const auto names_archive = [&](const std::string& word) {
      return plan.file == resolve(word, command.command.folder);
    };
    const bool archives =
        plan.type == TargetType::static_library &&
        (plans.size() == 1 || std::ranges::any_of(command.command.words, names_archive));
    const bool compiles = plan.type == TargetType::object_library &&
                          is_among(command.output, plan.as_target().objects);
    if (archives || compiles) return std::move(plan);
  }
  return std::nullopt;
}

Exit run_for_library(const Plan& plan, const Invocation& command,
                     const std::function<Exit()>& run_command) {
  return plan.file ? run_archiver(plan, *plan.file, command, run_command)
                   : run_compile(plan, command, run_command);
}

}  // namespace cuda_budget
