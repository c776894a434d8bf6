#include "figures/bank_layout.hpp"

#include <algorithm>
#include <tuple>

namespace cuda_budget {

BankLayout concatenate(const BankInputs& inputs, const std::vector<bool>& removed) {
  BankLayout layout{0, false, std::vector<std::optional<Size>>(inputs.pieces.size())};
  std::size_t end = 0;
  for (Index section = 0; section < inputs.sections.size(); ++section) {
    const std::size_t begin = end;
    bool changed = false;
    for (; end < inputs.pieces.size() && inputs.pieces[end].section == section; ++end) {
      changed |= !removed.empty() && removed[end];
    }
    // ptxas leaves no gap in the bank where it has dropped a variable.
    Extent extent = changed ? Extent{} : inputs.sections[section];
    for (std::size_t i = begin; i < end; ++i) {
      const BankPiece& piece = inputs.pieces[i];
      if (!changed) {
        layout.offsets[i] = piece.offset;
      } else if (!removed[i]) {
        const Size offset = round_up(extent.size, piece.align);
        layout.offsets[i] = offset;
        extent = {offset + piece.size, std::max(extent.align, piece.align)};
      }
    }
    if (extent.size == 0) continue;
    const Size base = round_up(layout.size, extent.align);
    for (std::size_t i = begin; i < end; ++i) {
      if (auto& offset = layout.offsets[i]) *offset += base;
    }
    layout.size = base + extent.size;
  }
  return layout;
}

BankLayout pack(const BankInputs& inputs, const std::vector<bool>& removed) {
  const auto alignment = [](const BankPiece& piece) { return std::min<Size>(piece.size, 8); };
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < inputs.pieces.size(); ++i) {
    const BankPiece& piece = inputs.pieces[i];
    if (!piece.duplicate && !piece.dropped_when_packed && (removed.empty() || !removed[i])) {
      order.push_back(i);
    }
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    const BankPiece& piece = inputs.pieces[i];
    const bool external = piece.binding == Binding::global;
    return std::tuple(!external, external ? 8 - alignment(piece) : 0, piece.size);
  });
  BankLayout layout{0, true, std::vector<std::optional<Size>>(inputs.pieces.size())};
  for (const std::size_t i : order) {
    const Size offset = round_up(layout.size, alignment(inputs.pieces[i]));
    layout.offsets[i] = offset;
    layout.size = offset + inputs.pieces[i].size;
  }
  return layout;
}

BankLayout predict_link(const BankInputs& inputs, const std::vector<bool>& removed) {
  BankLayout layout = concatenate(inputs, removed);
  if (layout.size > hardware::constant_bank && inputs.can_pack) layout = pack(inputs, removed);
  return layout;
}

}  // namespace cuda_budget
