// The fuzz target for C++ text and for names.
#include "fuzz/targets.hpp"
#include "names/names.hpp"
#include "source/declarations.hpp"
#include "source/kernel_source.hpp"
#include "source/lambdas.hpp"

namespace cuda_budget {

void fuzz_sources(std::string_view input) {
  find_declarations(input);
  kernel_line(input, "k");
  with_kernel_attributes(input, "k", {128, {}, {}, {}});
  with_grid_constant(input, "k", 1);
  find_lambda(input, "f()::{lambda(int)#1}");
  const ReadableName name = readable(input);
  parameter_types(name.signature);
  shortened(name.name);
}

}  // namespace cuda_budget
