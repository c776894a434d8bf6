// Each parser, with all that the product goes on to do with its result. An Error is a sound answer.
#pragma once

#include <string_view>

namespace cuda_budget {

/// `target` is one of: objects, fatbin, cubin, ptx, logs, commands, build, json, sources.
/// Returns whether the input was accepted.
bool run_fuzz_target(std::string_view target, std::string_view input);

void fuzz_sources(std::string_view input);
void fuzz_commands(std::string_view input);
void fuzz_build(std::string_view input);

}  // namespace cuda_budget
