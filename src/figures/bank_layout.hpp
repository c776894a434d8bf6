// How nvlink lays out the constant bank. A failed link leaves no image, so this is the only way to
// know what was in it. NVIDIA documents none of it; the property test holds it against nvlink.
//
// - The bank is the inputs' sections in link order, each at its alignment. A duplicate of an inline
//   or template constant loses its symbol but keeps its bytes.
// - Past 64 KiB, CUDA 12.4 and later pack the symbols anew, without the duplicates. Each is then
//   aligned to its size, up to 8, whatever it asked for. External symbols come first, by falling
//   alignment and rising size; then the others by rising size.
// - If every input is a CUDA object, that packing also drops what neither host code nor the kernels
//   that it launches refer to.
#pragma once

#include <optional>
#include <vector>

#include "model/bank_inputs.hpp"

namespace cuda_budget {

struct BankLayout {
  Size size = 0;
  bool packed = false;
  std::vector<std::optional<Size>> offsets;  ///< for each piece; none if it is not in the bank
};

/// `removed` is empty, or marks pieces that their sources no longer define.
BankLayout concatenate(const BankInputs& inputs, const std::vector<bool>& removed = {});
BankLayout pack(const BankInputs& inputs, const std::vector<bool>& removed = {});
/// Whichever of the two nvlink would use.
BankLayout predict_link(const BankInputs& inputs, const std::vector<bool>& removed = {});

}  // namespace cuda_budget
