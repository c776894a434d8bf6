#include "gate/plan.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "compiler/runner.hpp"
#include "project/call_site.hpp"

namespace cuda_budget {
namespace {

Words cmake_list(std::string_view text) {
  const auto pieces = split(text, ';');
  return {pieces.begin(), pieces.end()};
}

template <class Value>
Value one_of(const std::string& name, const std::map<std::string, Value>& known) {
  const auto found = known.find(name);
  if (found == known.end()) fail("\"{}\" is unknown", name);
  return found->second;
}

PlannedCall& last_call(Plan& plan) {
  if (plan.calls.empty()) fail("a call has no first line");
  return plan.calls.back();
}

template <class Item>
void drop_repeats(std::vector<Item>& items) {
  std::set<Item> seen;
  std::erase_if(items, [&](const Item& item) { return !seen.insert(item).second; });
}

using Text = const std::string&;

const std::map<std::string, void (*)(Plan&, Text)>& line_readers() {
  static const std::map<std::string, void (*)(Plan&, Text)> readers = {
      {"name", [](Plan& plan, Text value) { plan.name = value; }},
      {"target", [](Plan& plan, Text value) { plan.target = value; }},
      {"type",
       [](Plan& plan, Text value) {
         plan.type = one_of<TargetType>(value, {{"EXECUTABLE", TargetType::executable},
                                                {"SHARED_LIBRARY", TargetType::shared_library},
                                                {"MODULE_LIBRARY", TargetType::shared_library},
                                                {"STATIC_LIBRARY", TargetType::static_library},
                                                {"OBJECT_LIBRARY", TargetType::object_library}});
       }},
      {"mode",
       [](Plan& plan, Text value) {
         plan.mode = one_of<Mode>(
             value, {{"ERROR", Mode::error}, {"WARN", Mode::warn}, {"OFF", Mode::off}});
       }},
      {"config", [](Plan& plan, Text value) { plan.config = value; }},
      {"hooks", [](Plan& plan, Text value) { plan.hooks = value == "1"; }},
      {"probe", [](Plan& plan, Text value) { plan.probe = value == "1"; }},
      {"probe-seconds",
       [](Plan& plan, Text value) {
         if (!value.empty()) plan.probe_time = parse_probe_seconds(value);
       }},
      {"in-all", [](Plan& plan, Text value) { plan.in_all = value == "1"; }},
      {"coverage",
       [](Plan& plan, Text value) {
         plan.coverage =
             one_of<Coverage>(value, {{"", Coverage::required},
                                      {"if-it-links-code", Coverage::if_it_links_code},
                                      {"if-it-holds-code", Coverage::if_it_holds_code}});
       }},
      {"checked-if-built", [](Plan& plan, Text value) { plan.checked_if_built = value == "1"; }},
      {"source", [](Plan& plan, Text value) { plan.roots.source = value; }},
      {"build", [](Plan& plan, Text value) { plan.roots.build = value; }},
      {"vendored",
       [](Plan& plan, Text value) {
         if (!value.empty()) plan.roots.vendored.push_back(resolve(value, plan.roots.source));
       }},
      {"nvcc", [](Plan& plan, Text value) { plan.nvcc = value; }},
      {"file", [](Plan& plan, Text value) { plan.file = resolve(value, plan.roots.build); }},
      {"library", [](Plan& plan, Text value) { plan.libraries.push_back(value); }},
      {"object",
       [](Plan& plan, Text value) {
         if (plan.libraries.empty()) fail("an object has no target");
         if (!value.empty())
           plan.objects.emplace_back(resolve(value, plan.roots.build), plan.libraries.back());
       }},
      {"call",
       [](Plan& plan, Text value) {
         plan.calls.emplace_back().file = value.empty() ? std::nullopt : std::optional<Path>(value);
       }},
      {"call-folder", [](Plan& plan, Text value) { last_call(plan).folder = value; }},
      {"call-written",
       [](Plan& plan, Text value) {
         last_call(plan).written = cmake_list(replace_all(value, "$ <", "$<"));
       }},
      {"call-arguments",
       [](Plan& plan, Text value) {
         last_call(plan).arguments = value.empty() ? Words{} : cmake_list(value);
       }},
  };
  return readers;
}

}  // namespace

BuildTarget Plan::as_target() const {
  BuildTarget result;
  result.name = name;
  result.config = config;
  result.file = file;
  result.is_archive = type == TargetType::static_library;
  for (const auto& [object, library] : objects) {
    if (library == target) result.objects.push_back(object);
  }
  return result;
}

std::string read_cmake_output(const Path& path) {
  return replace_all(read_file(path), "\r\n", "\n");
}

Plan parse_plan(std::string_view text, const Path& path) {
  constexpr std::string_view last_line = "\nend\n";
  Plan plan;
  plan.paths = TargetPaths(resolve(path));
  try {
    if (!text.ends_with(last_line)) fail("it is cut short");
    for (const auto line : split(text.substr(0, text.size() - last_line.size()), '\n')) {
      const auto space = std::min(line.find(' '), line.size());
      const auto read = one_of(std::string(line.substr(0, space)), line_readers());
      read(plan, std::string(line.substr(std::min(space + 1, line.size()))));
    }
    if (plan.name.empty()) fail("it names no target");
    // Static libraries may link each other in a circle, which leads back to the target.
    drop_repeats(plan.libraries);
    drop_repeats(plan.objects);
  } catch (const Error& error) {
    fail("{} is damaged; run CMake again ({})", path.string(), error.what());
  }
  return plan;
}

Plan read_plan(const Path& path) { return parse_plan(read_cmake_output(path), path); }

std::vector<Path> plan_files(const StatePaths& state, const std::string& name) {
  std::vector<Path> files;
  for (const Path& config : list_folder(state.folder())) {
    for (const Path& file : name.empty()
                                ? list_folder(config)
                                : std::vector{config / (name + TargetPaths::plan_extension)}) {
      if (file.extension() == TargetPaths::plan_extension && is_file(file)) files.push_back(file);
    }
  }
  return files;
}

std::vector<Plan> read_plans(const StatePaths& state, const std::string& name) {
  std::vector<Plan> plans;
  for (const Path& file : plan_files(state, name)) plans.push_back(read_plan(file));
  return plans;
}

std::vector<Build::SharedLibrary> shared_libraries_of(const Plan& plan) {
  std::vector<Build::SharedLibrary> libraries;
  const std::string text = read_cmake_output(plan.paths.shared_libraries());
  for (const auto line : split(text, '\n')) {
    const auto space = line.find(' ');
    if (space != std::string_view::npos)
      libraries.push_back(
          {std::string(line.substr(0, space)), resolve(line.substr(space + 1), plan.roots.build)});
  }
  return libraries;
}

Location place_of(const PlannedCall& call, const Roots& roots) {
  Location at = roots.stored(call.file.value_or(roots.build / "CMakeCache.txt"));
  if (call.file && is_file(*call.file)) at.line = line_of_call(read_file(*call.file), call.written);
  return at;
}

std::vector<Rule> rules_of(const Plan& plan) {
  std::vector<Rule> rules;
  for (const PlannedCall& call : plan.calls) {
    const Location at = place_of(call, plan.roots);
    try {
      rules.push_back(parse_rule(call.arguments));
    } catch (const Error& error) {
      throw RuleError(at, error.what());
    }
    Rule& rule = rules.back();
    rule.at = at;
    rule.is_default = !call.file;
    // An object library of PTX is made to be loaded as PTX.
    rule.spares_ptx = rule.is_default && plan.type == TargetType::object_library;
    if (rule.baseline) rule.baseline = resolve(*rule.baseline, call.folder);
  }
  return rules;
}

}  // namespace cuda_budget
