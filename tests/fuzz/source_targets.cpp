// The fuzz target for C++ text and for names.
#include "edits/candidate.hpp"
#include "fuzz/targets.hpp"
#include "names/names.hpp"
#include "source/declarations.hpp"
#include "source/kernel_source.hpp"
#include "source/lambdas.hpp"
#include "source/patch.hpp"
#include "source/variables.hpp"

namespace cuda_budget {
namespace {

/// Names variables and makes every edit, as if the first lines of the text all had machine code.
void outline_and_edit(std::string_view input) {
  constexpr std::uint64_t lines = 24;
  const Outline file("/k.cu", std::string(input));
  const VariableFinder finder([&](const std::string& /*name*/) { return &file; });
  EditScope scope{Resource::stack, {&file}, {}, {}, lines, false, "--use_fast_math"};
  for (std::uint64_t line = 1; line <= lines; ++line) {
    scope.lines[{"/k.cu", line}] = {1, 1, 0.1, 0.1, 0.1};
    const SourceChain chain{{{"/k.cu", line}, "add"}, {{"/k.cu", line + 4}, ""}};
    std::ignore = finder.variable_of({chain, 2});
    std::ignore = finder.variable_in_frame(chain, {}, 64);
  }
  Candidates candidates = candidates_in(scope);
  candidates.push_back({shared_spilling(scope)});
  candidates.push_back({{out_of_constant_memory({&file}, "own", {"/k.cu", 3})}});
  candidates.push_back({{defined_once(file, file, "own", {"/k.cu", 3})}});
  for (const Candidate& candidate : candidates) {
    changes_in(patch_of(edits_of(candidate.changes), "/",
                        [&](const Path& /*name*/) { return std::string(input); }));
  }
}

}  // namespace

void fuzz_sources(std::string_view input) {
  find_declarations(input);
  declarations_named(input, "k");
  // The input serves as the preprocessed text and as every file that it names.
  const KernelSource kernel{
      "k", input, {}, [&](const Path& /*file*/) { return std::string(input); }};
  attribute_edits(kernel, {128, {}, {}, {}});
  grid_constant_edits(kernel, 1);
  find_lambda(input, "f()::{lambda(int)#1}");
  const ReadableName name = readable(input);
  parameter_types(name.signature);
  shortened(name.name);
  outline_and_edit(input);
}

}  // namespace cuda_budget
