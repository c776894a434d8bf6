#include "size/savings.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

/// Each unit is a list of images such as `sm_80 compute_90`. Every image takes 1,000 bytes.
std::vector<Saving> savings_for(const Words& units, bool prebuilt = false) {
  SizeLedger ledger;
  for (const std::string& names : units) {
    StoredUnit& unit = ledger.units.emplace_back();
    unit.prebuilt = prebuilt;
    for (const std::string_view name : split(names, ' ')) {
      FatbinEntry& entry = unit.images.emplace_back().entry;
      entry.code = name.starts_with("sm_") ? Code::machine : Code::ptx;
      entry.arch = Arch::parse(name).value_or(Arch{});
      entry.stored_size = 1000;
    }
  }
  return find_savings(ledger, TrialAllowance::quick());
}

TEST(SizeSavings, OnlyMachineCodeThatANeighbourServesEverywhereIsDropped) {
  const auto savings = savings_for({"sm_80 sm_86 sm_90", "sm_80 sm_86"});
  ASSERT_EQ(savings.size(), 1U);
  EXPECT_EQ(savings[0].arch, Arch{86});
  EXPECT_EQ(savings[0].saves, 2000U);
  EXPECT_TRUE(savings_for({"sm_80 sm_86", "sm_86"}).empty());
  EXPECT_TRUE(savings_for({"sm_80 sm_87", "sm_100a sm_103", "sm_120 sm_121a"}).empty());
  EXPECT_TRUE(savings_for({"sm_80 sm_86"}, true).empty());
}

TEST(SizeSavings, DroppingPtxNamesTheGpusThatAreLost) {
  EXPECT_EQ(savings_for({"sm_75 compute_75"}).at(0).cost,
            "The code then no longer runs on sm_80 and later.");
  EXPECT_EQ(savings_for({"sm_90 sm_100 compute_90 compute_100"}).at(0).cost,
            "Other code in the file serves every GPU that this PTX does.");
  EXPECT_TRUE(savings_for({"sm_80 compute_90"}).empty());
}

TEST(SizeTrials, ASampleComesCloseToTryingEverything) {
  std::string bytes;
  for (Size i = 0; bytes.size() < (Size{8} << 20U); ++i)
    bytes += std::to_string(i * i % 1009) + " ";
  StoredImage image;
  image.entry.payload = bytes;
  const SizeTrial whole = try_compressing({&image}, bytes.size());
  const SizeTrial sample = try_compressing({&image}, bytes.size() / 8);
  EXPECT_EQ(whole.basis, SavingBasis::compressed);
  EXPECT_EQ(sample.basis, SavingBasis::sampled);
  EXPECT_NEAR(static_cast<double>(sample.saves) / static_cast<double>(whole.saves), 1, 0.02);
  EXPECT_EQ(try_compressing_harder({&image}, 1000).basis, SavingBasis::not_tried);
}

}  // namespace
}  // namespace cuda_budget
