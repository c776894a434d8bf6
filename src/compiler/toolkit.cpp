#include "compiler/toolkit.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "os/process.hpp"
#include "os/system.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// Returns a program that lies in the `bin` of the command's toolkit, or is a link to one there.
/// Clang is told its toolkit, or looks for it in these places.
std::optional<Path> program_of_toolkit(const Invocation& command) {
  if (command.driver != Driver::clang)
    return find_program(command.compiler(), command.command.folder);
  constexpr std::string_view option = "--cuda-path=";
  std::optional<Path> told;
  for (const std::string& flag : command.flags) {
    if (flag.starts_with(option))
      told = resolve(flag.substr(option.size()), command.command.folder);
  }
  if (told) return *told / "bin/ptxas";
  return find_program("ptxas").value_or("/usr/local/cuda/bin/ptxas");
}

/// The folders that may hold the toolkit's `include` and `lib`.
std::vector<Path> toolkit_roots(const Invocation& invocation) {
  const auto program = invocation.is_cuda() ? program_of_toolkit(invocation) : std::nullopt;
  if (!program) return {};
  const Path root = real_path(*program).parent_path().parent_path();
  std::vector<Path> roots = list_folder(root / "targets");
  roots.push_back(root);
  return roots;
}

/// Returns the header of the NVIDIA library that an archive of this name would be.
std::optional<std::string> header_for(std::string_view file) {
  constexpr auto families = std::to_array<std::string_view>(
      {"cublas", "cudnn", "cufft", "cupti", "curand", "cusolver", "cusparse", "cutensor", "nccl",
       "npp", "nvjpeg", "nvrtc", "nvJitLink"});
  if (file == "libcudadevrt.a" || file == "libcudart_static.a") return "cuda_runtime.h";
  const std::string_view stem =
      file.starts_with("lib") ? between(file, "lib", "_static").value_or("") : "";
  for (const std::string_view family : families) {
    // Of these, only cuDNN and cuSOLVER come in parts whose names have an underscore.
    const bool is_part = !contains(stem, "_") || family == "cudnn" || stem == "cusolver_lapack";
    if (stem.starts_with(family) && is_part)
      return std::string(family) + (family == "cusolver" ? "Dn.h" : ".h");
  }
  return std::nullopt;
}

bool comes_from_nvidia(const Path& archive) {
  const Path file = real_path(archive);
  const Path above = file.parent_path().parent_path();
  if (above.parent_path().filename() == "targets" && is_file(above / "include/cuda_runtime.h"))
    return true;
  const auto header = header_for(file.filename().string());
  // Debian puts libraries one folder deeper than their headers.
  return header && (is_file(above / "include" / *header) ||
                    is_file(above.parent_path() / "include" / *header));
}

/// The host linker also looks here. Only NVIDIA's archives are worth finding, to tell their code
/// apart.
std::vector<Path> system_library_folders() {
  std::vector<Path> folders;
  const std::string listed = environment("LIBRARY_PATH");
  for (const auto folder : split(listed, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.insert(folders.end(), {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
                                 "/usr/lib64", "/usr/lib", "/usr/local/lib"});
  return folders;
}

}  // namespace

std::string default_nvcc() {
  if (const char* named = std::getenv("CUDACXX"); named != nullptr && *named != 0) return named;
  const char* root = std::getenv("CUDA_PATH");
  return root == nullptr || find_program("nvcc") ? "nvcc" : (Path(root) / "bin/nvcc").string();
}

std::optional<Path> find_toolkit_program(const std::string& name, const Invocation* command) {
  const auto beside = [&](const std::optional<Path>& program) -> std::optional<Path> {
    if (!program) return std::nullopt;
    // The nvcc on the PATH is often a link to the toolkit's.
    for (const Path& file : {*program, real_path(*program)}) {
      if (!file.has_parent_path()) continue;
      if (auto found = find_program((file.parent_path() / name).string()); found && is_file(*found))
        return found;
    }
    return std::nullopt;
  };
  if (auto found = command != nullptr ? beside(program_of_toolkit(*command)) : std::nullopt)
    return found;
  if (auto found = find_program(name)) return found;
  return beside(find_program(default_nvcc()));
}

bool holds_cuda_headers(const Path& folder) {
  return (is_file(folder / "cuda_runtime.h") && is_folder(folder / "crt")) ||
         is_file(folder / "__clang_cuda_runtime_wrapper.h");
}

Toolkit toolkit_version(const Invocation& invocation) {
  for (const Path& root : toolkit_roots(invocation)) {
    const Path header = root / "include/cuda_runtime_api.h";
    if (!is_file(header)) continue;
    const MappedFile text(header);
    const auto number =
        parse_number(trim(between(text.bytes(), "#define CUDART_VERSION", "\n").value_or("")));
    if (number) return Version{*number / 1000, *number % 1000 / 10};
  }
  return {};
}

bool is_toolkit_library(const Path& archive) {
  // The toolkit for Windows keeps its libraries in lib/x64.
  if (archive.filename() == "cudadevrt.lib") {
    return is_file(archive.parent_path().parent_path().parent_path() / "include/cuda_runtime.h");
  }
  return archive.extension() == ".a" && comes_from_nvidia(archive);
}

bool is_device_runtime(const Path& archive) {
  const Path name = archive.filename();
  return (name == "libcudadevrt.a" || name == "cudadevrt.lib") && is_toolkit_library(archive);
}

bool is_shared_library(const Path& file) {
  return file.extension() == ".so" || file.extension() == ".dll" ||
         contains(file.filename().string(), ".so.");
}

std::vector<Path> link_inputs(const Invocation& invocation) {
  std::vector<Path> folders = invocation.library_folders;
  for (const Path& root : toolkit_roots(invocation)) {
    folders.insert(folders.end(), {root / "lib", root / "lib64"});
  }
  std::vector<LinkArgument> arguments = invocation.inputs;
  if (invocation.driver == Driver::nvcc) arguments.emplace_back(LibraryName{"cudadevrt"});

  std::vector<Path> files;
  std::set<Path> seen;
  const auto take = [&](const Path& file) {
    if (!is_file(file)) return false;
    if (seen.insert(real_path(file)).second) files.push_back(file);
    return true;
  };
  for (const LinkArgument& argument : arguments) {
    if (const Path* file = std::get_if<Path>(&argument)) {
      if (!take(*file)) trace("{} is passed over: it does not exist", file->string());
      continue;
    }
    const std::string& name = std::get<LibraryName>(argument).name;
    // nvlink ignores `-l:name`; a host linker takes it.
    const bool verbatim = name.starts_with(':') && invocation.phase != Phase::device_link;
    const std::string file = verbatim ? name.substr(1) : "lib" + name + ".a";
    const auto takes_from = [&](const Path& folder) { return take(folder / file); };
    if (std::ranges::none_of(folders, takes_from) &&
        !(header_for(file) && std::ranges::any_of(system_library_folders(), takes_from))) {
      trace("-l{} is passed over: it is no archive in the folders of the command", name);
    }
  }
  return files;
}

std::vector<Path> all_toolkit_programs(const std::string& name) {
  const std::string search_path = environment("PATH");
  std::vector<Path> folders{real_path(find_program(default_nvcc()).value_or("/")).parent_path()};
  for (const std::string_view folder : split(search_path, on_windows ? ';' : ':'))
    folders.emplace_back(folder);
  std::vector<Path> programs;
  for (const Path& folder : folders) {
    if (const auto found =
            folder.is_absolute() ? find_program((folder / name).string()) : std::nullopt)
      programs.push_back(*found);
  }
  return programs;
}

}  // namespace cuda_budget
