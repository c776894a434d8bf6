#include "figures/launchability.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

bool loads(Code code, std::string_view arch, unsigned gpu) {
  return loads_on({code, Arch::parse(arch).value_or(Arch{})}, Arch{gpu});
}

TEST(Launchability, MachineCodeServesLaterGpusOfItsGeneration) {
  EXPECT_TRUE(loads(Code::machine, "80", 89));
  EXPECT_TRUE(loads(Code::machine, "100f", 103));
  EXPECT_TRUE(loads(Code::machine, "90a", 90));
  EXPECT_FALSE(loads(Code::machine, "86", 80));
  EXPECT_FALSE(loads(Code::machine, "89", 90));
  EXPECT_FALSE(loads(Code::machine, "100a", 103));
}

TEST(Launchability, PtxServesEveryLaterGpuUnlessItHasASuffix) {
  EXPECT_TRUE(loads(Code::ptx, "75", 120));
  EXPECT_TRUE(loads(Code::ptx, "100f", 103));
  EXPECT_FALSE(loads(Code::ptx, "100f", 120));
  EXPECT_FALSE(loads(Code::ptx, "90a", 100));
  EXPECT_FALSE(loads(Code::ptx, "90", 89));
  EXPECT_FALSE(loads(Code::lto, "90", 90));
}

TEST(Launchability, ALinkedImageHidesThePtxOfAnInputThatItDropped) {
  Measured target = sample_target();
  Module& linked = target.modules[0];
  linked.units.emplace_back().origin = linked.kernels[0].origin;
  linked.units[0].carries = {{Code::machine, Arch{80}}};
  linked.dropped = {
      {{Location{"late.cu"}, {"late.o"}, {}, false}, {{Code::ptx, Arch{86}}}, {"late"}}};
  const auto names_on = [&](unsigned gpu) {
    Words names;
    for (const Stranded& kernel :
         stranded_on(target.modules, Arch{gpu}).value_or(std::vector<Stranded>{}))
      names.emplace_back(kernel.name);
    return names;
  };
  EXPECT_EQ(names_on(86), Words{"late"});
  EXPECT_EQ(names_on(90), Words{"blur"});
  EXPECT_EQ(report_on(target, {"REGS 64"}).verdict, Verdict::warn);
  EXPECT_EQ(report_on(target, {"RUNS_ON 86 90"}).violations.size(), 2U);
}

TEST(Launchability, TegraTakesOnlyItsOwnMachineCodeBeforeCuda132) {
  EXPECT_FALSE(loads_on({Code::machine, {80}}, {87}, Version{13, 0}));
  EXPECT_TRUE(loads_on({Code::machine, {80}}, {87}, Version{13, 2}));
  EXPECT_FALSE(loads_on({Code::machine, {87}}, {89}, Version{13, 2}));
  EXPECT_TRUE(loads(Code::machine, "101", 110));
  EXPECT_TRUE(loads(Code::tile, "100", 120));
}

}  // namespace

}  // namespace cuda_budget
