// What goes into a bank: each input's section, and the variables in it. figures/bank_layout.hpp
// works out from these what the linker makes.
#pragma once

#include <optional>
#include <vector>

#include "model/image.hpp"

namespace cuda_budget {

struct BankPiece {
  Index section = 0;
  Size offset = 0;  ///< in its section
  Size size = 0;
  Size align = 1;
  Binding binding = Binding::global;
  bool duplicate = false;
  bool dropped_when_packed = false;
  std::optional<Index> original = std::nullopt;  ///< of a duplicate: the piece that kept the name
};

struct BankInputs {
  std::vector<Extent> sections;
  std::vector<BankPiece> pieces;  ///< by section, then offset
  bool can_pack = false;
};

}  // namespace cuda_budget
