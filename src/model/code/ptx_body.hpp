// What the PTX of one function shows that its machine code no longer does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/where.hpp"

namespace cuda_budget {

/// One variable in a function's stack frame.
struct FrameSlot {
  Size offset = 0;
  Size bytes = 0;  ///< It includes the padding before the next variable.
  RowKind kind = RowKind::variable;
  SourceChain first_use;
  SourceChain because;           ///< Where it is indexed at run time, or its address leaves.
  std::string callee;            ///< The mangled name of a function that gets its address.
  std::optional<Size> argument;  ///< Which kernel argument it copies. The first is 1.
};

/// A mention of a function or variable.
struct Mention {
  std::string mangled;
  SourceChain chain;
};

/// The limits on a kernel's launch and registers, as its attributes set them.
struct LaunchAttributes {
  std::optional<Size> max_threads;
  std::optional<Size> min_blocks;
  std::optional<Size> max_cluster_blocks;
  std::optional<Size> max_registers;
  bool operator==(const LaunchAttributes&) const = default;
};

struct PtxBody {
  std::string mangled;
  bool kernel = false;
  std::optional<Location> starts_at;
  LaunchAttributes attributes;
  Size frame = 0;
  std::vector<FrameSlot> slots;  ///< Their bytes add up to `frame`.
  std::vector<Mention> calls;    ///< A call through a pointer has no name.
  std::vector<Mention> constant_reads;
  /// The first line with each of these, if the function has any.
  std::optional<SourceChain> setmaxnreg;
  std::optional<SourceChain> wgmma;
  std::optional<SourceChain> spills_to_shared;
};

}  // namespace cuda_budget
