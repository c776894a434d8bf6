#include "build/build_folder.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <nlohmann/json.hpp>

#include "build/build_files.hpp"
#include "os/process.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

/// `CMakeFiles/app.dir/main.cu.o` belongs to `app`.
std::string owner_of(const std::string& object) {
  return std::string(between(object, "CMakeFiles/", ".dir/").value_or(""));
}

class BuildFolderReader {
 public:
  explicit BuildFolderReader(const Path& folder)
      : folder_(folder), cache_(read_file(folder / "CMakeCache.txt")) {
    // The cache lacks the compiler where a toolchain file set it.
    for (const Path& version : list_folder(folder / "CMakeFiles")) {
      if (!is_file(version / "CMakeCUDACompiler.cmake")) continue;
      const std::string settings = read_file(version / "CMakeCUDACompiler.cmake");
      nvcc_ = between(settings, "set(CMAKE_CUDA_COMPILER \"", "\")").value_or("");
    }
    const Path listing = folder / "CMakeFiles/TargetDirectories.txt";
    if (!is_file(listing)) fail("{}: CMake did not finish generating this build", folder.string());
    const std::string text = read_file(listing);
    for (const auto line : split(text, '\n')) {
      if (line.empty()) continue;
      target_folders_.emplace_back(line);
      names_.insert(target_folders_.back().stem());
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
    result.nvcc = nvcc_;
    result.roots = {cache_value(cache_, "CMAKE_HOME_DIRECTORY"),
                    cache_value(cache_, "CMAKE_CACHEFILE_DIR")};
    for (auto& [key, target] : targets_) {
      std::tie(target.config, target.name) = key;
      result.targets.push_back(std::move(target));
    }
    return result;
  }

 private:
  void read_ninja(const std::string& file, const std::string& config) {
    auto ninja = find_program(cache_value(cache_, "CMAKE_MAKE_PROGRAM"));
    if (!ninja) ninja = find_program("ninja");
    if (!ninja) fail("{}: reading this build needs ninja on the PATH", folder_.string());
    // This tool only loads the build files; it touches neither outputs nor logs.
    const Captured listed = capture({folder_, {*ninja, "-f", file, "-t", "compdb", "-x"}});
    const auto start = listed.output.starts_with('[') ? 0 : listed.output.find("\n[");
    const auto edges = nlohmann::json::parse(
        listed.output.substr(std::min(start, listed.output.size())), nullptr, false);
    if (!listed.exit.ok() || !edges.is_array()) {
      fail("{}: ninja cannot list its commands: {}", folder_.string(),
           trim(listed.output.substr(0, 300)));
    }
    for (const auto& edge : edges) {
      for (const Command& command : split_commands(edge.value("command", ""), folder_)) {
        add(command, config, "");
      }
    }
  }

  void read_makefile(const Path& target) {
    if (!is_file(target / "flags.make")) return;
    for (const Command& command : makefile_compiles(read_file(target / "build.make"),
                                                    read_file(target / "flags.make"), folder_)) {
      add(command, "", target.stem());
    }
    for (const char* script : {"dlink.txt", "link.txt"}) {
      const std::string text = is_file(target / script) ? read_file(target / script) : "";
      for (const auto line : split(text, '\n')) {
        for (const Command& command : split_commands(line, target.parent_path().parent_path())) {
          add(command, "", target.stem());
        }
      }
    }
  }

  /// Ninja does not say whose link it is, but its objects or its output do.
  [[nodiscard]] std::string name_of_link(const Invocation& link, const Path& output) const {
    std::string owner;
    for (const std::string input : link.input_files()) {
      if (input.ends_with("/cmake_device_link.o")) return owner_of(input);
      if (!owner_of(input).empty()) owner = owner_of(input);
    }
    const std::string file = output.filename();
    std::string stem = file.substr(0, file.find('.'));
    if (names_.contains(stem)) return stem;
    return stem.starts_with("lib") && names_.contains(stem.substr(3)) ? stem.substr(3) : owner;
  }

  void add(const Command& command, const std::string& config, std::string name) {
    Invocation invocation = parse_invocation(command, nvcc_);
    // Each configuration's Ninja file lists the commands of all.
    if (!config.empty() && !is_for_config(invocation, config)) return;
    const std::vector<Path> inputs = invocation.input_files();
    if (!invocation.output && inputs.size() > 1 &&
        inputs.front().extension() == ".a") {  // ar qc libx.a objects
      if (name.empty()) name = name_of_link(invocation, inputs.front());
      if (!name.empty()) {
        targets_[{config, name}].file = inputs.front();
        targets_[{config, name}].is_archive = true;
      }
    }
    if (!invocation.output || invocation.phase == Phase::other) return;
    const Path output = *invocation.output;
    if (name.empty()) {
      name = invocation.phase == Phase::link ? name_of_link(invocation, output) : owner_of(output);
    }
    if (name.empty()) return;  // a custom command
    BuildTarget& target = targets_[{config, name}];
    if (invocation.phase == Phase::compile) {
      target.objects.push_back(output);
      target.compiles.push_back(std::move(invocation));
    } else if (invocation.phase == Phase::device_link) {
      target.device_link = std::move(invocation);
    } else if (!target.link) {
      target.file = output;
      target.link = std::move(invocation);
    }
  }

  Path folder_;
  std::string cache_;
  std::string nvcc_;
  std::vector<Path> target_folders_;
  std::set<std::string> names_;
  std::map<std::pair<std::string, std::string>, BuildTarget> targets_;
};

}  // namespace

bool is_for_config(const Invocation& command, const std::string& config) {
  const auto in_config = [&](const std::string& path) {
    return contains(path, ".dir/" + config + "/");
  };
  return (command.output && in_config(*command.output)) ||
         std::ranges::any_of(command.input_files(), in_config);
}

bool is_build_folder(const Path& folder) { return is_file(folder / "CMakeCache.txt"); }

BuildFolder read_build_folder(const Path& folder) {
  const std::string cache = read_file(folder / "CMakeCache.txt");
  const Path made_in = cache_value(cache, "CMAKE_CACHEFILE_DIR");
  std::error_code ignored;
  if (!std::filesystem::equivalent(made_in, folder, ignored)) {
    fail(
        "{}: this build was made in {}, and its commands hold that path; name its objects with "
        "--link",
        folder.string(), made_in.string());
  }
  return BuildFolderReader(made_in).read();
}

}  // namespace cuda_budget
