#include "model/snapshot.hpp"

#include <map>
#include <tuple>

#include "names/stable_names.hpp"

namespace cuda_budget {

void fold_toolkit_noise(Snapshot& snapshot) {
  std::erase_if(snapshot.kernels,
                [](const Snapshot::Kernel& kernel) { return is_placeholder_kernel(kernel.name); });
  std::map<std::tuple<ModulePart, Arch, Resource>, Size> tag_bytes;
  std::vector<Snapshot::Symbol> kept;
  for (Snapshot::Symbol& symbol : snapshot.symbols) {
    if (is_tag_object(symbol.name, symbol.bytes)) {
      tag_bytes[{symbol.part, symbol.arch, symbol.resource}] += symbol.bytes;
    } else {
      symbol.name = stable_symbol_name(symbol.name);
      kept.push_back(std::move(symbol));
    }
  }
  for (const auto& [bank, bytes] : tag_bytes) {
    const auto& [part, arch, resource] = bank;
    kept.push_back({std::string(tag_objects), {}, part, arch, resource, bytes});
  }
  snapshot.symbols = std::move(kept);
}

}  // namespace cuda_budget
