// CMake writes configured.txt as lines of `<key> <value>`. `config` names each configuration,
// and `name` starts a target. Its `mode` follows, and then its calls, as a plan has them.
#include "gate/after_configure.hpp"

#include <map>
#include <set>

#include "budget/written_rule.hpp"
#include "gate/marks.hpp"
#include "gate/object_notes.hpp"
#include "gate/plan.hpp"
#include "gate/publish.hpp"
#include "project/build_files.hpp"
#include "project/call_site.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

struct WrittenCall {
  std::string target;
  std::string file;
  std::string written = {};
  std::string arguments = {};
};

struct Configured {
  Words configs;
  bool hooks = true;
  std::map<std::string, std::string> rules;  ///< By target.
  std::vector<WrittenCall> calls;
};

Configured parse_configured(std::string_view text) {
  Configured configured;
  std::string name;
  for (const auto line : split(text, '\n')) {
    const std::string value(line.substr(line.find(' ') + 1));
    if (line.starts_with("config ")) configured.configs.push_back(value);
    if (line == "hooks 0") configured.hooks = false;
    if (line.starts_with("name ")) name = value;
    if (line.starts_with("call ")) configured.calls.push_back({name, value});
    if (!configured.calls.empty()) {
      if (line.starts_with("call-written ")) configured.calls.back().written = value;
      if (line.starts_with("call-arguments ")) configured.calls.back().arguments = value;
    }
    if (line.starts_with("mode ") || line.starts_with("call-arguments "))
      configured.rules[name] += value + "\n";
  }
  return configured;
}

/// CMake has asked about only one of the rules that differ in nothing but their numbers.
bool has_good_rules(const Configured& configured) {
  for (const WrittenCall& call : configured.calls) {
    try {
      check_written_rule(call.arguments + ";");
    } catch (const Error& error) {
      Location at{call.file};
      if (is_file(call.file))
        at.line = line_of_call(read_file(call.file), written_words(call.written));
      print_stop(call.target, {}, note_of(RuleError(at, error.what())), Severity::error);
      return false;
    }
  }
  return true;
}

void write_if_changed(const Path& file, const std::string& content) {
  if (!is_file(file) || read_file(file) != content) write_atomically(file, content);
}

/// Neither `--target app` nor `cmake --install` runs the stamp rule. So when its limits change, an
/// executable is removed, and its next host link checks it. So is a library that the default build
/// may not check. Any other is left, since making it again would repeat the device links that use
/// it.
void retire_outputs(const StatePaths& state, const Configured& before, const Configured& now) {
  for (const Path& file : plan_files(state)) {
    const auto rules = now.rules.find(file.stem());
    if (rules == now.rules.end() || !rules->second.starts_with("ERROR\n")) continue;
    const auto earlier = before.rules.find(rules->first);
    if (earlier != before.rules.end() && earlier->second == rules->second) continue;
    try {
      const Plan plan = read_plan(file);
      const bool has_no_code =
          plan.coverage != Coverage::required && !is_file(plan.paths.report()) && is_checked(plan);
      if (has_no_code || (plan.in_all && plan.type != TargetType::executable)) continue;
      const std::vector<Path> objects = plan.as_target().objects;
      if (plan.file) {
        remove_file(*plan.file);
      } else if (!objects.empty() && is_file(objects.front())) {
        hold_back(objects.front());
      }
    } catch (const Error& error) {
      trace("a file whose limits changed was left: {}", error.what());
    }
  }
}

/// Ninja remembers the shared libraries that a stamp depended on, and would build one that is no
/// longer linked. It forgets them if the stamp is newer than that memory.
void renew_stamps(const StatePaths& state) {
  for (const Path& config : list_folder(state.folder())) {
    for (const Path& list : list_folder(config)) {
      if (list.extension() != StampPaths::dependencies_extension) continue;
      const Path stamp = StampPaths(list).file();
      // The plan or the group is always listed.
      if (is_file(stamp) && listed_dependencies(read_file(list)).size() > 1)
        write_atomically(stamp, "");
    }
  }
}

void remove_stale_files(const StatePaths& state, const Configured& configured) {
  for (const Path& plan : plan_files(state)) {
    if (configured.rules.contains(plan.stem()) &&
        is_among(plan.parent_path().filename().string(), configured.configs))
      continue;
    for (const Path& file : TargetPaths(plan).all()) discard_file(file);
    discard_file(state.index());
  }
}

/// Without the launcher nothing keeps them current, and a link's command would be taken on trust.
void remove_link_records(const StatePaths& state) {
  for (const Path& target : list_folder(state.all_links())) {
    for (const Path& record : list_folder(target)) remove_file(record);
  }
}

}  // namespace

bool after_configure(const StatePaths& state) {
  const std::string text = read_cmake_output(state.configured());
  const Configured configured = parse_configured(text);
  if (!has_good_rules(configured)) return false;
  remove_stale_files(state, configured);
  if (!configured.hooks) remove_link_records(state);
  renew_stamps(state);
  discard_file(state.index_room());  // Targets may have come, so the summary must be written whole.
  const Path earlier = state.configured_before();
  if (const std::string before = is_file(earlier) ? read_file(earlier) : ""; before != text) {
    retire_outputs(state, parse_configured(before), configured);
    write_atomically(earlier, text);
  }
  std::string listing = join(configured.configs, " ") + "\n";
  for (const auto& [name, rules] : configured.rules) listing += name + "\n";
  // The summary depends on this file, so that it is written again when a target comes or goes.
  write_if_changed(state.plan_list(), listing);
  return true;
}

}  // namespace cuda_budget
