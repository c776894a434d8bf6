#include "compiler/toolchain.hpp"

#include <algorithm>

namespace cuda_budget {

CodeTarget target_for(const Invocation& command, const Arch& arch) {
  // A link may take code that was compiled for another GPU. And a cubin can have a suffix that its
  // option lacks: `arch=compute_100f,code=sm_103` makes sm_103f.
  const bool is_linked_later = command.relocatable && !command.lto && !command.sources.empty();
  const auto rank = [&](const CodeTarget& target) {
    if (is_linked_later) return target.real.rank_in_link(arch);
    return target.real == arch ? 2U : static_cast<unsigned>(target.real.selects(arch));
  };
  const auto best = std::ranges::max_element(command.targets, {}, rank);
  if (best != command.targets.end() && rank(*best) > 0) return *best;
  // An LTO link takes the newest IR that is not newer than its architecture.
  std::optional<Arch> newest;
  for (const Arch& ir : command.ptx_only) {
    if (command.lto && ir <= arch && newest < ir) newest = ir;
  }
  return {newest.value_or(arch), arch};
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
