#include "compiler/compilers.hpp"

#include <algorithm>
#include <array>

#include "os/files.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool has_the_name_of_nvcc(std::string_view word) {
  const std::string_view name = word.substr(word.rfind('/') + 1);
  const bool assignment = word.find('=') < word.find('/');
  const bool versioned = name.starts_with("nvcc-") && name.size() > 5 && is_digit(name[5]);
  return !assignment && !word.starts_with('-') && (name == "nvcc" || versioned);
}

/// Another compiler may be given a file or folder of that name, as in `-o nvcc` or `-B /opt/nvcc`.
bool is_nvcc_at(const Words& words, std::size_t i, const Compilers& known) {
  constexpr auto options_with_a_path =
      std::to_array<std::string_view>({"-o", "-I", "-isystem", "-L", "-MT"});
  const std::string& word = words[i];
  if (!word.empty() && word == known.nvcc) return true;
  if (!has_the_name_of_nvcc(word) || (contains(word, "/") && is_folder(word))) return false;
  return i == 0 || (i + 1 < words.size() && !is_among(words[i - 1], options_with_a_path));
}

}  // namespace

CompilerWord find_compiler(const Words& words, const Compilers& known) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (is_nvcc_at(words, i, known)) return {Driver::nvcc, i};
    if (!is_among(words[i], known.host)) continue;
    // Kokkos's launcher is told the compiler, and is then given the command that starts with it.
    while (i + 1 < words.size() && is_among(words[i + 1], known.host)) ++i;
    return {Driver::host, i};
  }
  return {};
}

bool passes_through_a_wrapper(const Words& words, const CompilerWord& compiler) {
  const auto is_wrapper = [](const std::string& word) {
    if (!is_file(word)) return false;
    const MappedFile program(word);
    return program.bytes().starts_with("#!") && contains(program.bytes(), "nvcc");
  };
  const auto count = static_cast<std::ptrdiff_t>(std::min(compiler.index + 1, words.size()));
  return compiler.driver == Driver::host &&
         std::any_of(words.begin(), words.begin() + count, is_wrapper);
}

}  // namespace cuda_budget
