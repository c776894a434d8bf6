// GPU architectures and their limits.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cuda_budget {

using Size = std::uint64_t;

struct Arch {
  unsigned number = 0;  ///< 90 for sm_90
  char suffix = 0;      ///< 'a', 'f' or 0

  /// Reads `90`, `90a`, `sm_90`, `compute_90`, `lto_90`, `90-real` and `90-virtual`.
  static std::optional<Arch> parse(std::string_view text);
  /// Gives `sm_90a`.
  [[nodiscard]] std::string name() const;
  /// Gives `compute_90a`, which names the PTX for this architecture.
  [[nodiscard]] std::string virtual_name() const;
  [[nodiscard]] unsigned generation() const { return number / 10; }
  /// As a filter: `90` also selects `90a`, but `90a` selects only itself.
  [[nodiscard]] bool selects(const Arch& other) const {
    return number == other.number && (suffix == 0 || suffix == other.suffix);
  }
  /// Says how much a device link for `link` wants machine code for this architecture, where 0 is
  /// not at all. It takes `90a` before `90`, even if it is itself for `90`.
  [[nodiscard]] unsigned rank_in_link(const Arch& link) const {
    if (generation() != link.generation() || number > link.number) return 0;
    if (suffix == 'a') return number == link.number ? (2 * number) + 1 : 0;
    return 2 * number;
  }
  auto operator<=>(const Arch&) const = default;
};

/// What one multiprocessor (SM) holds.
struct ArchLimits {
  unsigned number;
  Size threads;
  Size blocks;
  Size shared;
  Size shared_per_block;  ///< with the opt-in for more than 48 KiB
  Size registers_per_block;
  Size barriers;  ///< 0 where barriers never limit the blocks
  std::string_view typical_gpu;
  Size typical_multiprocessors;

  [[nodiscard]] Size reserved_shared() const { return number >= 80 ? 1024 : 0; }
  [[nodiscard]] Size shared_granule() const { return number >= 80 ? 128 : 256; }
  /// ptxas raises any lower cap to this.
  [[nodiscard]] Size lowest_register_cap() const { return number >= 70 ? 24 : 16; }
  [[nodiscard]] Size schedulers() const { return number == 60 ? 2 : 4; }
};

std::span<const ArchLimits> known_archs();
/// Null for an architecture that this release does not know.
const ArchLimits* limits_of(const Arch& arch);

namespace hardware {
constexpr Size constant_bank = 65536;
constexpr Size static_shared = 49152;
constexpr Size registers_per_thread = 255;
constexpr Size registers_per_multiprocessor = 65536;
constexpr Size threads_per_block = 1024;
constexpr Size warp = 32;
constexpr Size stack = 524288;
constexpr Size default_stack = 1024;
}  // namespace hardware

constexpr Size round_up(Size value, Size multiple) {
  return multiple <= 1 ? value : (value + multiple - 1) / multiple * multiple;
}

}  // namespace cuda_budget
