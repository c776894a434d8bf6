#include "project/pending_work.hpp"

#include <algorithm>
#include <set>

#include "compiler/side_commands.hpp"
#include "os/process.hpp"
#include "project/build_files.hpp"
#include "project/records.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

/// With `-n`, Ninja's tools leave its logs as they are.
std::string ask_ninja(const Path& build, const Words& question) {
  auto ninja = find_program(cache_value(read_file(build / "CMakeCache.txt"), "CMAKE_MAKE_PROGRAM"));
  if (!ninja) ninja = find_program("ninja");
  Command command{build, {ninja.value_or("ninja"), "-n"}};
  command.words.insert(command.words.end(), question.begin(), question.end());
  return capture(command).output;
}

/// Ninja prints each object, and below it the files that it was made from, indented.
void read_ninja_dependencies(const Path& build, const std::string& manifest,
                             std::map<Path, std::vector<Path>>& dependencies) {
  const std::string listing = ask_ninja(build, {"-f", manifest, "-t", "deps"});
  std::vector<Path>* files = nullptr;
  for (const std::string_view line : split(listing, '\n')) {
    if (const auto end = line.rfind(": #deps "); end != std::string_view::npos) {
      files = &dependencies[resolve(line.substr(0, end), build)];
    } else if (files != nullptr && line.starts_with("    ")) {
      files->push_back(build / line.substr(4));
    }
  }
}

std::vector<Path> make_dependencies(const Invocation& compile) {
  if (!compile.dependency_file || !is_file(*compile.dependency_file)) return {};
  std::vector<Path> files;
  for (const std::string& word :
       shell_words(replace_all(read_file(*compile.dependency_file), "\\\n", " "))) {
    if (!word.ends_with(':'))
      files.push_back(compile.command.folder / replace_all(word, "$$", "$"));
  }
  return files;
}

/// Returns the files whose change makes CMake run again.
std::vector<Path> cmake_inputs(const Path& build) {
  std::string listing;
  if (is_file(build / "build.ninja")) {
    listing = ask_ninja(build, {"-t", "query", "build.ninja"});
  } else if (const Path file = build / "CMakeFiles/Makefile.cmake"; is_file(file)) {
    const std::string text = read_file(file);
    listing = between(text, "set(CMAKE_MAKEFILE_DEPENDS", "\n  )").value_or("");
  }
  std::vector<Path> files;
  for (std::string_view line : split(listing, '\n')) {
    line.remove_prefix(std::min(line.find_first_not_of(" |\""), line.size()));
    if (line.ends_with('"')) line.remove_suffix(1);
    // Baselines are among them too, and are judged as they are now.
    if (line.ends_with("CMakeLists.txt") || line.ends_with(".cmake"))
      files.push_back(resolve(line, build));
  }
  return files;
}

std::set<std::string> options_of(const Invocation& compile) {
  std::set<std::string> options(compile.flags.begin(), compile.flags.end());
  // The launcher adds these.
  for (const std::string& option : figure_options(compile)) options.erase(option);
  options.insert(compile.arch_flags.begin(), compile.arch_flags.end());
  return options;
}

}  // namespace

PendingWork::PendingWork(const BuildFolder& folder, bool fails) : folder_(&folder), fails_(fails) {
  const Path& build = folder.roots.build;
  std::set<std::string> configs;
  std::optional<Time> latest;
  for (const BuildTarget& target : folder.targets) {
    targets_[{target.config, target.name}] = &target;
    for (const Path& object : target.objects) {
      const auto made = time_of(object);
      if (made) configs.insert(target.config);
      if (made > latest) std::tie(latest, latest_config_) = std::pair(made, target.config);
    }
  }
  for (const std::string& config : configs) {
    const std::string manifest = config.empty() ? "build.ninja" : "build-" + config + ".ninja";
    if (is_file(build / manifest)) read_ninja_dependencies(build, manifest, ninja_dependencies_);
  }
  generated_ = time_of(build / "CMakeFiles/TargetDirectories.txt");
  for (const Path& file : cmake_inputs(build)) {
    if (!folder.roots.stored(file).generated && time_of(file) > generated_) changed_list_ = file;
  }
}

std::optional<PendingWork::Time> PendingWork::time_of(const Path& file) {
  const auto [entry, is_new] = times_.try_emplace(file);
  if (is_new) {
    std::error_code absent;
    const Time time = std::filesystem::last_write_time(file, absent);
    if (!absent) entry->second = time;
  }
  return entry->second;
}

std::string PendingWork::name_of(const Path& file) const {
  return to_text(folder_->roots.stored(resolve(file)));
}

std::optional<std::string> PendingWork::outdated_object(const Invocation& compile,
                                                        const Path& object) {
  const auto made = time_of(object);
  const auto source = source_of(compile, object);
  if (!made || !source) return std::nullopt;
  if (time_of(*source) > made) return name_of(*source) + " has changed since it was compiled";
  const auto known = ninja_dependencies_.find(object);
  for (const Path& file :
       known != ninja_dependencies_.end() ? known->second : make_dependencies(compile)) {
    if (time_of(file) > made)
      return fmt::format("{} has changed since {} was compiled", name_of(file), name_of(*source));
  }
  if (made > generated_ || !is_file(record_path(object))) return std::nullopt;
  const auto record = read_record(object, MappedFile(object).bytes());
  if (record && record->command &&
      options_of(parse_invocation(*record->command, folder_->compilers)) != options_of(compile)) {
    return fmt::format("the options of {} have changed since it was compiled", name_of(*source));
  }
  return std::nullopt;
}

std::optional<std::string> PendingWork::outdated_target(const BuildTarget& target) {
  if (changed_list_) return name_of(*changed_list_) + " has changed since CMake last finished";
  for (const Invocation& compile : target.compiles) {
    for (const Path& object : compile.objects()) {
      if (auto reason = outdated_object(compile, object)) return reason;
    }
  }
  const auto linked = target.file ? time_of(*target.file) : std::nullopt;
  if (linked && std::ranges::any_of(target.objects,
                                    [&](const Path& object) { return time_of(object) > linked; }))
    return name_of(target.file.value_or("")) + " is older than its objects";
  return std::nullopt;
}

std::optional<std::string> PendingWork::outdated(const std::string& config,
                                                 const std::string& target) {
  const auto found = targets_.find({config, target});
  if (found == targets_.end()) return std::nullopt;
  const auto [reason, is_new] = reasons_.try_emplace(found->second);
  if (is_new) reason->second = outdated_target(*found->second);
  return reason->second;
}

}  // namespace cuda_budget
