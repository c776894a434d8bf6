#include "project/build_folder.hpp"

#include <algorithm>
#include <map>

#include <utility>

#include <nlohmann/json.hpp>

#include "compiler/device_linker.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "project/build_files.hpp"
#include "project/build_tool.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

class BuildFolderReader {
 public:
  BuildFolderReader(const Path& folder, Trust trust)
      : folder_(folder),
        trust_(trust),
        cache_(read_file(folder / "CMakeCache.txt")),
        compilers_(compilers_of(folder)) {
    const Path listing = folder / "CMakeFiles/TargetDirectories.txt";
    if (!is_file(listing)) fail("{}: CMake did not finish generating this build", folder.string());
    const std::string text = read_file(listing);
    for (const auto line : split(text, '\n')) {
      if (!line.empty()) target_folders_.emplace_back(line);
    }
  }

  BuildFolder read() && {
    const std::string generator = cache_value(cache_, "CMAKE_GENERATOR");
    if (generator == "Ninja") {
      read_ninja("build.ninja", "");
    } else if (generator == "Ninja Multi-Config") {
      for (const Path& file : list_folder(folder_)) {
        if (file.filename().string().starts_with("build-") && file.extension() == ".ninja") {
          read_ninja(file.filename(), file.stem().string().substr(6));
        }
      }
    } else if (generator == "Unix Makefiles") {
      for (const Path& target : target_folders_) read_makefile(target);
    } else {
      fail("{}: builds made for \"{}\" cannot be read, only Ninja and Unix Makefiles",
           folder_.string(), generator);
    }
    BuildFolder result;
    result.compilers = compilers_;
    result.trust = trust_;
    result.roots = {cache_value(cache_, "CMAKE_HOME_DIRECTORY"),
                    cache_value(cache_, "CMAKE_CACHEFILE_DIR")};
    for (auto& [key, target] : targets_) {
      std::tie(target.config, target.name) = key;
      if (const auto runs = nvlink_runs_.find(key); runs != nvlink_runs_.end())
        target.device_link = parse_invocation(as_one_link(runs->second), compilers_);
      for (Invocation& compile : target.compiles) bar_unless_trusted(compile, trust_, result.roots);
      for (auto* link : {&target.device_link, &target.link}) {
        if (*link) bar_unless_trusted(**link, trust_, result.roots);
      }
      result.targets.push_back(std::move(target));
    }
    mark_excluded_targets(folder_, trust_, result.targets);
    return result;
  }

 private:
  void read_ninja(const std::string& file, const std::string& config) {
    const std::string ninja = build_program(folder_, "ninja", trust_);
    // These tools only load the build files; they touch neither outputs nor logs.
    const Captured listed = capture({folder_, {ninja, "-f", file, "-t", "compdb", "-x"}});
    const Captured outputs = capture({folder_, {ninja, "-f", file, "-t", "targets", "all"}});
    const auto start = listed.output.starts_with('[') ? 0 : listed.output.find("\n[");
    const auto edges = nlohmann::json::parse(
        listed.output.substr(std::min(start, listed.output.size())), nullptr, false);
    if (!listed.exit.ok() || !edges.is_array()) {
      fail("{}: ninja cannot list its commands: {}", folder_.string(),
           trim(listed.output.substr(0, 300)));
    }
    // Paths may be hashed, but the name of a rule tells its target and configuration.
    const std::string expected = config.empty() ? cache_value(cache_, "CMAKE_BUILD_TYPE") : config;
    std::map<std::string_view, std::string> owners;
    for (const auto line : split(outputs.output, '\n')) {
      const auto colon = line.rfind(": ");
      const auto owner = colon == std::string_view::npos
                             ? std::nullopt
                             : owner_of_rule(line.substr(colon + 2), expected);
      // Each configuration's Ninja file may list the commands of all.
      if (owner && (config.empty() || owner->config == config))
        owners[line.substr(0, colon)] = owner->target;
    }
    for (const auto& edge : edges) {
      const auto owner = owners.find(edge.value("output", ""));
      if (owner == owners.end()) continue;
      const Path output = resolve(owner->first, folder_);
      for (const Command& command : split_commands(edge.value("command", ""), folder_)) {
        // A link's edge also holds the user's own steps before and after it.
        const bool names_output = std::ranges::any_of(command.words, [&](const std::string& word) {
          return word.ends_with(output.filename().string()) &&
                 resolve(word.substr(word.starts_with("-o=") ? 3 : 0), command.folder) == output;
        });
        if (names_output) add(command, config, owner->second);
      }
    }
  }

  void read_makefile(const Path& target) {
    if (!is_file(target / "flags.make")) return;
    const std::string rules = read_file(target / "build.make");
    const std::string name =
        makefile_target(rules).empty() ? target.stem().string() : makefile_target(rules);
    for (const Command& command :
         makefile_compiles(rules, read_file(target / "flags.make"), folder_)) {
      add(command, "", name);
    }
    for (const Command& command : makefile_nvlink_runs(rules, folder_)) add(command, "", name);
    for (const char* script : {"dlink.txt", "link.txt"}) {
      const std::string text = is_file(target / script) ? read_file(target / script) : "";
      for (const auto line : split(text, '\n')) {
        for (const Command& command : split_commands(line, target.parent_path().parent_path())) {
          add(command, "", name);
        }
      }
    }
    if (const auto added = targets_.find({"", name}); added != targets_.end())
      added->second.makefile = target / "build.make";
  }

  void add(const Command& command, const std::string& config, const std::string& name) {
    Invocation invocation = parse_invocation(command, compilers_);
    BuildTarget& target = targets_[{config, name}];
    const std::vector<Path> inputs = invocation.input_files();
    // As in `ar qc libx.a objects`.
    if (!invocation.output && inputs.size() > 1 && inputs.front().extension() == ".a" &&
        !target.link) {
      target.file = inputs.front();
      target.is_archive = true;
    }
    if (!invocation.output) return;
    const Path output = *invocation.output;
    // A compile to PTX or OptiX IR is no phase of ours, but what it makes is one of the objects.
    const bool makes_ptx =
        invocation.phase == Phase::other && invocation.is_cuda() && !invocation.sources.empty();
    if (invocation.phase == Phase::other && !makes_ptx) return;
    if (invocation.phase == Phase::compile || makes_ptx) {
      target.objects.push_back(output);
      target.compiles.push_back(std::move(invocation));
    } else if (invocation.driver == Driver::nvlink) {
      nvlink_runs_[{config, name}].push_back(std::move(invocation));
    } else if (invocation.phase == Phase::device_link) {
      target.device_link = std::move(invocation);
    } else if (!target.link) {
      target.file = output;
      target.link = std::move(invocation);
    }
  }

  Path folder_;
  Trust trust_;
  std::string cache_;
  Compilers compilers_;
  std::vector<Path> target_folders_;

  std::map<std::pair<std::string, std::string>, BuildTarget> targets_;
  std::map<std::pair<std::string, std::string>, std::vector<Invocation>> nvlink_runs_;
};

}  // namespace

bool is_for_config(const Invocation& command, const std::string& config) {
  const auto in_config = [&](const std::string& path) {
    // With short paths, objects lie in `.o/<hash>/<config>/`.
    const auto hash = between(path, "/.o/", "/");
    return contains(path, ".dir/" + config + "/") ||
           (hash && contains(path, formatted("/.o/{}/{}/", *hash, config)));
  };
  return (command.output && in_config(*command.output)) ||
         std::ranges::any_of(command.input_files(), in_config);
}

Compilers compilers_of(const Path& folder) {
  Compilers compilers;
  // The cache lacks a compiler that a toolchain file has set.
  for (const Path& version : list_folder(folder / "CMakeFiles")) {
    if (!is_digit(version.filename().string().front())) continue;
    for (const std::string_view language : {"CUDA", "CXX", "C", "Fortran"}) {
      const Path file = version / formatted("CMake{}Compiler.cmake", language);
      const std::string settings = is_file(file) ? read_file(file) : "";
      const auto setting = [&](std::string_view name) {
        return std::string(
            between(settings, formatted("set(CMAKE_{}_{} \"", language, name), "\")").value_or(""));
      };
      if (language == "CUDA" && !settings.empty()) compilers.nvcc = setting("COMPILER");
      const std::string host = setting(language == "CUDA" ? "HOST_LINK_LAUNCHER" : "COMPILER");
      if (!host.empty()) compilers.host.push_back(host);
    }
  }
  return compilers;
}

bool is_build_folder(const Path& folder) { return is_file(folder / "CMakeCache.txt"); }

BuildFolder read_build_folder(const Path& folder, Trust trust) {
  if (on_windows) {
    fail(
        "{}: the commands of a build on Windows cannot be read. Name its programs, libraries or "
        "objects, or a report in its folder cuda-budget",
        folder.string());
  }
  const std::string cache = read_file(folder / "CMakeCache.txt");
  const Path made_in = cache_value(cache, "CMAKE_CACHEFILE_DIR");
  std::error_code ignored;
  if (!std::filesystem::equivalent(made_in, folder, ignored)) {
    fail(
        "{}: this build was made in {}, and its commands hold that path; name its objects with "
        "--link",
        folder.string(), made_in.string());
  }
  return BuildFolderReader(made_in, trust).read();
}

}  // namespace cuda_budget
