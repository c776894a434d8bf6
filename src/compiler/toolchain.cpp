#include "compiler/toolchain.hpp"

#include <algorithm>

namespace cuda_budget {

Arch source_arch(const Invocation& command, const Arch& arch) {
  const auto target = std::ranges::find(command.targets, arch, &CodeTarget::real);
  return target == command.targets.end() ? arch : target->source;
}

Words without_option(const Words& flags, std::string_view name) {
  Words kept;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    std::string_view word = flags[i];
    if (word.starts_with("--")) word.remove_prefix(1);
    if (word.substr(0, word.find('=')) != name) {
      kept.push_back(flags[i]);
    } else if (word == name) {
      ++i;
    }
  }
  return kept;
}

}  // namespace cuda_budget
