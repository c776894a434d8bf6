#include "probe/whole_names.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(WholeNames, OnlyOutlinesAreAskedForAndARefusedOneIsCounted) {
  std::vector<Module> modules = sample_target().modules;
  ScriptedRunner probes;
  EXPECT_EQ(spell_out_long_names(modules, probes), 0U);
  EXPECT_TRUE(probes.commands.empty());

  std::vector<Kernel>& kernels = modules.front().kernels;
  for (const char* mangled : {"_Z1aIiEvv", "_Z1bI"}) {
    Kernel& kernel = kernels.emplace_back();
    kernel.mangled = mangled;
    kernel.name = "k<...#0>";
  }
  probes.answer = [](const ProbeResult& result) {
    write_atomically(result.folder / "whole", "a<int>\n_Z1bI\n");
  };
  EXPECT_EQ(spell_out_long_names(modules, probes), 1U);
  EXPECT_EQ(kernels[1].whole_name, "a<int>");
  EXPECT_FALSE(kernels[2].whole_name);
}

}  // namespace
}  // namespace cuda_budget
