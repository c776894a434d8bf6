#include "compiler/compilers.hpp"

#include <algorithm>
#include <array>

#include "os/files.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Returns the program's name without its folder and its version. An option has no name, and nor
/// has the setting of a variable.
std::string_view program_name(std::string_view word) {
  if (word.starts_with('-') || word.find('=') < word.find('/')) return {};
  std::string_view name = word.substr(word.find_last_of(on_windows ? "/\\" : "/") + 1);
  if (on_windows && name.ends_with(".exe")) name.remove_suffix(4);
  for (auto dash = name.find('-'); dash != std::string_view::npos && dash + 1 < name.size();
       dash = name.find('-', dash + 1)) {
    if (is_digit(name[dash + 1])) return name.substr(0, dash);
  }
  return name;
}

/// Another compiler may be given a file or folder of a program's name, as in `-o nvcc` or
/// `-B /opt/nvcc`.
bool may_be_a_program(const Words& words, std::size_t i) {
  constexpr auto options_with_a_path =
      std::to_array<std::string_view>({"-o", "-I", "-isystem", "-L", "-MT", "-ccbin"});
  if (contains(words[i], "/") && is_folder(words[i])) return false;
  return i == 0 || (i + 1 < words.size() && !is_among(words[i - 1], options_with_a_path));
}

/// A cross compiler has its target before its name.
bool has_the_name_of_clang(std::string_view word) {
  const std::string_view name = program_name(word);
  return is_among(name.substr(name.rfind('-') + 1),
                  std::to_array<std::string_view>({"clang", "clang++"}));
}

/// What the arguments after `words[i]` show of Clang.
struct ClangSigns {
  bool has_its_options = false;  ///< nvcc takes none of these.
  bool works_on_device_code = false;
};

ClangSigns clang_signs(const Words& words, std::size_t i) {
  ClangSigns signs;
  std::string_view language;
  for (++i; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word.starts_with("-x"))
      language =
          word == "-x" && i + 1 < words.size() ? std::string_view(words[++i]) : word.substr(2);
    const bool links_it = word == "--offload-link";
    signs.has_its_options |= language == "cuda" || links_it || word.starts_with("--cuda-path=") ||
                             word.starts_with("--cuda-gpu-arch=");
    signs.works_on_device_code |=
        language == "cuda" || links_it || (language.empty() && word.ends_with(".cu"));
  }
  return signs;
}

}  // namespace

CompilerWord find_compiler(const Words& words, const Compilers& known) {
  bool behind_wrapper = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view name = program_name(words[i]);
    const bool is_known = !words[i].empty() && words[i] == known.nvcc;
    const bool is_host = is_among(words[i], known.host);
    const bool is_named_clang =
        has_the_name_of_clang(words[i]) && !behind_wrapper && may_be_a_program(words, i);
    if (is_known || is_host || is_named_clang) {
      // Kokkos's launcher is told the compiler, and is then given the command that starts with it.
      while (i + 1 < words.size() && is_among(words[i + 1], known.host)) ++i;
      const ClangSigns signs = clang_signs(words, i);
      const bool is_clang = is_named_clang || signs.has_its_options;
      if (is_clang && signs.works_on_device_code) return {Driver::clang, i};
      return {is_known && !is_clang ? Driver::nvcc : Driver::host, i};
    }
    if (name == "nvcc" && may_be_a_program(words, i)) return {Driver::nvcc, i};
    if (name == "nvlink" && may_be_a_program(words, i)) return {Driver::nvlink, i};
    behind_wrapper |= contains(name, "nvcc");
  }
  return {};
}

std::optional<NvccWrapper> find_nvcc_wrapper(const Command& command, const CompilerWord& compiler) {
  std::optional<NvccWrapper> wrapper;
  if (compiler.driver != Driver::host) return wrapper;
  for (std::size_t i = 0; i <= compiler.index && i < command.words.size(); ++i) {
    const auto file = find_program(command.words[i], command.folder);
    if (!file || !is_file(*file)) continue;
    const MappedFile program(*file);
    if (!program.bytes().starts_with("#!") || !contains(program.bytes(), "nvcc")) continue;
    if (!wrapper) wrapper = NvccWrapper{i};
    // A script has the option only if it is a label of its `case`.
    wrapper->can_show |=
        contains(program.bytes(), "--show)") || contains(program.bytes(), "--show|");
  }
  return wrapper;
}

}  // namespace cuda_budget
