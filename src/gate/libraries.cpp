#include "gate/libraries.hpp"

#include <algorithm>

#include "gate/check.hpp"
#include "gate/receipt.hpp"
#include "project/build_tool.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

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

/// This file is there from the start of an object's compile until its success. The build tool
/// cannot tell us that: make takes an object to be made as soon as its first byte is written.
Path unfinished_sign(const Path& object) { return object.string() + ".budget.unfinished"; }

/// A fault of ours must not fail a compile. It only leaves the check to the target's rule.
bool quietly(const std::function<bool()>& step) {
  try {
    return step();
  } catch (const std::exception& error) {
    trace("an object library is left to its rule: {}", error.what());
    return false;
  }
}

bool is_last_compile(const Plan& plan) {
  const BuildTarget target = plan.as_target();
  const auto is_finished = [](const Path& object) {
    return is_file(object) && !is_file(unfinished_sign(object));
  };
  // A compile may start while the build tool is asked.
  return std::ranges::all_of(target.objects, is_finished) &&
         !has_objects_to_compile(plan.roots.build, target) &&
         std::ranges::all_of(target.objects, is_finished);
}

}  // namespace

std::optional<Plan> plan_of_library(const Wiring& wiring, const Invocation& command) {
  std::vector<Plan> plans = wired_plans(wiring, command);
  for (Plan& plan : plans) {
    const auto names_archive = [&](const std::string& word) {
      return plan.file == resolve(word, command.command.folder);
    };
    const bool archives =
        plan.type == TargetType::static_library &&
        (plans.size() == 1 || std::ranges::any_of(command.command.words, names_archive));
    const bool compiles = plan.type == TargetType::object_library &&
                          is_among(command.output, plan.as_target().objects);
    if ((archives || compiles) && plan.mode != Mode::off) return std::move(plan);
  }
  return std::nullopt;
}

Exit run_for_library(const Plan& plan, const Invocation& command,
                     const std::function<Exit()>& run_command) {
  const Path output = plan.file ? *plan.file : command.linked_file();
  if (!plan.file) {
    quietly([&] {
      write_atomically(unfinished_sign(output), "");
      return true;
    });
  }
  // A project may have `ar` write the index, and then ranlib writes it again.
  const bool was_just_checked =
      plan.file && is_checked(plan) && read_receipt(plan).basis.output_state == state_of(output);
  if (const Exit exit = run_command(); !exit.ok()) return exit;
  if (!plan.file) discard_file(unfinished_sign(output));
  const bool is_last =
      plan.file ? is_last_command(command, output) : quietly([&] { return is_last_compile(plan); });
  if (!is_last || was_just_checked || check_at_last_command(plan)) return {};
  remove_file(output);
  return {1, 0};
}

}  // namespace cuda_budget
