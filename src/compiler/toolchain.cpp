#include "compiler/toolchain.hpp"

#include <algorithm>

namespace cuda_budget {

Arch source_arch(const Invocation& command, const Arch& arch) {
  const auto target = std::ranges::find(command.targets, arch, &CodeTarget::real);
  if (target != command.targets.end()) return target->source;
  // An LTO link takes the newest IR that is not newer than its architecture.
  std::optional<Arch> newest;
  for (const Arch& ir : command.ptx_only) {
    if (command.lto && ir <= arch && newest < ir) newest = ir;
  }
  return newest.value_or(arch);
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
