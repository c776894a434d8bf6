// Finds out what a change would save of compressed images, by making it and compressing again.
// Compressing is slow, so past an allowance only an evenly spread sample is tried.
#pragma once

#include <functional>
#include <vector>

#include "size/ledger.hpp"

namespace cuda_budget {

/// How many unpacked bytes each trial may compress.
struct TrialAllowance {
  Size usual = 0;
  Size slowest = 0;  ///< This is for `--compress-mode=size`.

  /// It adds little to the time of reading a large library.
  static constexpr TrialAllowance quick() { return {Size{4} << 20U, Size{1} << 20U}; }
  /// It takes a few seconds at most.
  static constexpr TrialAllowance thorough() { return {Size{64} << 20U, Size{8} << 20U}; }
  static constexpr TrialAllowance unlimited() { return {~Size{0}, ~Size{0}}; }
};

struct SizeTrial {
  Size saves = 0;
  SavingBasis basis = SavingBasis::counted;
};

using StoredImages = std::vector<const StoredImage*>;

/// The images must be stored plain.
SizeTrial try_compressing(const StoredImages& images, Size allowance);

/// Tries `--compress-mode=size`. It is `not_tried` unless the allowance covers a fair share.
SizeTrial try_compressing_harder(const StoredImages& images, Size allowance);

/// Some bytes to take out of one image.
struct Removal {
  const StoredImage* image = nullptr;
  Size share = 0;  ///< Their stored bytes, which are only an estimate if the image is compressed.
  std::function<bool(const Span&)> takes;
};
SizeTrial try_removing(const std::vector<Removal>& removals, Size allowance);

}  // namespace cuda_budget
