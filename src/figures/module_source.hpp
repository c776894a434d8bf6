#pragma once

#include <optional>
#include <vector>

#include "model/module.hpp"
#include "model/toolchain_log.hpp"

namespace cuda_budget {

struct LinkInput {
  const Unit* unit = nullptr;  ///< null for the merged PTX of an LTO link
  const Image* image = nullptr;
};

/// Everything that is known of one module. It borrows the units and images.
struct ModuleSource {
  Arch arch;
  ModuleKind kind = ModuleKind::rdc;
  /// What went in, in link order. For a whole program, its PTX where that was kept.
  std::vector<LinkInput> inputs;
  /// What came out. Null if the link failed or has not happened.
  const Image* result = nullptr;
  /// Where a symbol of the result is looked for when no input shows it.
  std::vector<const Unit*> units;
  /// The inputs of the link that have no code which it could take for this architecture.
  std::vector<const Unit*> passed_over;
  /// The unit that holds the result: the origin of last resort.
  const Unit* holder = nullptr;
  bool inputs_complete = true;

  std::vector<ToolchainMessage> messages;
  bool linker_crashed = false;

  /// Whether one run of ptxas made the result, inlining across all of it.
  [[nodiscard]] bool self_contained() const {
    return kind == ModuleKind::whole_program || kind == ModuleKind::lto;
  }
};

/// A whole-program image of `unit`: machine code, or PTX that has none.
ModuleSource whole_program_source(const Unit& unit, const Image& image);
/// What a device link for `arch` takes from `units`, and its `result` if there is one.
ModuleSource link_source(const std::vector<const Unit*>& units, const Arch& arch, ModuleKind kind,
                         const Image* result);
/// An image of `unit` by itself: a whole program, or code that is not linked yet.
ModuleSource lone_source(const Unit& unit, const Image& image);

/// The images of `unit` that are modules of their own: machine code, and PTX that has none.
std::vector<const Image*> measured_images(const Unit& unit);

}  // namespace cuda_budget
