#include "compiler/flags.hpp"

#include <algorithm>
#include <array>

#include "compiler/options.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view relocatable_flag = "-rdc=true";
constexpr std::string_view lto_flag = "-dlto";
constexpr std::string_view left_out_value = "=...";

/// These are the beginnings of options of nvcc, and then of Clang, without their dashes.
constexpr auto shaping_options = std::to_array<std::string_view>({"G",
                                                                  "device-debug",
                                                                  "dopt",
                                                                  "O",
                                                                  "use_fast_math",
                                                                  "ftz",
                                                                  "prec-",
                                                                  "fmad",
                                                                  "maxrregcount",
                                                                  "lineinfo",
                                                                  "generate-line-info",
                                                                  "extra-device-vectorization",
                                                                  "restrict",
                                                                  "Xptxas",
                                                                  "ptxas-options",
                                                                  "Xcicc",
                                                                  "Xfatbin",
                                                                  "compress",
                                                                  "no-compress",
                                                                  "split-compile",
                                                                  "rdc",
                                                                  "dlto",
                                                                  "U",
                                                                  "ffast-math",
                                                                  "fno-fast-math",
                                                                  "ffp-",
                                                                  "fgpu-",
                                                                  "fcuda-",
                                                                  "cuda-noopt",
                                                                  "Xcuda-ptxas",
                                                                  "funroll",
                                                                  "fno-unroll",
                                                                  "fno-inline",
                                                                  "mllvm",
                                                                  "gline-"});

std::string quoted_if_needed(const std::string& word) {
  return shell_words(word) == Words{word} ? word : shell_word(word);
}

}  // namespace

Words flags_of(const Invocation& compile) {
  Words flags;
  bool awaits_value = false;
  for (const std::string& word : compile.flags) {
    if (!flags.empty() && (awaits_value || !word.starts_with('-'))) {
      flags.back() += " " + quoted_if_needed(word);
      awaits_value = false;
      continue;
    }
    flags.push_back(quoted_if_needed(word));
    const OptionMatch match = match_option(word, compile.driver);
    awaits_value = match.option != nullptr && match.option->takes_value && !match.value;
  }
  // The launcher adds this one.
  std::erase(flags, "-Xptxas=-v");
  if (compile.relocatable) flags.emplace_back(relocatable_flag);
  if (compile.lto) flags.emplace_back(lto_flag);
  return flags;
}

std::string portable_flag(const std::string& flag) {
  const std::string plain = join(shell_words(flag), " ");
  for (const std::string_view option : {"-D", "--define-macro"}) {
    if (!plain.starts_with(option)) continue;
    const std::size_t name = std::min(plain.find_first_not_of(" =", option.size()), plain.size());
    const std::size_t value = plain.find('=', name);
    return formatted("-D{}{}", plain.substr(name, value - name),
                     value == std::string::npos ? "" : left_out_value);
  }
  const std::string_view name =
      std::string_view(plain).substr(std::min(plain.find_first_not_of('-'), plain.size()));
  const bool shapes = std::ranges::any_of(
      shaping_options, [&](std::string_view option) { return name.starts_with(option); });
  return shapes && plain.find_first_of("/\\") == std::string::npos ? flag : "";
}

bool can_be_tried(std::string_view flag) {
  return flag != relocatable_flag && flag != lto_flag && !flag.ends_with(left_out_value);
}

}  // namespace cuda_budget
