// The JSON files that other tools write.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/arch.hpp"
#include "os/command.hpp"

namespace cuda_budget {

/// Reads the commands of a `compile_commands.json`, and throws if it is none.
std::vector<Command> parse_compile_database(std::string_view text, const Path& file);

/// What Triton keeps beside each cubin in its cache.
struct TritonMetadata {
  Size warps = 0;
  Size shared = 0;
  std::optional<Size> stages = std::nullopt;
  Size cluster_blocks = 1;
};

/// Returns nothing if the text is not of that kind, and throws if it is but is damaged.
std::optional<TritonMetadata> parse_triton_metadata(std::string_view text, const Path& file);

}  // namespace cuda_budget
