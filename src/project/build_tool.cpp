#include "project/build_tool.hpp"

#include <algorithm>
#include <set>

#include "compiler/toolkit.hpp"
#include "os/process.hpp"
#include "project/build_files.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool uses_ninja(const Path& build) { return is_file(build / "build.ninja"); }

/// Build files name what lies in the build folder from there.
std::string as_named_in(const Path& build, const Path& file) {
  return file.is_within(build) ? file.lexically_relative(build) : file;
}

/// A user's step may move the output after each link, and the tool would then always have work.
std::vector<Path> files_of(const BuildTarget& target) {
  std::vector<Path> files = target.objects;
  if (target.file && is_file(*target.file)) files.push_back(*target.file);
  return files;
}

/// Returns all that Ninja would make on its way to `goals`. It throws if Ninja could not build
/// them.
std::set<Path> ask_ninja(const Path& build, Trust trust, const std::string& config,
                         const std::vector<Path>& goals) {
  const TemporaryFolder copy;
  for (const char* log : {".ninja_log", ".ninja_deps"}) {
    if (is_file(build / log)) write_in_place(copy.path() / log, read_file(build / log));
  }
  std::string rules =
      formatted("builddir = {}\n", ninja_word(copy.path().string())) +
      ninja_rules_for_dry_run(config.empty() ? "build.ninja" : "build-" + config + ".ninja", build);
  for (const Path& goal : goals) rules += "default " + ninja_word(as_named_in(build, goal)) + "\n";
  write_in_place(copy.path() / "rules", rules);
  // Even a dry run deletes dependency files and response files, unless it is told to keep them.
  const Captured run = capture({build,
                                {"NINJA_STATUS=", build_program(build, "ninja", trust), "-n", "-d",
                                 "keepdepfile", "-d", "keeprsp", "-f", copy.path() / "rules"}});
  if (!run.exit.ok()) fail("{}", trim(run.output));
  std::set<Path> made;
  for (const auto line : split(run.output, '\n')) {
    for (const std::string& output : shell_words(line)) made.insert(resolve(output, build));
  }
  return made;
}

/// Make's rules for a target lie above its objects.
Path makefile_of(const BuildTarget& target) {
  if (!target.makefile.empty()) return target.makefile;
  for (Path folder = target.objects.at(0); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (is_file(folder / "build.make")) return folder / "build.make";
  }
  fail("{} has no Makefile", target.name);
}

bool ask_make(const Path& build, Trust trust, const BuildTarget& target) {
  const MakeQuestion question = make_question(read_file(makefile_of(target)));
  const TemporaryFolder copy;
  write_in_place(copy.path() / "rules", question.rules);
  // A make that is running above us passes its options on in MAKEFLAGS.
  Words words{"MAKEFLAGS=", build_program(build, "make", trust), "-q", "-f", copy.path() / "rules"};
  for (const std::string& name : question.always_made) words.push_back("--old-file=" + name);
  // ccache's base_dir makes the names in a dependency file relative to the target's own folder.
  words.push_back(
      "VPATH=" + as_named_in(build, makefile_of(target).parent_path().parent_path().parent_path()));
  // CMake gathers these only when the next build starts.
  for (const Path& object : target.objects) {
    if (const std::string listing = object.string() + ".d"; is_file(listing))
      words.push_back("--file=" + listing);
  }
  for (const Path& file : files_of(target)) words.push_back(as_named_in(build, file));
  return !capture({build, words}).exit.ok();
}

}  // namespace

std::string build_program(const Path& build, const std::string& name, Trust trust) {
  const std::string cache = read_file(build / "CMakeCache.txt");
  const Roots roots{cache_value(cache, "CMAKE_HOME_DIRECTORY"), build};
  const auto stored = find_program(cache_value(cache, "CMAKE_MAKE_PROGRAM"));
  if (stored && (trust == Trust::all ||
                 (contains(stored->filename().string(), name) && is_own_program(*stored, roots))))
    return *stored;
  const auto program = find_program(name);
  if (!program) fail("{}: reading this build needs {} on the PATH", build.string(), name);
  return *program;
}

bool can_ask_about_work(const Path& build, Trust trust) {
  return trust == Trust::all || uses_ninja(build);
}

void mark_excluded_targets(const Path& build, Trust trust, std::vector<BuildTarget>& targets) {
  std::optional<std::string> commands;
  std::optional<std::set<std::string>> goals;
  for (BuildTarget& target : targets) {
    if (!target.config.empty() || target.objects.empty() ||
        std::ranges::any_of(target.objects, is_file))
      continue;
    if (uses_ninja(build)) {
      if (!commands)
        commands = capture({build, {build_program(build, "ninja", trust), "-t", "commands", "all"}})
                       .output;
      target.in_all = contains(*commands, as_named_in(build, target.objects.front()));
    } else {
      if (!goals) goals = goals_of_default_build(read_file(build / "CMakeFiles/Makefile2"));
      target.in_all = goals->contains(as_named_in(build, target.makefile.parent_path() / "all"));
    }
  }
}

std::map<const BuildTarget*, std::string> pending_work(
    const Path& build, Trust trust, const std::vector<const BuildTarget*>& targets) {
  std::map<const BuildTarget*, std::string> reasons;
  if (!uses_ninja(build)) {
    for (const BuildTarget* target : targets) {
      if (ask_make(build, trust, *target))
        reasons[target] = "make has work left for " + target->name;
    }
    return reasons;
  }
  std::vector<Path> goals;
  for (const BuildTarget* target : targets) append(goals, files_of(*target));
  if (goals.empty()) return reasons;
  const std::set<Path> made = ask_ninja(build, trust, targets.front()->config, goals);
  for (const BuildTarget* target : targets) {
    for (const Path& file : files_of(*target)) {
      if (made.contains(file))
        reasons.try_emplace(target, "Ninja has yet to make " + as_named_in(build, file));
    }
  }
  return reasons;
}

bool has_objects_to_compile(const Path& build, BuildTarget target) {
  // Ninja knows of a compile only once it has taken in the dependency file, which it then deletes.
  if (uses_ninja(build))
    std::erase_if(target.objects,
                  [](const Path& object) { return is_file(object.string() + ".d"); });
  return !pending_work(build, Trust::all, {&target}).empty();
}

bool must_run_cmake(const Path& build, Trust trust) {
  const Path rules = build / "build.ninja";
  if (uses_ninja(build)) return ask_ninja(build, trust, {}, {rules}).contains(rules);
  // Make leaves this question to CMake, which cannot be asked without acting on the answer.
  const Path listing = build / "CMakeFiles/Makefile.cmake";
  const std::string text = read_file(listing);
  const Words inputs =
      shell_words(between(text, "set(CMAKE_MAKEFILE_DEPENDS", "\n  )").value_or(""));
  std::error_code absent;
  const auto generated = std::filesystem::last_write_time(listing, absent);
  return std::ranges::any_of(inputs, [&](const std::string& input) {
    return std::filesystem::last_write_time(build / input, absent) > generated || absent;
  });
}

bool is_made_from_present_inputs(const Invocation& link) {
  std::error_code missing;
  const auto made = std::filesystem::last_write_time(link.linked_file(), missing);
  return !missing && std::ranges::all_of(link_inputs(link), [&](const Path& input) {
    return std::filesystem::last_write_time(input) <= made;
  });
}

}  // namespace cuda_budget
