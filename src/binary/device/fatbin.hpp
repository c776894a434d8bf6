#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include <zstd.h>

#include "model/image.hpp"

namespace cuda_budget {

struct FatbinEntry {
  Code code = Code::machine;
  Arch arch;
  std::string_view name;
  std::string_view payload;
  std::uint64_t flags = 0;
  std::uint64_t unpacked_size = 0;
  std::uint64_t stored_size = 0;  ///< This counts the entry's header and padding too.

  [[nodiscard]] bool is_compressed() const { return unpacked_size != 0; }
  [[nodiscard]] bool is_lz4() const;
  /// Whether it was compiled with `-G`.
  [[nodiscard]] bool is_debug() const;
};

bool is_fatbin(std::string_view bytes);
/// Cuts a host section into the fatbins that lie back to back in it.
std::vector<std::string_view> split_fatbins(std::string_view section);
/// Returns the entries of machine code, PTX, LTO IR and Tile IR.
std::vector<FatbinEntry> read_fatbin(std::string_view fatbin);

/// An entry of any other kind. `--relocatable-ptx` makes kind 64.
struct UnknownEntry {
  unsigned kind = 0;
  unsigned arch_number = 0;
  std::uint64_t stored_size = 0;
};
std::vector<UnknownEntry> unknown_entries(std::string_view fatbin);

/// Decompresses entries into one buffer that it reuses.
class Unpacker {
 public:
  /// The result holds until the next call.
  std::string_view unpack(const FatbinEntry& entry);

 private:
  // Not a vector: pages that a false size asks for must stay untouched.
  std::unique_ptr<char, decltype(&std::free)> buffer_{nullptr, &std::free};
  std::size_t capacity_ = 0;
  std::shared_ptr<ZSTD_DCtx> zstd_;
};

}  // namespace cuda_budget
