#include "model/arch.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace cuda_budget {
namespace {

constexpr Size kib = 1024;

// From NVIDIA's published limits. A test holds the arithmetic on them against cuda_occupancy.h.
// clang-format off
constexpr auto arch_table = std::to_array<ArchLimits>({
//  arch threads blocks  shared     per block  registers barriers  typical GPU, its SMs
    { 50,  2048,  32,   64 * kib,   48 * kib,  64 * kib,  0, "GTX 750 Ti",          5},
    { 52,  2048,  32,   96 * kib,   48 * kib,  64 * kib,  0, "GTX 980",            16},
    { 53,  2048,  32,   64 * kib,   48 * kib,  32 * kib,  0, "Jetson TX1",          2},
    { 60,  2048,  32,   64 * kib,   48 * kib,  64 * kib,  0, "P100",               56},
    { 61,  2048,  32,   96 * kib,   48 * kib,  64 * kib,  0, "GTX 1080",           20},
    { 62,  2048,  32,   64 * kib,   48 * kib,  32 * kib,  0, "Jetson TX2",          2},
    { 70,  2048,  32,   96 * kib,   96 * kib,  64 * kib,  0, "V100",               80},
    { 72,  2048,  32,   96 * kib,   96 * kib,  64 * kib,  0, "Jetson AGX Xavier",   8},
    { 75,  1024,  16,   64 * kib,   64 * kib,  64 * kib,  0, "T4",                 40},
    { 80,  2048,  32,  164 * kib,  163 * kib,  64 * kib,  0, "A100",              108},
    { 86,  1536,  16,  100 * kib,   99 * kib,  64 * kib,  0, "RTX 3090",           82},
    { 87,  1536,  16,  164 * kib,  163 * kib,  64 * kib,  0, "Jetson AGX Orin",    16},
    { 88,  1536,  16,  100 * kib,   99 * kib,  64 * kib,  0, "",                    0},
    { 89,  1536,  24,  100 * kib,   99 * kib,  64 * kib,  0, "RTX 4090",          128},
    { 90,  2048,  32,  228 * kib,  227 * kib,  64 * kib, 64, "H100 SXM",          132},
    {100,  2048,  32,  228 * kib,  227 * kib,  64 * kib, 64, "B200",              148},
    {101,  1536,  24,  228 * kib,  227 * kib,  64 * kib, 24, "Jetson AGX Thor",    20},
    {103,  2048,  32,  228 * kib,  227 * kib,  64 * kib, 64, "",                    0},
    {110,  1536,  24,  228 * kib,  227 * kib,  64 * kib, 24, "Jetson AGX Thor",    20},
    {120,  1536,  24,  100 * kib,   99 * kib,  64 * kib, 24, "RTX 5090",          170},
    {121,  1536,  24,  100 * kib,   99 * kib,  64 * kib, 24, "GB10",               48},
});
// clang-format on

}  // namespace

std::optional<Arch> Arch::parse(std::string_view text) {
  for (const std::string_view prefix : {"sm_", "compute_", "lto_", "tile_"}) {
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  }
  for (const std::string_view ending : {"-real", "-virtual"}) {
    if (text.ends_with(ending)) text.remove_suffix(ending.size());
  }
  Arch arch;
  if (text.ends_with('a') || text.ends_with('f')) {
    arch.suffix = text.back();
    text.remove_suffix(1);
  }
  const auto number = parse_number(text);
  if (!number || text.front() == '0' || *number < 10 || *number > 999) return std::nullopt;
  arch.number = static_cast<unsigned>(*number);
  return arch;
}

std::string Arch::name() const {
  return "sm_" + std::to_string(number) + std::string(suffix != 0 ? 1 : 0, suffix);
}

std::string Arch::virtual_name() const { return replace_all(name(), "sm_", "compute_"); }

std::span<const ArchLimits> known_archs() { return arch_table; }

const ArchLimits* limits_of(const Arch& arch) {
  const auto found = std::ranges::find(arch_table, arch.number, &ArchLimits::number);
  return found == arch_table.end() ? nullptr : &*found;
}

}  // namespace cuda_budget
