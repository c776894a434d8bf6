// The sizes that are kept for a later comparison, and the result of one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/arch.hpp"

namespace cuda_budget {

enum class SizeView : std::uint8_t { arch, file, kernel, kind };

/// One row of one view. The instances of a template are one row.
struct SizeEntry {
  SizeView view = SizeView::arch;
  std::string name;
  Size stored = 0;
  Size unpacked = 0;
};

struct SizeSnapshot {
  Size stored = 0;
  std::vector<SizeEntry>
      rows;  ///< They are sorted by view and name. Each view that has any is whole.
};

/// A side on which the row does not exist has no value.
struct SizeChange {
  SizeView view = SizeView::arch;
  std::string name;
  std::optional<Size> before;
  std::optional<Size> after;

  [[nodiscard]] double growth() const {
    return static_cast<double>(after.value_or(0)) - static_cast<double>(before.value_or(0));
  }
};

struct SizeDiff {
  Size before = 0;
  Size after = 0;
  std::vector<SizeChange> rows;  ///< What grew most comes first.
  /// It stands in a comparison with a baseline that has no sizes, and is of the last passing build.
  bool since_last_pass = false;
};

}  // namespace cuda_budget
