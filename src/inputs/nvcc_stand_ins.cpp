#include "inputs/nvcc_stand_ins.hpp"

#include <array>

#include "os/process.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// The last of the words is nvcc, and any before it are launchers such as ccache.
Path stand_in_for(Words words, const Path& launcher) {
  namespace fs = std::filesystem;
  Path nvcc = find_program(words.back()).value_or(words.back());
  const Path all = user_cache_folder() / "cuda-budget/toolkits";
  if (!all.is_absolute()) fail("exec needs a cache folder. Set HOME or XDG_CACHE_HOME");
  if (nvcc.is_within(all)) return nvcc;
  words.back() = nvcc;
  std::string command;
  for (const std::string& word : words) command += " " + shell_word(word);
  const Path folder = all / checksum(launcher.string() + command);
  Path script = folder / "bin/nvcc";
  // A build may outlive this copy of CudaBudget.
  const std::string text =
      formatted("#!/bin/sh\n[ -x {0} ] || exec{1} \"$@\"\nexec {0}{1} \"$@\"\n",
                shell_word(launcher.string()), command);
  if (is_file(script) && read_file(script) == text) return script;
  make_private_folder(all);
  fs::create_directories(folder / "bin");
  const Path root = real_path(nvcc).parent_path().parent_path();
  for (const char* name : {"include", "lib", "lib64", "targets", "nvvm", "extras", "version.json",
                           "bin/crt", "bin/ptxas", "bin/nvlink", "bin/fatbinary", "bin/cuobjdump",
                           "bin/nvdisasm", "bin/nvprune"}) {
    std::error_code exists_already;
    if (fs::exists(root / name)) fs::create_symlink(root / name, folder / name, exists_already);
  }
  write_atomically(script, text);
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  return script;
}

}  // namespace

Words settings_that_watch_nvcc(const Path& launcher) {
  Words settings;
  const auto set = [&](const char* name, const Words& words) {
    settings.push_back(formatted("{}={}", name, stand_in_for(words, launcher).string()));
  };
  const std::optional<Path> on_path = find_program("nvcc");
  if (on_path)
    settings.push_back(formatted("PATH={}:{}",
                                 stand_in_for({*on_path}, launcher).parent_path().string(),
                                 environment("PATH")));
  for (const char* name : {"NVCC", "CUDACXX", "PYTORCH_NVCC"}) {
    const Words words = shell_words(environment(name));
    if (!words.empty() && Path(words.back()).filename() == "nvcc") set(name, words);
  }
  // This is the order in which PyTorch looks.
  const auto home = [](const char* name) {
    return environment(name).empty() ? Path() : Path(environment(name)) / "bin/nvcc";
  };
  for (const Path& nvcc : {home("CUDA_HOME"), home("CUDA_PATH"), on_path.value_or(""),
                           Path("/usr/local/cuda/bin/nvcc")}) {
    if (!environment("PYTORCH_NVCC").empty() || !is_file(nvcc)) continue;
    set("PYTORCH_NVCC", {nvcc});
    break;
  }
  if (settings.empty())
    fail("no nvcc was found on the PATH, in NVCC or CUDACXX, or under CUDA_HOME");
  return settings;
}

}  // namespace cuda_budget
