// The fuzz target for C++ text and for names.
#include "fuzz/targets.hpp"
#include "names/names.hpp"
#include "source/declarations.hpp"
#include "source/kernel_source.hpp"
#include "source/lambdas.hpp"

namespace cuda_budget {

void fuzz_sources(std::string_view input) {
  find_declarations(input);
  // The input serves as the preprocessed text and as every file that it names.
  const KernelSource source{
      "k", input, {}, [&](const Path& /*file*/) { return std::string(input); }};
  attribute_edits(source, {128, {}, {}, {}});
  grid_constant_edits(source, 1);
  find_lambda(input, "f()::{lambda(int)#1}");
  const ReadableName name = readable(input);
  parameter_types(name.signature);
  shortened(name.name);
}

}  // namespace cuda_budget
