// What the readers refuse. Each limit lies well above real use, and docs/reference/limits.md lists
// them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cuda_budget::limits {

/// The largest real cubin seen is 134 MB.
constexpr std::uint64_t unpacked_bytes = std::uint64_t{1} << 30U;
/// Far past any GPU's memory, and low enough that sums of sizes cannot overflow.
constexpr std::uint64_t declared_bytes = std::uint64_t{1} << 40U;
constexpr std::size_t name_bytes = std::size_t{1} << 20U;
/// Past either, a name is given in outline.
constexpr std::size_t mangled_bytes = 1024;
constexpr std::size_t demangled_bytes = std::size_t{1} << 16U;
constexpr std::size_t option_file_depth = 32;
constexpr std::size_t option_files = 4096;
/// Of a chain of inlined calls, how many are followed. Real code reaches about 30.
constexpr std::size_t inlining_depth = 200;
constexpr std::size_t json_bytes = std::size_t{1} << 30U;
constexpr std::size_t json_depth = 64;
/// In a baseline: the architectures of one entry, and the name of a module or source.
constexpr std::size_t baseline_archs = 64;
constexpr std::size_t baseline_path_bytes = 4096;
/// Of one command's errors and warnings, how many are kept for explaining. All are passed on.
constexpr std::size_t toolchain_messages = 100'000;

}  // namespace cuda_budget::limits
