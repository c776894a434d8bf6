#include "experiment/experiment.hpp"

#include "binary/host/elf_file.hpp"
#include "support/lists.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

/// The script's compiler gives the built cubin, unless a flag tells it to end in another way.
class Experiments : public testing::Test {
 protected:
  Measured measured = measure_samples({"whole.o"});
  ScriptedRunner probes;
  ExperimentRunner runner{measured, probes};
  Subject subject;
  std::string cubin;

  void SetUp() override {
    const Module& module = measured.modules.at(0);
    const Kernel& kernel = module.kernels.at(0);
    subject = {&module, {kernel.origin.unit()}, &kernel};
    measured.provenance.compiles[kernel.origin.unit()] = {
        parse_invocation({"/project", shell_words("nvcc -c k.cu")}), "/project/k.cu",
        sample_binary("whole.o")};
    cubin = find_built_code(measured, id_of(module, kernel)).value_or(BuiltCode{}).cubin;
    probes.answer = [this](ProbeResult& result) {
      const Words& words = result.command.words;
      const bool compiles = is_among("-cubin", words) && !is_among("-dlink", words);
      if (compiles && is_among("-DREFUSED", words)) {
        result.run = {{2, 0}, "error: no"};
      } else if (compiles && is_among("-DKILLED", words)) {
        result.run.exit.signal = 9;
      } else if (compiles && is_among("-DSLOW", words)) {
        result.run = {{1, 0}, {}, true};
      } else {
        write_atomically(words.back(), is_among("-E", words) ? "" : cubin);
      }
    };
  }

  [[nodiscard]] Experiment with(const std::string& flag) const {
    return {subject, {.flags = {{flag, true}}}};
  }
  [[nodiscard]] std::ptrdiff_t runs_with(const std::string& word) const {
    return std::ranges::count_if(
        probes.commands, [&](const Command& command) { return is_among(word, command.words); });
  }

  /// Changes one byte of the kernel's machine code in the cubin that the script gives.
  void change_the_code() {
    const std::string_view code = ElfFile(cubin).content(".text." + subject.kernel->mangled);
    ++cubin.at(static_cast<std::size_t>(code.data() - cubin.data()));
  }
};

TEST_F(Experiments, ABatchTellsHowEachOneEnded) {
  const auto results =
      runner.run_all({with("-DREFUSED"), with("-DFINE"), with("-DSLOW"), with("-DKILLED")});
  EXPECT_EQ(results[0].status.ending, Ending::did_not_compile);
  EXPECT_EQ(results[0].status.output, "error: no");
  EXPECT_EQ(results[0].version_of(*subject.kernel), nullptr);
  ASSERT_NE(results[1].version_of(*subject.kernel), nullptr);
  EXPECT_EQ(results[1].version_of(*subject.kernel)->registers, subject.kernel->registers);
  EXPECT_EQ(results[2].status.ending, Ending::not_run);
  EXPECT_EQ(results[2].status.obstacle, Obstacle::out_of_time);
  EXPECT_EQ(results[3].status.ending, Ending::not_run);
  EXPECT_EQ(results[3].status.obstacle, Obstacle::tool_failed);
}

TEST_F(Experiments, TheUnchangedBuildRunsFirstAndOnce) {
  runner.run_all({with("-DA"), with("-DB")});
  runner.run(with("-DC"));
  EXPECT_EQ(runs_with("-cubin"), 4);
  EXPECT_EQ(probes.commands.at(1).words.at(1), "-cubin");
  EXPECT_EQ(runs_with("-Xptxas=--entry=" + subject.kernel->mangled), 4);
}

TEST_F(Experiments, NothingIsTriedIfTheUnchangedBuildGivesOtherCode) {
  change_the_code();
  for (const Kernel* kernel : {subject.kernel, static_cast<const Kernel*>(nullptr)}) {
    subject.kernel = kernel;
    const Status status = runner.run(with("-DA")).status;
    EXPECT_EQ(status.ending, Ending::not_run);
    EXPECT_EQ(status.obstacle, Obstacle::other_code);
  }
  EXPECT_EQ(runs_with("-DA"), 0);
}

TEST_F(Experiments, TheOtherKernelsAreCompiledIfTheBuiltCodeDependsOnThem) {
  const std::string built = cubin;
  change_the_code();
  const std::string entry = "-Xptxas=--entry=" + subject.kernel->mangled;
  probes.answer = [&](const ProbeResult& result) {
    write_atomically(result.command.words.back(),
                     is_among(entry, result.command.words) ? cubin : built);
  };
  EXPECT_TRUE(runner.run(with("-DA")).status.ok());
  EXPECT_EQ(runs_with(entry), 1);
}

TEST_F(Experiments, WithoutItsCommandsNothingRuns) {
  measured.modules[0].kind = ModuleKind::rdc;
  EXPECT_EQ(runner.run(with("-DA")).status.obstacle, Obstacle::no_command);
  measured.modules[0].kind = ModuleKind::whole_program;
  subject.units = {UnitKey{}};
  EXPECT_EQ(runner.run(with("-DA")).status.obstacle, Obstacle::no_command);
  EXPECT_TRUE(probes.commands.empty());
}

TEST_F(Experiments, ALinkThatRefusesIsToldFromACompileThatDoes) {
  measured.modules[0].kind = ModuleKind::rdc;
  measured.device_links[subject.module->id] =
      parse_invocation({"/project", {"nvcc", "-dlink", sample_binary("whole.o")}});
  EXPECT_TRUE(runner.run(with("-DA")).status.ok());
  EXPECT_EQ(runs_with("-dlink"), 2);
  probes.answer = [compile = probes.answer](ProbeResult& result) {
    compile(result);
    if (is_among("-dlink", result.command.words)) result.run.exit.code = 255;
  };
  EXPECT_EQ(runner.run(with("-DB")).status.ending, Ending::did_not_link);
}

}  // namespace
}  // namespace cuda_budget
