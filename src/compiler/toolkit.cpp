#include "compiler/toolkit.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include <fmt/format.h>

#include "os/process.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// The folders that may hold the toolkit's `include` and `lib`.
std::vector<Path> toolkit_roots(const Invocation& invocation) {
  if (!invocation.is_cuda()) return {};
  const auto nvcc = find_program(invocation.compiler(), invocation.command.folder);
  if (!nvcc) return {};
  std::error_code ignored;
  const Path root = std::filesystem::canonical(*nvcc, ignored).parent_path().parent_path();
  std::vector<Path> roots = list_folder(root / "targets");
  roots.push_back(root);
  return roots;
}

}  // namespace

std::string default_nvcc() {
  if (const char* named = std::getenv("CUDACXX"); named != nullptr && *named != 0) return named;
  const char* root = std::getenv("CUDA_PATH");
  return root == nullptr || find_program("nvcc") ? "nvcc" : (Path(root) / "bin/nvcc").string();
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
  constexpr auto families = std::to_array<std::string_view>(
      {"libcublas", "libcudart", "libcudnn", "libcufft", "libcupti", "libcurand", "libcusolver",
       "libcusparse", "libcutensor", "libnccl", "libnpp", "libnvjpeg", "libnvrtc", "libnvJitLink"});
  const std::string name = archive.filename();
  return is_device_runtime(archive) ||
         (contains(name, "_static") &&
          std::ranges::any_of(families, [&](auto family) { return name.starts_with(family); }));
}

bool is_device_runtime(const Path& archive) { return archive.filename() == "libcudadevrt.a"; }

bool is_shared_library(const Path& file) {
  return file.extension() == ".so" || contains(file.filename().native(), ".so.");
}

std::vector<Path> link_inputs(const Invocation& invocation) {
  std::vector<Path> folders = invocation.library_folders;
  for (const Path& root : toolkit_roots(invocation)) {
    folders.insert(folders.end(), {root / "lib", root / "lib64"});
  }
  std::vector<LinkArgument> arguments = invocation.inputs;
  if (invocation.is_cuda()) arguments.emplace_back(LibraryName{"cudadevrt"});

  std::vector<Path> files;
  std::set<Path> seen;
  const auto take = [&](const Path& file) {
    std::error_code ignored;
    if (!is_file(file)) return false;
    if (seen.insert(std::filesystem::canonical(file, ignored)).second) files.push_back(file);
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
    for (const Path& folder : folders) {
      if (take(folder / file)) break;
    }
  }
  return files;
}

}  // namespace cuda_budget
