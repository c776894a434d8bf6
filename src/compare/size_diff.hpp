// Compares the device code sizes of two builds.
#pragma once

#include <optional>

#include "model/device_size.hpp"
#include "model/size_history.hpp"

namespace cuda_budget {

/// The result is free of absolute paths. There is none where no size was measured.
std::optional<SizeSnapshot> size_snapshot_of(const std::optional<DeviceSize>& size);

/// Returns nothing if either side is unknown, or if nothing changed. A view that only one side has
/// is left out.
std::optional<SizeDiff> compare_sizes(const std::optional<SizeSnapshot>& before,
                                      const std::optional<SizeSnapshot>& after);

/// Returns the bytes stored for the architectures that `filters` select, or all if there are none.
Size stored_for(const SizeSnapshot& size, const std::vector<Arch>& filters);

}  // namespace cuda_budget
