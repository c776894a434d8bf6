#include "explain/kernel_notes.hpp"

#include "render/text.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

std::string message_for(const Measured& measured, const std::string& rule,
                        const Inquiry& inquiry = {}) {
  const Judgement judgement = judge(measured, criteria_from({rule}));
  Evidence evidence;
  evidence.inquiries[inquiry_key(judgement.violations.at(0))] = inquiry;
  return findings_text(explain(measured, judgement, evidence).findings, {}, 1);
}

TEST(KernelNotes, WithNoEvidenceNoCauseIsNamedAndNoFixOffered) {
  Measured measured = sample_target(0, 80);
  measured.modules[0].kernels[0].stack = measured.modules[0].kernels[0].spill_stores = 64;
  for (const char* rule : {"REGS 64", "STACK 0", "SPILLS 0"}) {
    const std::string message = message_for(measured, rule);
    EXPECT_EQ(message.find("note:"), message.rfind("note:")) << message;
    EXPECT_TRUE(contains(message, "--lines")) << message;
  }
}

TEST(KernelNotes, AFixSaysHowItWasTriedAndWhatItBreaks) {
  Inquiry inquiry;
  inquiry.attributes = LaunchAttributes{128, {}, {}, {}};
  Fix& fix = inquiry.fixes.emplace_back();
  fix.change = "__launch_bounds__(128, 8)";
  fix.registers = 64;
  fix.spill_stores = 48;
  fix.estimated = true;
  fix.breaks = {"SPILLS"};
  const std::string message = message_for(sample_target(0, 80), "REGS 64", inquiry);
  EXPECT_TRUE(contains(message,
                       "tried on the PTX: __launch_bounds__(128, 8) in place of "
                       "__launch_bounds__(128) meets the budget, and spills 48 bytes."))
      << message;
  EXPECT_TRUE(contains(message, "break the budget for SPILLS"));
}

TEST(KernelNotes, OccupancyAsksForWhatMeetsTheBudgetAndNotForTheNextStep) {
  // On sm_80 six blocks of 256 threads are 75%, and they leave 40 registers for each thread.
  EXPECT_TRUE(contains(message_for(sample_target(0, 100), "THREADS 256 OCCUPANCY 70%"),
                       "shed 60 registers to reach 75%"));
}

}  // namespace
}  // namespace cuda_budget
