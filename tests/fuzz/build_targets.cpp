// The fuzz targets for command lines, rules and the files of a build folder.
#include "budget/written_rule.hpp"
#include "fuzz/targets.hpp"
#include "gate/plan.hpp"
#include "project/build_files.hpp"
#include "project/call_site.hpp"

namespace cuda_budget {

void fuzz_commands(std::string_view input) {
  // Option files would be looked for on the real disk.
  if (!contains(input, "/") && !contains(input, "..")) {
    parse_invocation({"/nonexistent", shell_words(input)});
  }
  check_written_rule(replace_all(input, " ", ";"));
  parse_rule(shell_words(input));
}

void fuzz_build(std::string_view input) {
  line_of_call(input, {"app", "CMEM", "1K"});
  cache_value(input, "CMAKE_GENERATOR");
  makefile_compiles(input, input, "/build");
  makefile_nvlink_runs(input, "/build");
  owner_of_rule(input, "Release");
  make_question(input);
  if (!input.starts_with("name ")) return;
  for (const PlannedCall& call : parse_plan(input, "/build/app.plan").calls) {
    parse_rule(call.arguments);
  }
}

}  // namespace cuda_budget
