#include "probe/investigate.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Investigate, OnlyAFailureIsLookedInto) {
  Measured measured = sample_target(3000);
  measured.roots.source = "/project";
  const Symbol& symbol = measured.modules[0].constant.symbols[0];
  measured.provenance.compiles[symbol.origin.unit()] = {
      parse_invocation({"/project", shell_words("nvcc -c k.cu")}), "/project/k.cu", {}};
  ScriptedRunner probes;
  probes.answer = [](const ProbeResult& result) {
    write_atomically(result.command.words.back(),
                     "# 9 \"k.cu\"\n__attribute__((constant)) char table[3000];\n");
  };
  investigate(measured, judge(measured, criteria_from({"CMEM 2K WARN_ONLY"})), {}, probes);
  EXPECT_TRUE(probes.commands.empty());
  const Evidence evidence =
      investigate(measured, judge(measured, criteria_from({"CMEM 2K"})), {}, probes);
  EXPECT_EQ(probes.commands.size(), 1U);
  EXPECT_EQ(evidence.symbols.at(key_of(symbol)).declared_at, (Location{"k.cu", 9}));
}

}  // namespace

}  // namespace cuda_budget
