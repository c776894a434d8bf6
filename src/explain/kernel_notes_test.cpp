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
  fix.after.registers = 64;
  fix.after.spill_stores = 48;
  fix.estimated = true;
  fix.breaks = {"SPILLS"};
  const std::string message = message_for(sample_target(0, 80), "REGS 64", inquiry);
  EXPECT_TRUE(contains(message,
                       "tried on the PTX: __launch_bounds__(128, 8) in place of "
                       "__launch_bounds__(128) meets the budget, and spills 48 bytes."))
      << message;
  EXPECT_TRUE(contains(message, "break the budget for SPILLS"));
}

void expect_to_say(const std::string& message, const Words& parts) {
  for (const std::string& part : parts)
    EXPECT_TRUE(contains(message, part)) << part << "\n" << message;
}

WhereRow row_at(Size line, Size amount, RowKind kind) {
  WhereRow row;
  row.amount = amount;
  row.kind = kind;
  row.at = {{"k.cu", line}};
  row.functions = {""};
  return row;
}

Measured with_stack(Size bytes) {
  Measured measured = sample_target();
  measured.modules[0].kernels[0].stack = bytes;
  return measured;
}

TEST(FixNotes, AChangeInVainSaysWhetherItWasBuilt) {
  Inquiry inquiry;
  inquiry.in_vain = {{"__maxnreg__(64)", Ending::did_not_compile, {80}},
                     {"-maxrregcount=64", Ending::did_not_link, {80}},
                     {"__launch_bounds__(128, 8)", Ending::built, {90}}};
  expect_to_say(message_for(sample_target(0, 80), "REGS 64", inquiry),
                {"tried in vain: __maxnreg__(64) does not compile.",
                 "tried in vain: -maxrregcount=64 does not link.",
                 "__launch_bounds__(128, 8) builds, but does not meet the limit on sm_90."});
}

TEST(FixNotes, WhatWasNotRunIsNotCalledTried) {
  Inquiry inquiry;
  inquiry.obstacle = Obstacle::other_code;
  const std::string message = message_for(sample_target(0, 80), "REGS 64", inquiry);
  expect_to_say(message, {"no source lines or fixes are shown, because compiling the file again"});
  EXPECT_FALSE(contains(message, "tried")) << message;
}

TEST(FixNotes, AFixSaysWhereItWasTriedAndWhereNot) {
  Inquiry inquiry;
  Fix& fix = inquiry.fixes.emplace_back();
  fix.kind = FixKind::flag;
  fix.change = "-maxrregcount=64";
  fix.after.registers = 64;
  fix.after.spill_stores = 0;
  fix.judged_alone = true;
  fix.archs = {"sm_80", "sm_90"};
  expect_to_say(
      message_for(sample_target(0, 80), "REGS 64", inquiry),
      {"tried: compiling this file with -maxrregcount=64 meets the budget, and spills nothing.",
       "On sm_80: registers 64; spills 0 bytes. It was tried on sm_80 sm_90.",
       "Other kernels that it reaches were not tried"});
}

TEST(RegisterNotes, TheLeadingRowIsToldAtItsLine) {
  Inquiry inquiry;
  inquiry.where = {row_at(11, 48, RowKind::values), row_at(12, 32, RowKind::values)};
  inquiry.where[0].held_across = "a loop";
  expect_to_say(message_for(sample_target(0, 80), "REGS 64", inquiry),
                {"k.cu:11: note: this line fills 48 of the registers", "live through a loop"});
}

TEST(RegisterNotes, SpillsNameTheCapUnlessNoRegisterIsLeft) {
  Measured measured = sample_target(0, 64);
  Kernel& kernel = measured.modules[0].kernels[0];
  kernel.spill_stores = 40;
  kernel.register_cap = 64;
  Inquiry inquiry;
  inquiry.attributes = LaunchAttributes{256, 4, {}, {}};
  expect_to_say(message_for(measured, "SPILLS 0", inquiry),
                {"__launch_bounds__(256, 4) caps the kernel at 64 registers."});
  expect_to_say(message_for(measured, "SPILLS 0"), {"__maxnreg__ or -maxrregcount caps"});
  kernel.registers = 255;
  expect_to_say(message_for(measured, "SPILLS 0"), {"already has all 255 registers"});
}

TEST(StackNotes, AnArrayIsToldWithTheLineThatIndexesIt) {
  Inquiry inquiry;
  inquiry.where = {row_at(3, 256, RowKind::indexed)};
  expect_to_say(message_for(with_stack(256), "STACK 0", inquiry),
                {"k.cu:3: note: an array of 256 bytes is on the stack, because this line indexes"});
  inquiry.where[0].because_at = Location{"k.cu", 9};
  expect_to_say(message_for(with_stack(256), "STACK 0", inquiry), {"because k.cu:9 indexes it"});
}

TEST(StackNotes, TheCostIsToldOnlyPastWhatTheDriverReservesAnyway) {
  EXPECT_FALSE(contains(message_for(with_stack(1024), "STACK 0"), "the driver reserves"));
  // An A100 holds 2,048 threads on each of 108 SMs, so 1 KiB more for each thread is 216 MiB.
  expect_to_say(message_for(with_stack(2048), "STACK 0"), {"about 216 MiB more"});
  expect_to_say(message_for(with_stack(600'000), "STACK 0"), {"it links, but cannot launch"});
}

TEST(WarningNotes, AnIgnoredBoundIsHeldAgainstTheGpu) {
  Measured measured = sample_target();
  measured.modules[0].kernels[0].perf_warnings = {
      {PerfWarning{PerfWarningKind::launch_bound_ignored, "its words", "blur"}}};
  Inquiry inquiry;
  inquiry.attributes = LaunchAttributes{1024, 3, {}, {}};
  expect_to_say(message_for(measured, "PERF_WARNINGS 0", inquiry),
                {"ptxas says: its words.",
                 "__launch_bounds__(1024, 3) asks for 3,072 threads in 3 blocks, but an SM of "
                 "sm_80 holds 2,048 threads and 32 blocks."});
}

TEST(WarningNotes, ACalleesWarningNamesTheCallee) {
  Measured measured = sample_target();
  measured.modules[0].kernels[0].perf_warnings = {
      {PerfWarning{PerfWarningKind::wgmma_serialised, "in divergent path", "_Z4tilev"}}};
  Inquiry inquiry;
  inquiry.wgmma_at = Location{"k.cu", 7};
  expect_to_say(message_for(measured, "PERF_WARNINGS 0", inquiry),
                {"ptxas says of 'tile'", "each wgmma at k.cu:7 finishes", "add a wgmma.fence"});
}

TEST(KernelNotes, OccupancyAsksForWhatMeetsTheBudgetAndNotForTheNextStep) {
  // On sm_80 six blocks of 256 threads are 75%, and they leave 40 registers for each thread.
  EXPECT_TRUE(contains(message_for(sample_target(0, 100), "THREADS 256 OCCUPANCY 70%"),
                       "shed 60 registers to reach 75%"));
}

}  // namespace
}  // namespace cuda_budget
