#include "measure/measure.hpp"

#include "stored/spelling.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

// The sum of `weights` in caller.cu and `gains` in callee.cu.
constexpr Size linked_constants = 50 * sizeof(int) + 3 * sizeof(double);

std::map<std::string, std::optional<Size>> constants_by_module(const Measured& measured) {
  std::map<std::string, std::optional<Size>> totals;
  for (const Module& module : measured.modules) totals[to_text(module.id)] = module.constant.used;
  return totals;
}

Build sample_build() { return Build({sample_binary(""), {}}); }

TEST(Measure, ALibraryHasItsLinkAndEachWholeProgram) {
  EXPECT_EQ(constants_by_module(measure_samples({"libcuda12.so"})),
            (std::map<std::string, std::optional<Size>>{{"libcuda12.so:sm_80", linked_constants},
                                                        {"libcuda12.so:whole.cu:sm_80", 1000}}));
}

TEST(Measure, ALinkAndItsInputsAreOneModule) {
  const Measured measured = measure_samples({"caller.o", "libparts.a", "link.o"});
  ASSERT_EQ(measured.modules.size(), 1U);
  const Bank& bank = measured.modules[0].constant;
  EXPECT_EQ(bank.used, linked_constants);
  EXPECT_EQ(bank.symbols.at(0).read_by, Words{"mix"});
  EXPECT_EQ(bank.symbols.at(1).origin.object, (ObjectName{"libparts.a", "callee.o"}));
}

TEST(Measure, LtoCodeIsUnknownAndNotZero) {
  const Measured measured = measure_samples({"lto.o"});
  EXPECT_EQ(measured.modules.at(0).kind, ModuleKind::unlinked);
  EXPECT_EQ(figure_of(measured.modules.at(0), Resource::regs), Figure{});
}

TEST(Measure, AFileThatCannotBeReadIsAGap) {
  const Measured measured = measure_samples({"whole.cu"});
  EXPECT_TRUE(measured.modules.empty());
  EXPECT_EQ(measured.gaps.at(0).kind, GapKind::unreadable);
}

TEST(Measure, ManyObjectsOnSeveralThreadsKeepTheirOrderAndGetDistinctKeys) {
  constexpr std::size_t copies = 40;
  BuildTarget target;
  target.name = "parts";
  target.objects.assign(copies, sample_binary("whole.o"));
  target.objects.insert(target.objects.end(),
                        {sample_binary("caller.o"), sample_binary("callee.o")});
  Build build = sample_build();
  build.add_object(sample_binary("whole.o"), "parts");
  ScriptedRunner probes;
  const Measured measured = measure(build, BuiltTarget{target}, probes);
  EXPECT_EQ(constants_by_module(measured).size(), copies + 1);
  EXPECT_EQ(measured.modules.front().constant.used, linked_constants);
  EXPECT_EQ(measured.modules.back().part.nth, copies);
  EXPECT_EQ(measured.provenance.unrecorded_objects, std::set{sample_binary("whole.o")});
  EXPECT_FALSE(is_file(sample_binary("whole.o.budget.json")));  // Measuring writes nothing.
}

TEST(Measure, ATargetOfHostCodeSaysSo) {
  BuildTarget target;
  target.objects = {sample_binary("host.o")};
  ScriptedRunner probes;
  EXPECT_EQ(measure(sample_build(), BuiltTarget{target}, probes).gaps.at(0).kind,
            GapKind::no_device_code);
}

TEST(Measure, AFailedCompileIsReadFromItsPtx) {
  FailedCommand failure{"app",
                        parse_invocation({"/project", shell_words("nvcc -arch=sm_80 -c big.cu")}),
                        {},
                        {255, 0}};
  failure.log.messages.emplace_back().used = 70000;
  ScriptedRunner probes;
  probes.answer = [](const ProbeResult& result) {
    write_atomically(result.command.words.back(),
                     ".version 8.0\n.target sm_80\n.const .align 1 .b8 big[70000];\n");
  };
  const Measured measured = measure(Build({"/project", {}}), failure, probes);
  EXPECT_FALSE(measured.complete);
  EXPECT_EQ(measured.modules.at(0).constant.symbols.at(0).name, "big");
  EXPECT_EQ(measured.refusals.at(0).used, 70000);
  EXPECT_EQ(measured.refusals.at(0).limit, 65536);
}

}  // namespace

}  // namespace cuda_budget
